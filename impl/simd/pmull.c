/* The pmull backend: NEON and PMULL, one element to an instruction. */
#include "neon.h"

#include "single.h"

#include "factored.h"
#include "neon_matrix.h"

#include "template/instance.h"
