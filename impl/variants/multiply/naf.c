#include "naf.h"

#include <string.h>

#include "integer.h"
#include "multiword.h"

/* At position i, what remains of the scalar is floor(k/2^i) + carry. `window` holds its low w bits, with what
 * they have carried out. Subtracting a digit leaves 0 or 2^w there, so k itself is only ever read. */
void bec_wnaf_vartime(const bec_curve *C, bec_digits *digits, const bec_scalar *k, unsigned w) {
    const size_t bits = bec_mw_bit_length_vartime(k->w, C->field->words);
    const int modulus = (int)(1U << w);
    int window = (int)(k->w[0] & (uint64_t)(modulus - 1));
    size_t i = 0;
    for (; window != 0 || i + w < bits; i++) {
        const int digit = window % 2 == 0 ? 0 : window < modulus / 2 ? window : window - modulus;
        digits->digit[i] = (int16_t)digit;
        window = (window - digit) / 2 + (int)(bec_scalar_bit(C, k, i + w) << (w - 1));
    }
    digits->count = i;
}

void bec_naf_vartime(const bec_curve *C, bec_digits *digits, const bec_scalar *k) {
    bec_wnaf_vartime(C, digits, k, 2);
}

void bec_scalar_shift_mod_vartime(const bec_curve *C, bec_scalar *r, const bec_scalar *k, unsigned t) {
    bec_int value, n;
    bec_int_from_words(&value, k->w, C->field->words);
    bec_int_from_words(&n, C->n.w, C->field->words);
    bec_int_shift_left(&value, &value, t);
    bec_int_divide_vartime(NULL, &value, &value, &n);
    memcpy(r->w, value.w, sizeof r->w);
}

void bec_halving_digits_vartime(const bec_curve *C, bec_digits *digits, const bec_scalar *k, unsigned t,
                                unsigned w) {
    bec_scalar shifted;
    bec_scalar_shift_mod_vartime(C, &shifted, k, t);
    bec_wnaf_vartime(C, digits, &shifted, w);
    while (digits->count <= t)
        digits->digit[digits->count++] = 0;
}
