/* Signed integers of a fixed size, for the papers' recodings. Variable time. Results wrap modulo
 * 2^BEC_INT_BITS, which leaves room for the product of any two scalars. Outputs may alias inputs. */
#ifndef BEC_VARIANTS_INTEGER_H
#define BEC_VARIANTS_INTEGER_H

#include "compiler.h"

#define BEC_INT_WORDS 24
#define BEC_INT_BITS (64 * BEC_INT_WORDS)

/* Two's complement, little-endian. */
typedef struct bec_int {
    uint64_t w[BEC_INT_WORDS];
} bec_int;

void bec_int_set(bec_int *c, int64_t value);
/* c = the natural number in n < BEC_INT_WORDS words, such as a bec_scalar's. */
void bec_int_from_words(bec_int *c, const uint64_t *words, size_t n);

int bec_int_sign_vartime(const bec_int *a);                      /* -1, 0 or 1 */
int bec_int_compare_vartime(const bec_int *a, const bec_int *b); /* for a, b >= 0 */
unsigned bec_int_bit_length_vartime(const bec_int *a);           /* of |a| */

void bec_int_neg(bec_int *c, const bec_int *a);
void bec_int_add(bec_int *c, const bec_int *a, const bec_int *b);
void bec_int_add_small(bec_int *c, const bec_int *a, int64_t b);
void bec_int_sub(bec_int *c, const bec_int *a, const bec_int *b);
void bec_int_mul_vartime(bec_int *c, const bec_int *a, const bec_int *b);

/* c = a 2^shift and floor(a / 2^shift), for shift < BEC_INT_BITS. */
void bec_int_shift_left(bec_int *c, const bec_int *a, unsigned shift);
void bec_int_shift_right(bec_int *c, const bec_int *a, unsigned shift);

/* a = q b + r with 0 <= r < b, for b > 0. Either output may be NULL. */
void bec_int_divide_vartime(bec_int *q, bec_int *r, const bec_int *a, const bec_int *b);

#endif
