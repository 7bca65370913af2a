/* The pclmul backend: AVX and PCLMULQDQ, one element to an instruction. */
#include "sse.h"

#include "single.h"

#include "factored.h"
#include "matrix.h"

#include "template/instance.h"
