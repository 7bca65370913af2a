/* Working on secrets without branching on them. A mask is 0 or all ones; a bit is 0 or 1. */
#ifndef BEC_SECRET_H
#define BEC_SECRET_H

#include "compiler.h"

/* Declares that a value derived from secrets is public from here on. The function does nothing; it has an
 * object file to itself so that a constant-time checker can link its own in its place. */
#define BEC_DECLASSIFY(variable) bec_declassify(&(variable), sizeof(variable))
void bec_declassify(const void *memory, size_t size);

/* Zeroes memory, even if it is never read again. */
void bec_wipe(void *memory, size_t size);

/* Zeroes the stack that functions called from this frame have used: at most BEC_STACK_BYTES (backend.h). */
void bec_wipe_stack(size_t bytes);

/* x, hidden from the optimiser, which would otherwise turn a mask back into a branch. MemorySanitizer
 * loses track of values in assembly, and checks before the pass that does so. */
static inline uint64_t bec_opaque(uint64_t x) {
#if BEC_HAS_FEATURE(memory_sanitizer)
    return x;
#elif defined(__GNUC__)
    __asm__("" : "+r"(x));
    return x;
#else
    volatile uint64_t copy = x;
    return copy;
#endif
}

static inline uint64_t bec_mask(uint64_t bit) {
    return bec_opaque(0 - bit);
}

/* The bit x == 0. */
static inline uint64_t bec_is_zero(uint64_t x) {
    return (~x & (x - 1)) >> 63;
}

#endif
