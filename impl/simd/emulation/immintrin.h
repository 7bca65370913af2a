/* Stands in for the compiler's header where the tools emulate a backend that the processor lacks: SIMDe gives
 * the same intrinsics in C for any x86-64 processor. The library itself is never built with it. */
#ifndef BEC_SIMD_EMULATION_H
#define BEC_SIMD_EMULATION_H

#include <emmintrin.h>
#define __m128bh simde_m128bh /* NOLINT: clang has that type already, and SIMDe 0.8 defines it again */

#define SIMDE_ENABLE_NATIVE_ALIASES
#define SIMDE_NO_CHECK_IMMEDIATE_CONSTANT /* shift counts are constant only after unrolling */

#include <simde/x86/avx2.h>
#include <simde/x86/clmul.h>
#if defined(LANES) && LANES == 4
#include <simde/x86/avx512.h>
#include <simde/x86/gfni.h>
#endif

#endif
