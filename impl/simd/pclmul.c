/* The pclmul backend: AVX and PCLMULQDQ, one element to an instruction. */
#define BACKEND pclmul

#include "sse.h"

#include "single.h"

#include "factored.h"
#include "matrix.h"
#include "template/pair_of_singles.h"

#include "template/instance.h"
