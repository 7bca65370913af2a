/* The pmull backend: NEON and PMULL, one element to an instruction. */
#define BACKEND pmull

#include "neon.h"

#include "single.h"

#include "factored.h"
#include "neon_matrix.h"
#include "template/pair_of_singles.h"

#include "template/instance.h"
