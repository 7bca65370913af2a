/* Aranha et al. (2012), Algorithm 1, with steps 15 and 18 corrected: 13 carry-less products and 32 additions.
 */
#include "field_x86.h"

#include "registers.h"

void bec_fe_mul_five_words(const bec_field *F, bec_fe *r, const bec_fe *a, const bec_fe *b) {
    __m128i c[13], m[13];
    BEC_UNROLL for (int i = 0; i < 5; i++) {
        c[i] = _mm_unpacklo_epi64(load_register(&a->w[i], 1, 0), load_register(&b->w[i], 1, 0));
    }
    c[5] = add(c[0], c[1]);
    c[6] = add(c[0], c[2]);
    c[7] = add(c[2], c[4]);
    c[8] = add(c[3], c[4]);
    c[9] = add(c[3], c[6]);
    c[10] = add(c[1], c[7]);
    c[11] = add(c[5], c[8]);
    c[12] = add(c[2], c[11]);
    BEC_UNROLL for (int i = 0; i < 13; i++) {
        m[i] = _mm_clmulepi64_si128(c[i], c[i], 0x10);
    }

    /* Steps 9 to 17 leave in c[i] the coefficient of z^(64i). */
    c[0] = m[0];
    c[8] = m[4];
    c[1] = add(c[0], m[1]);
    c[2] = add(add(c[1], m[6]), m[2]);
    c[1] = add(c[1], m[5]);
    c[7] = add(c[8], m[3]);
    c[6] = add(add(c[7], m[7]), m[2]);
    c[7] = add(c[7], m[8]);
    c[5] = add(m[11], m[12]);
    c[3] = add(add(c[5], m[9]), add(c[0], c[6]));
    c[4] = add(add(add(c[1], c[7]), add(m[9], m[10])), m[12]);
    c[5] = add(add(c[5], c[2]), add(c[8], m[10]));

    /* The odd ones straddle two registers, so they move by a word. */
    c[9] = _mm_srli_si128(c[7], 8);
    c[7] = _mm_alignr_epi8(c[7], c[5], 8);
    c[5] = _mm_alignr_epi8(c[5], c[3], 8);
    c[3] = _mm_alignr_epi8(c[3], c[1], 8);
    c[1] = _mm_slli_si128(c[1], 8);
    bec_wide product;
    BEC_UNROLL for (size_t i = 0; i < 5; i++) {
        store_register(product.w, i, add(c[2 * i], c[2 * i + 1]));
    }
    bec_fe_reduce(F, r, &product);
}
