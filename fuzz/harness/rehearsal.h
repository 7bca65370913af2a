/* libFuzzer spends longer on the coverage of an input than a field operation takes. So the mutator runs cheap
 * mutants itself, with every check, and looks at the coverage once for a whole series. If the series reached
 * a new edge, libFuzzer is given its mutants one by one, and keeps those that did. */
#ifndef FUZZ_REHEARSAL_H
#define FUZZ_REHEARSAL_H

#include "plan.h"

extern bool rehearsing;

/* Runs a request line as part of a series. False if the series is over, and this one is for libFuzzer. */
bool rehearse(const form *f, text line);

/* The next line of a series that reached a new edge; empty if there is none. */
text next_promising(void);

#endif
