#ifndef FUZZ_TARGET_H
#define FUZZ_TARGET_H

#include "plan.h"

/* Runs one case and has its answers checked. False if nothing ran. */
bool check_case(const form *f, text arguments);

#endif
