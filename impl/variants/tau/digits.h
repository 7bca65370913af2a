/* Digit sets: for each odd u below 2^(w-1), an alpha_u = u mod tau^w of norm below 2^w, with alpha_1 = 1. */
#ifndef BEC_TAU_DIGITS_H
#define BEC_TAU_DIGITS_H

#include "ring.h"
#include "schemes.h"

typedef struct bec_digit_set {
    int mu;
    unsigned w;                                /* 2 to BEC_TAU_MAX_WIDTH */
    uint64_t s;                                /* s_w */
    bec_ztau_small alpha[BEC_TAU_MAX_ENTRIES]; /* alpha_u at index u / 2 */
} bec_digit_set;

/* alpha_u for any digit u: alpha_0 = 0 and alpha_-u = -alpha_u. */
bec_ztau_small bec_digits_signed(const bec_digit_set *D, int u);

/* The remainders u mod tau^w of least norm. */
void bec_digits_by_rounding(bec_digit_set *D, int mu, unsigned w);

/* The digits that a scheme computes: its rows run in Z[tau], from P = 1. */
void bec_digits_of_scheme(bec_digit_set *D, int mu, const bec_scheme *scheme);

#define BEC_MAX_SEARCH_WIDTH 10
#define BEC_MAX_CLASS_SIZE 3 /* for every width up to that one, as the search itself shows */

/* R_i for an odd i < 2^(w-1): every element of that class with norm below 2^w, in order of g and then of mu h
 * (Yu and Xu 2021, Algorithm 2). Needs 2 <= w <= BEC_MAX_SEARCH_WIDTH. Returns how many. */
size_t bec_digits_plane_search(bec_ztau_small R[BEC_MAX_CLASS_SIZE], int mu, unsigned w, unsigned i);

#endif
