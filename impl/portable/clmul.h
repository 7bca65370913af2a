/* The 64 x 64 carry-less product from integer products, in constant time wherever those are.
 *
 * Keep every s-th bit of each operand and multiply as integers. Each column of the product that can be
 * nonzero sums at most 2^s - 1 terms, so its carries stop short of the next such column and its low bit is
 * the carry-less one. Operands of 64 bits need s = 5: with s = 4 a column can sum to 16. */
#ifndef BEC_PORTABLE_CLMUL_H
#define BEC_PORTABLE_CLMUL_H

#include "compiler.h"

typedef struct {
    uint64_t low, high;
} double_word;

#ifdef BEC_HAVE_INT128

static BEC_NOINLINE double_word clmul64(uint64_t a, uint64_t b) {
    const uint64_t every_fifth = UINT64_C(0x1084210842108421);
    double_word c = {0, 0};
    BEC_UNROLL for (int k = 0; k < 5; k++) {
        bec_uint128 sum = 0;
        BEC_UNROLL for (int i = 0; i < 5; i++) {
            sum ^= (bec_uint128)(a & (every_fifth << i)) * (b & (every_fifth << ((k + 5 - i) % 5)));
        }
        c.low |= (uint64_t)sum & (every_fifth << k);
        c.high |= (uint64_t)(sum >> 64) & (every_fifth << ((k + 1) % 5)); /* 64 = -1 mod 5 */
    }
    return c;
}

#else

static BEC_NOINLINE uint64_t clmul32(uint32_t a, uint32_t b) {
    const uint64_t every_fourth = UINT64_C(0x1111111111111111);
    uint64_t c = 0;
    BEC_UNROLL for (int k = 0; k < 4; k++) {
        uint64_t sum = 0;
        BEC_UNROLL for (int i = 0; i < 4; i++) {
            sum ^= (a & (every_fourth << i)) * (b & (every_fourth << ((k + 4 - i) % 4)));
        }
        c |= sum & (every_fourth << k);
    }
    return c;
}

static BEC_NOINLINE double_word clmul64(uint64_t a, uint64_t b) {
    const uint64_t low = clmul32((uint32_t)a, (uint32_t)b);
    const uint64_t high = clmul32((uint32_t)(a >> 32), (uint32_t)(b >> 32));
    const uint64_t middle = clmul32((uint32_t)(a ^ (a >> 32)), (uint32_t)(b ^ (b >> 32))) ^ low ^ high;
    return (double_word){low ^ (middle << 32), high ^ (middle >> 32)};
}

#endif

#endif
