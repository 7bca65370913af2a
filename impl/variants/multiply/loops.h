/* The main loops, in any coordinate system. Halving needs points of the prime-order subgroup. */
#ifndef BEC_VARIANTS_MULTIPLY_LOOPS_H
#define BEC_VARIANTS_MULTIPLY_LOOPS_H

#include "coordinates/system.h"
#include "naf.h"

#define BEC_ODD_MULTIPLES(w) ((size_t)1 << ((w) - 2))

/* The digits of a scalar, with the normalised points that they stand for: a positive digit d has table[d/2]
 * if the digits are a NAF's, and table[d] if they are a comb's columns. */
typedef struct bec_term {
    bec_digits digits;
    const bec_coords *table;
    bool columns;
} bec_term;

/* table[i/2] = iP, normalised, for i = 1, 3, ..., 2^(w-1) - 1. */
void bec_odd_multiples_vartime(const bec_curve *C, const bec_system *S, bec_coords *table,
                               const bec_coords *P, unsigned w);

/* Q = the sum of all k_i 2^i P. Fong et al. (2003), Algorithm 4.12; with two terms, their interleaving. */
void bec_double_and_add_vartime(const bec_curve *C, const bec_system *S, bec_coords *Q, const bec_term *terms,
                                size_t count);

/* R = the sum of all k_i 2^(i-t) P, for digits 0 to t. Algorithm 4.15. It is the accumulator that is halved,
 * so S must keep every point normalised. */
void bec_halve_and_add_ltr_vartime(const bec_curve *C, const bec_system *S, bec_coords *R,
                                   const bec_term *terms, size_t count);

/* The same for one width-w NAF and a normalised point, by Algorithm 4.14 with Knuth's final sum. */
void bec_halve_and_add_rtl_vartime(const bec_curve *C, const bec_system *S, bec_coords *R,
                                   const bec_digits *digits, const bec_coords *point, unsigned w);

#endif
