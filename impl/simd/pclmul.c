/* The pclmul backend: AVX and PCLMULQDQ, one element to an instruction. */
#define BACKEND pclmul
#define LANES 1

#include "sse.h"

#include "single.h"

#include "factored.h"
#include "matrix.h"

#include "template/instance.h"
