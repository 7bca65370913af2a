/* Includes formulas.h, doing the parts of a compound operation in turn unless the includer has a better way,
 * and then forgets the includer's macros. No formula's second operation of a pair reads the first one's
 * result. */
#ifndef MUL_PAIR
#define MUL_PAIR(c0, a0, b0, c1, a1, b1) (MUL(c0, a0, b0), MUL(c1, a1, b1))
#define SQR_PAIR(c0, a0, c1, a1) (SQR(c0, a0), SQR(c1, a1))
#endif

#ifndef SQR_ADD_MUL
#define SQR_ADD_MUL(r, a, b, c) (SQR(a, a), MUL(c, b, c), ADD(r, a, c))
#endif

#include "formulas.h"

#undef ELEMENT
#undef FORMULA
#undef ADD
#undef MUL
#undef SQR
#undef MUL_AB_CD
#undef SQR_ADD_MUL
#undef MUL_PAIR
#undef SQR_PAIR
