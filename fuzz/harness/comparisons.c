/* libFuzzer watches every comparison, to learn what an input must hold to pass it. In constant-time code
 * nearly all of them are of loop counters. They take most of the time, and push the others out of libFuzzer's
 * short memory. The linker sends the calls here first (--wrap), and those of two small numbers go no further.
 */
#include "arguments.h"
#include "rehearsal.h"

enum { SMALL = 1024, MOST_CONSTANTS = 256 };

static uint64_t constants[MOST_CONSTANTS];
static size_t constant_count;

/* libFuzzer would write such a constant too, but seldom exactly on a word. */
static void note_constant(uint64_t value) {
    if (value + SMALL < (uint64_t)2 * SMALL)
        return;
    for (size_t i = 0; i < constant_count; i++)
        if (constants[i] == value)
            return;
    if (constant_count < MOST_CONSTANTS)
        constants[constant_count++] = value;
}

uint64_t compared_constant(void) {
    return constant_count > 0 ? constants[below(constant_count)] : 0;
}

/* libFuzzer tells comparisons apart by its return address, so the call must become a jump, as it does at -O2.
 */
#define FILTER(name, type, first_is_constant)                      \
    void __real___sanitizer_cov_trace_##name(type a, type b);      \
    void __wrap___sanitizer_cov_trace_##name(type a, type b);      \
    void __wrap___sanitizer_cov_trace_##name(type a, type b) {     \
        if (rehearsing || ((a + SMALL) | (b + SMALL)) < 2 * SMALL) \
            return;                                                \
        if (first_is_constant)                                     \
            note_constant(a);                                      \
        __real___sanitizer_cov_trace_##name(a, b);                 \
    }

/* NOLINTBEGIN: the names are the linker's */
FILTER(cmp4, uint32_t, false)
FILTER(cmp8, uint64_t, false)
FILTER(const_cmp4, uint32_t, true)
FILTER(const_cmp8, uint64_t, true)
/* NOLINTEND */
