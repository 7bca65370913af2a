#include "fragments.h"

#include "secret.h"

/* C has no carry flag, so a column's low and high halves are summed apart. bec_opaque keeps each product
 * and column whole, and in a general-purpose register. */
void bec_mw_mul_classical(uint64_t *c, const uint64_t *a, const uint64_t *b) {
    const size_t t = FRAGMENTS(32);
    uint64_t low = 0;
    BEC_UNROLL for (size_t k = 0; k < 2 * t; k++) {
        uint64_t high = 0;
        BEC_UNROLL for (size_t i = k < t ? 0 : k - t + 1; i <= k && i < t; i++) {
            const uint64_t product = bec_opaque(fragment(a, i, 32) * fragment(b, k - i, 32));
            low += product & UINT32_MAX;
            high += product >> 32;
        }
        low = bec_opaque(low);
        put_fragment(c, k, 32, low & UINT32_MAX);
        low = (low >> 32) + high;
    }
}
