/* Spreading bits out and gathering them. A byte shuffle is sixteen look-ups at once in a table of sixteen
 * bytes, held in a register, so no address depends on the data (Negre and Robert 2013, section 4.2). */
#include "field_x86.h"

#include "field/quadratic.h"
#include "registers.h"

BEC_INLINE __m128i low_nibbles(__m128i x) {
    return _mm_and_si128(x, _mm_set1_epi8(0x0f));
}

BEC_INLINE __m128i high_nibbles(__m128i x) {
    return low_nibbles(_mm_srli_epi64(x, 4));
}

void bec_fe_sqr_shuffle(const bec_field *F, bec_fe *c, const bec_fe *a) {
    const __m128i squares = _mm_set_epi64x(0x5554515045444140, 0x1514111005040100);
    bec_wide square;
    for (size_t i = 0; i < F->words; i += 2) {
        const __m128i x = load_register(a->w, F->words, i / 2);
        const __m128i low = _mm_shuffle_epi8(squares, low_nibbles(x));
        const __m128i high = _mm_shuffle_epi8(squares, high_nibbles(x));
        store_register(square.w, i, _mm_unpacklo_epi8(low, high));
        if (i + 1 < F->words)
            store_register(square.w, i + 1, _mm_unpackhi_epi8(low, high));
    }
    bec_fe_reduce(F, c, &square);
}

void bec_fe_sqr_clmul(const bec_field *F, bec_fe *c, const bec_fe *a) {
    bec_wide square;
    for (size_t i = 0; i < F->words; i++) {
        const __m128i x = load_register(&a->w[i], 1, 0);
        store_register(square.w, i, _mm_clmulepi64_si128(x, x, 0x00));
    }
    bec_fe_reduce(F, c, &square);
}

/* Two shuffles gather each byte's even bits in its low nibble and its odd bits in the high one: the table
 * takes b3 b2 b1 b0 to 00 b3 b1 00 b2 b0. Multiplying neighbours by 1 and 16 then packs two nibbles into a
 * byte. */
static void even_and_odd_by_shuffles(uint64_t *even, uint64_t *odd, const uint64_t *a, unsigned n) {
    const __m128i sorted = _mm_set_epi64x(0x3332232231302120, 0x1312030211100100),
                  pack = _mm_set1_epi16(0x1001);
    for (size_t i = 0; 2 * i < n; i++) {
        const __m128i x = load_register(a, n, i);
        const __m128i bytes = add(_mm_shuffle_epi8(sorted, low_nibbles(x)),
                                  _mm_shuffle_epi8(_mm_slli_epi64(sorted, 2), high_nibbles(x)));
        const __m128i both = _mm_packus_epi16(_mm_maddubs_epi16(low_nibbles(bytes), pack),
                                              _mm_maddubs_epi16(high_nibbles(bytes), pack));
        even[i] = (uint64_t)_mm_cvtsi128_si64(both);
        odd[i] = (uint64_t)_mm_cvtsi128_si64(_mm_srli_si128(both, 8));
    }
}

void bec_fe_sqrt_shuffle(const bec_field *F, bec_fe *c, const bec_fe *a) {
    bec_fe_sqrt_by(F, c, a, even_and_odd_by_shuffles);
}

void bec_fe_halftrace_shuffle_vartime(const bec_field *F, bec_fe *h, const bec_fe *c, unsigned block) {
    bec_fe_halftrace_by_vartime(F, h, c, block, even_and_odd_by_shuffles);
}
