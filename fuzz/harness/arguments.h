/* Random choices, and changes to one argument that respect its kind. */
#ifndef FUZZ_ARGUMENTS_H
#define FUZZ_ARGUMENTS_H

#include "plan.h"

void seed_choices(uint64_t seed);

/* Below a bound that is not 0. */
size_t below(size_t bound);

static inline bool one_in(size_t n) {
    return below(n) == 0;
}

/* A large constant that the library has compared something with, or 0. */
uint64_t compared_constant(void);

/* One of the kind's boundary values, and seldom a malformed one. */
text boundary_value(const kind *k);

/* Writes a value near `value`, which the line protocol can read. It may mix in `other`, of the same kind. */
void put_mutated(writer *out, const kind *k, text value, text other);

#endif
