/* The primitives of sse.h, on a NEON register. */
#ifndef BEC_SIMD_NEON_H
#define BEC_SIMD_NEON_H

#include <arm_neon.h>

#include "compiler.h"

typedef uint64x2_t v1;

#define v1_zero() vdupq_n_u64(0)
#define v1_xor veorq_u64
#define v1_and vandq_u64
#define v1_lows vzip1q_u64
#define v1_highs vzip2q_u64
#define v1_straddle(a, b) vextq_u64(a, b, 1)
#define v1_window(a, b, start) \
    vreinterpretq_u64_u8(vextq_u8(vreinterpretq_u8_u64(a), vreinterpretq_u8_u64(b), start))
#define v1_load vld1q_u64
#define v1_store vst1q_u64

/* The intrinsics want a literal count, and ours are constant only after unrolling. */
BEC_INLINE v1 v1_shl(v1 a, int bits) {
    return a << bits;
}

BEC_INLINE v1 v1_shr(v1 a, int bits) {
    return a >> bits;
}

/* In assembly, since the intrinsics take scalars, which compilers then carry through general registers. */
BEC_INLINE v1 v1_clmul_low(v1 a, v1 b) {
    v1 c;
    __asm__("pmull %0.1q, %1.1d, %2.1d" : "=w"(c) : "w"(a), "w"(b));
    return c;
}

BEC_INLINE v1 v1_clmul_high(v1 a, v1 b) {
    v1 c;
    __asm__("pmull2 %0.1q, %1.2d, %2.2d" : "=w"(c) : "w"(a), "w"(b));
    return c;
}

BEC_INLINE v1 v1_clmul_cross(v1 a, v1 b) {
    return v1_clmul_low(v1_straddle(a, a), b);
}

BEC_INLINE v1 v1_words(uint64_t low, uint64_t high) {
    return (v1){low, high};
}

BEC_INLINE v1 v1_load_low(const uint64_t *word) {
    return vcombine_u64(vld1_u64(word), vdup_n_u64(0));
}

BEC_INLINE void v1_store_low(uint64_t *word, v1 a) {
    vst1_u64(word, vget_low_u64(a));
}

BEC_INLINE v1 v1_equal(uint32_t a, uint32_t b) {
    return vreinterpretq_u64_u32(vceqq_u32(vdupq_n_u32(a), vdupq_n_u32(b)));
}

#endif
