/* One interface to every coordinate system, right for every point of the curve.
 *
 * A point is *normalised* if its denominator c[2] is 1, or if it is a point whose denominator is 0: infinity,
 * and the point of order 2 in lambda coordinates. Each function runs a bare formula; where that cannot
 * answer, the affine group law does. The coordinates that come out are exactly those of the Sage model's
 * `System`. Results come first and may be the same as arguments. */
#ifndef BEC_COORDINATES_SYSTEM_H
#define BEC_COORDINATES_SYSTEM_H

#include "coordinates/formulas.h"

typedef enum bec_representation {
    BEC_AFFINE,
    BEC_LD,
    BEC_KIM_KIM, /* for a = 1 */
    BEC_LAMBDA_AFFINE,
    BEC_LAMBDA,
    BEC_MU4 /* for Koblitz curves */
} bec_representation;

/* Where a formula is NULL, the functions below compose one from the others. */
typedef struct bec_system {
    const char *name;
    bec_representation kind;
    unsigned size; /* coordinates */
    uint8_t infinity[4];
    bec_unary_formula *from_affine, *to_affine;
    bec_scale_formula *scale; /* NULL if every point is kept normalised */
    bec_unary_formula *neg, *neg_affine, *doubling;
    bec_binary_formula *add, *add_mixed, *add_affine;
    bec_add_sub_formula *add_sub, *add_sub_affine;
    bec_unary_formula *frobenius, *frobenius_affine;
    bec_unary_formula *mu_tau_bar, *mu_tau_bar_affine, *neg_mu_tau_bar, *neg_mu_tau_bar_affine;
    bec_unary_formula *mu_tau_bar_chained;
    bec_twice_formula *mu_tau_bar_twice_affine, *add_sub_mu_tau_affine;
} bec_system;

extern const bec_system bec_system_affine, bec_system_ld, bec_system_ld_lazy, bec_system_ld_fong,
    bec_system_ld_ab_ac, bec_system_ld_ab_cd, bec_system_kim_kim, bec_system_kim_kim_lazy,
    bec_system_kim_kim_ab_ac, bec_system_kim_kim_ab_cd, bec_system_lambda, bec_system_lambda_affine,
    bec_system_mu4, bec_system_mu4_first_law;

/* Every other function needs a system that applies to the curve: Kim and Kim's need a = 1, which this tests,
 * and the mu4 forms a Koblitz curve. */
bool bec_kim_kim_applies(const bec_curve *C);

void bec_system_infinity(const bec_system *S, bec_coords *R);
bool bec_system_is_infinity_vartime(const bec_curve *C, const bec_coords *P);

/* The result is normalised. */
void bec_system_from_point_vartime(const bec_curve *C, const bec_system *S, bec_coords *R,
                                   const bec_affine *P);
void bec_system_to_point_vartime(const bec_curve *C, const bec_system *S, bec_affine *R, const bec_coords *P);

/* Normalises the points in place, with one inversion for every BEC_NORMALISE_BATCH of them. */
#define BEC_NORMALISE_BATCH 256
void bec_system_normalise_all_vartime(const bec_curve *C, const bec_system *S, bec_coords *points,
                                      size_t count);

/* b[i] = 1/a[i] by Montgomery's trick. No element is zero, and the arrays do not overlap. */
void bec_fe_invert_all(const bec_field *F, bec_fe *b, const bec_fe *a, size_t count);

typedef void bec_system_unary(const bec_curve *C, const bec_system *S, bec_coords *R, const bec_coords *P);
typedef void bec_system_binary(const bec_curve *C, const bec_system *S, bec_coords *R, const bec_coords *P,
                               const bec_coords *Q);
typedef void bec_system_pair(const bec_curve *C, const bec_system *S, bec_coords *sum, bec_coords *difference,
                             const bec_coords *P, const bec_coords *Q);

bec_system_unary bec_system_neg_vartime;
bec_system_unary bec_system_neg_affine_vartime; /* P is normalised, and so is R */
bec_system_unary bec_system_double_vartime;
bec_system_binary bec_system_add_vartime;
bec_system_binary bec_system_add_mixed_vartime;    /* Q is normalised */
bec_system_binary bec_system_add_affine_vartime;   /* both are normalised; R need not be */
bec_system_pair bec_system_add_sub_vartime;        /* P + Q and P - Q, for a normalised P */
bec_system_pair bec_system_add_sub_affine_vartime; /* both are normalised */

/* The rest is for Koblitz curves. */
bec_system_unary bec_system_frobenius_vartime;
bec_system_unary bec_system_frobenius_affine_vartime; /* P is normalised, and so is R */

/* chain[i] = signs[i] (1 - mu tau) chain[i - 1], starting from P; each sign is 1 or -1. In lambda coordinates
 * each step makes the next cheaper. `normalised` says that P is known to be so. */
void bec_system_mu_tau_bar_chain_vartime(const bec_curve *C, const bec_system *S, bec_coords *chain,
                                         const bec_coords *P, const int *signs, size_t count,
                                         bool normalised);

/* R = P + mu tau P, P - mu tau P and P - tau^2 P for a normalised P, by Trost and Xu's special formulas.
 * Returns false if the system has none, or P is exceptional for them. */
bool bec_system_trost_xu_vartime(const bec_curve *C, const bec_system *S, bec_coords R[3],
                                 const bec_coords *P);

/* The ladder works on abscissas {X, Z} by the formulas bec_formula_ladder_*, which have no exceptional input.
 * R = the point whose abscissa is P1, given that of P2 = P1 + P, where P = {x, y} is finite.
 * If P has order 2, P1 must be a multiple of it. */
void bec_ladder_recover_vartime(const bec_curve *C, bec_affine *R, const bec_coords *P1, const bec_coords *P2,
                                const bec_coords *P);

#endif
