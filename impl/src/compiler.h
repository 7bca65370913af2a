/* What libbec asks of a compiler beyond C11. Each has a fallback that is only slower. */
#ifndef BEC_COMPILER_H
#define BEC_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __has_feature
#define BEC_HAS_FEATURE(name) __has_feature(name)
#else
#define BEC_HAS_FEATURE(name) 0
#endif

/* The kernels are loops over compile-time constants, and become straight-line code only when inlined and
 * unrolled. BEC_NO_UNROLL leaves them as loops, which sanitizer builds compile many times faster. So does an
 * unoptimised build, where each inlined copy would take stack of its own. */
#if defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(BEC_NO_UNROLL)
#define BEC_UNROLLS 1
#define BEC_INLINE static inline __attribute__((always_inline, unused))
#ifdef __clang__
#define BEC_UNROLL _Pragma("clang loop unroll(full)")
#else
#define BEC_UNROLL _Pragma("GCC unroll 32")
#endif
#else
#define BEC_UNROLLS 0
#define BEC_INLINE BEC_MAYBE_UNUSED static inline
#define BEC_UNROLL
#endif

/* A BEC_STEP is moreover called exactly as it is declared, and its callers assume nothing of its body, not
 * even which registers it spares. So a proof can put its contract in the place of a call. */
#ifdef __clang__
#define BEC_NOINLINE __attribute__((noinline))
#define BEC_STEP __attribute__((noinline, used))
#elif defined(__GNUC__)
#define BEC_NOINLINE __attribute__((noinline, noclone, no_icf))
#define BEC_STEP __attribute__((noipa))
#else
#define BEC_NOINLINE
#define BEC_STEP
#endif

#ifdef __GNUC__
#define BEC_MAYBE_UNUSED __attribute__((unused))
#else
#define BEC_MAYBE_UNUSED
#endif

#if defined(__SIZEOF_INT128__) && !defined(BEC_NO_INT128)
#define BEC_HAVE_INT128 1
__extension__ typedef unsigned __int128 bec_uint128;
#endif

#define BEC_PASTE_(a, b) a##b
#define BEC_PASTE(a, b) BEC_PASTE_(a, b)
#define BEC_COUNT(array) (sizeof(array) / sizeof((array)[0]))

_Static_assert((INT64_C(-3) >> 1) == -2, "a right shift of a negative number must round down");

#endif
