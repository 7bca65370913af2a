#include "integer.h"

#include <string.h>

#include "multiword.h"

static bool negative(const bec_int *a) {
    return a->w[BEC_INT_WORDS - 1] >> 63;
}

static bec_int magnitude(const bec_int *a) {
    bec_int c = *a;
    if (negative(a))
        bec_int_neg(&c, a);
    return c;
}

void bec_int_set(bec_int *c, int64_t value) {
    memset(c, value < 0 ? 0xff : 0, sizeof *c);
    c->w[0] = (uint64_t)value;
}

void bec_int_from_words(bec_int *c, const uint64_t *words, size_t n) {
    memmove(c->w, words, n * sizeof *words);
    memset(c->w + n, 0, (BEC_INT_WORDS - n) * sizeof *words);
}

int bec_int_sign_vartime(const bec_int *a) {
    return negative(a) ? -1 : !bec_mw_is_zero(a->w, BEC_INT_WORDS);
}

int bec_int_compare_vartime(const bec_int *a, const bec_int *b) {
    for (size_t i = BEC_INT_WORDS; i-- > 0;) {
        if (a->w[i] != b->w[i])
            return a->w[i] < b->w[i] ? -1 : 1;
    }
    return 0;
}

unsigned bec_int_bit_length_vartime(const bec_int *a) {
    const bec_int size = magnitude(a);
    return bec_mw_bit_length_vartime(size.w, BEC_INT_WORDS);
}

void bec_int_neg(bec_int *c, const bec_int *a) {
    static const bec_int zero;
    bec_int_sub(c, &zero, a);
}

void bec_int_add(bec_int *c, const bec_int *a, const bec_int *b) {
    bec_mw_add(c->w, a->w, b->w, BEC_INT_WORDS);
}

void bec_int_add_small(bec_int *c, const bec_int *a, int64_t b) {
    bec_int term;
    bec_int_set(&term, b);
    bec_int_add(c, a, &term);
}

void bec_int_sub(bec_int *c, const bec_int *a, const bec_int *b) {
    bec_mw_sub(c->w, a->w, b->w, BEC_INT_WORDS);
}

void bec_int_mul_vartime(bec_int *c, const bec_int *a, const bec_int *b) {
    const bool flip = negative(a) != negative(b);
    const bec_int x = magnitude(a), y = magnitude(b);
    const size_t length = bec_int_bit_length_vartime(&x) / 64 + 1;
    bec_int_set(c, 0);
    for (size_t i = 0; i < BEC_INT_WORDS; i++) {
        if (y.w[i] == 0)
            continue;
        if (i + length < BEC_INT_WORDS)
            c->w[i + length] = bec_mw_addmul(c->w + i, x.w, y.w[i], length);
        else
            bec_mw_addmul(c->w + i, x.w, y.w[i], BEC_INT_WORDS - i);
    }
    if (flip)
        bec_int_neg(c, c);
}

void bec_int_shift_left(bec_int *c, const bec_int *a, unsigned shift) {
    bec_int result = {{0}};
    bec_mw_addmul(result.w + shift / 64, a->w, UINT64_C(1) << (shift % 64), BEC_INT_WORDS - shift / 64);
    *c = result;
}

void bec_int_shift_right(bec_int *c, const bec_int *a, unsigned shift) {
    const size_t dropped = shift / 64, kept = BEC_INT_WORDS - dropped;
    const int fill = negative(a) ? 0xff : 0;
    memmove(c->w, a->w + dropped, kept * sizeof *a->w);
    memset(c->w + kept, fill, dropped * sizeof *a->w);
    if (shift % 64 != 0)
        bec_mw_shift_right(c->w, c->w, shift % 64, kept);
}

/* Long division that takes about 31 bits of the quotient at a time, by an estimate that is never too high. */
void bec_int_divide_vartime(bec_int *q, bec_int *r, const bec_int *a, const bec_int *b) {
    const unsigned divisor_bits = bec_int_bit_length_vartime(b),
                   dropped = divisor_bits > 32 ? divisor_bits - 32 : 0;
    bec_int quotient = {{0}}, remainder = magnitude(a), t;
    bec_int_shift_right(&t, b, dropped);
    const uint64_t divisor_top = t.w[0] + (dropped > 0);
    while (bec_int_compare_vartime(&remainder, b) >= 0) {
        const unsigned bits = bec_int_bit_length_vartime(&remainder) - dropped,
                       place = bits > 63 ? bits - 63 : 0;
        bec_int_shift_right(&t, &remainder, dropped + place);
        bec_int_set(&t, t.w[0] < divisor_top ? 1 : (int64_t)(t.w[0] / divisor_top));
        bec_int_shift_left(&t, &t, place);
        bec_int_add(&quotient, &quotient, &t);
        bec_int_mul_vartime(&t, b, &t);
        bec_int_sub(&remainder, &remainder, &t);
    }
    if (negative(a)) {
        if (bec_int_sign_vartime(&remainder) != 0) {
            bec_int_add_small(&quotient, &quotient, 1);
            bec_int_sub(&remainder, b, &remainder);
        }
        bec_int_neg(&quotient, &quotient);
    }
    if (q != NULL)
        *q = quotient;
    if (r != NULL)
        *r = remainder;
}
