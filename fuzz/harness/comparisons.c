/* libFuzzer watches every comparison, to learn what an input must hold to pass it. In constant-time code
 * nearly all of them are of loop counters. They take most of the time, and push the others out of libFuzzer's
 * short memory. The linker sends the calls here first (--wrap), and those of two small numbers go no further.
 */
#include <stdint.h>

enum { SMALL = 1024 };

/* libFuzzer tells comparisons apart by its return address, so the call must become a jump, as it does at -O2.
 */
#define FILTER(name, type)                                     \
    void __real___sanitizer_cov_trace_##name(type a, type b);  \
    void __wrap___sanitizer_cov_trace_##name(type a, type b);  \
    void __wrap___sanitizer_cov_trace_##name(type a, type b) { \
        if (((a + SMALL) | (b + SMALL)) >= 2 * SMALL)          \
            __real___sanitizer_cov_trace_##name(a, b);         \
    }

/* NOLINTBEGIN: the names are the linker's */
FILTER(cmp4, uint32_t)
FILTER(cmp8, uint64_t)
FILTER(const_cmp4, uint32_t)
FILTER(const_cmp8, uint64_t)
/* NOLINTEND */
