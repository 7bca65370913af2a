/* Integer multiplication in SSE2 registers, one 32 x 32 product at a time: Fong et al. (2003), section 2.2.
 * c = ab, for factors of BEC_FIXED_WORDS words (fragments.h) that are apart from c. Constant time. */
#ifndef BEC_VARIANTS_X86_SSE2_INTEGERS_H
#define BEC_VARIANTS_X86_SSE2_INTEGERS_H

#include "compiler.h"

/* By operand scanning, on 32-bit digits. */
void bec_mw_mul_sse2_operands(uint64_t *c, const uint64_t *a, const uint64_t *b);

/* By product scanning, on 28-bit fragments. */
void bec_mw_mul_sse2_products(uint64_t *c, const uint64_t *a, const uint64_t *b);

#endif
