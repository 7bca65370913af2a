#include "roots.h"

#include "bec_config.h"
#include "words.h"

/* Swaps the bits that `mask` selects with those `distance` above them. */
static uint64_t swap_bits(uint64_t x, uint64_t mask, unsigned distance) {
    const uint64_t difference = (x ^ (x >> distance)) & mask;
    return x ^ difference ^ (difference << distance);
}

/* The even bits of x in the low half, and the odd ones in the high half. */
static uint64_t unzip(uint64_t x) {
    x = swap_bits(x, UINT64_C(0x2222222222222222), 1);
    x = swap_bits(x, UINT64_C(0x0c0c0c0c0c0c0c0c), 2);
    x = swap_bits(x, UINT64_C(0x00f000f000f000f0), 4);
    x = swap_bits(x, UINT64_C(0x0000ff000000ff00), 8);
    return swap_bits(x, UINT64_C(0x00000000ffff0000), 16);
}

void bec_even_and_odd(uint64_t *even, uint64_t *odd, const uint64_t *a, unsigned n) {
    for (unsigned i = 0; i < n; i += 2) {
        const uint64_t low = unzip(a[i]), high = i + 1 < n ? unzip(a[i + 1]) : 0;
        even[i / 2] = (low & UINT32_MAX) | (high << 32);
        odd[i / 2] = (low >> 32) | (high >> 32 << 32);
    }
}

static const bec_fe *root_of_z(const bec_field *F) {
#define ROOT(id, ...) {{BEC_##id##_ROOT_Z}},
    static const bec_fe roots[] = {BEC_EACH_FIELD(ROOT)};
    return &roots[F->index];
}

void bec_fe_sqrt_by(const bec_field *F, bec_fe *c, const bec_fe *a, bec_splitter *split) {
    const bec_fe *root = root_of_z(F);
    bec_fe odd = {{0}};
    bec_wide sum = {{0}};
    split(sum.w, odd.w, a->w, F->words);
    if (bec_r_terms(F) > 2) {
        bec_fe_mul(F, &odd, &odd, root);
        F->kernels->add(c->w, sum.w, odd.w);
        return;
    }
    for (unsigned i = 0; i < F->words; i++) {
        for (uint64_t terms = root->w[i]; terms != 0; terms &= terms - 1)
            bec_poly_add_shifted(sum.w, odd.w, (F->words + 1) / 2, 64 * i + bec_lowest_bit_vartime(terms));
    }
    bec_fe_reduce(F, c, &sum);
}

void bec_fe_sqrt_trinomial(const bec_field *F, bec_fe *c, const bec_fe *a) {
    bec_fe_sqrt_by(F, c, a, bec_even_and_odd);
}
