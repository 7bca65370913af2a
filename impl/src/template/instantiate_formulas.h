/* Includes formulas.h, doing a pair of operations one after the other unless the includer has a better way,
 * and then forgets the includer's macros. No formula's second operation of a pair reads the first one's
 * result. */
#ifndef MUL_PAIR
#define MUL_PAIR(c0, a0, b0, c1, a1, b1) (MUL(c0, a0, b0), MUL(c1, a1, b1))
#define SQR_PAIR(c0, a0, c1, a1) (SQR(c0, a0), SQR(c1, a1))
#endif

#include "formulas.h"

#undef ELEMENT
#undef FORMULA
#undef ADD
#undef MUL
#undef SQR
#undef MUL_AB_CD
#undef MUL_PAIR
#undef SQR_PAIR
