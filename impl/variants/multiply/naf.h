/* Signed binary recodings of a scalar. */
#ifndef BEC_VARIANTS_MULTIPLY_NAF_H
#define BEC_VARIANTS_MULTIPLY_NAF_H

#include "curve.h"

#define BEC_NAF_MAX_WIDTH 8U

/* Least significant first. A scalar needs at most one more than it has bits. */
typedef struct bec_digits {
    size_t count;
    int16_t digit[8 * BEC_MAX_BYTES + 1];
} bec_digits;

/* The width-w NAF of k, without leading zeros, for 2 <= w <= BEC_NAF_MAX_WIDTH. Width 2 is the plain NAF. */
void bec_wnaf_vartime(const bec_curve *C, bec_digits *digits, const bec_scalar *k, unsigned w);
void bec_naf_vartime(const bec_curve *C, bec_digits *digits, const bec_scalar *k);

/* r = 2^t k mod n, for t <= C->order_bits. */
void bec_scalar_shift_mod_vartime(const bec_curve *C, bec_scalar *r, const bec_scalar *k, unsigned t);

/* The width-w NAF of 2^t k mod n, padded to t + 1 digits if it is shorter: k is the sum of digit[i] 2^(i - t)
 * modulo n (Fong et al. 2003, Lemma 4.13). For t = C->order_bits it is never longer. */
void bec_halving_digits_vartime(const bec_curve *C, bec_digits *digits, const bec_scalar *k, unsigned t,
                                unsigned w);

/* Bit i of k; 0 past its last word. */
static inline unsigned bec_scalar_bit(const bec_curve *C, const bec_scalar *k, size_t i) {
    return i / 64 < C->field->words ? (k->w[i / 64] >> (i % 64)) & 1U : 0;
}

#endif
