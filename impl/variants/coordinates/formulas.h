/* The bare formulas, which spec/coordinates.md lists with their exceptional inputs and costs.
 *
 * bec_formula_MODULE_NAME is the Sage function `MODULE.NAME`; a suffix _lazy, _ab_ac or _ab_cd names another
 * way to group the same products. Each is straight-line code on reduced elements, and each is proved. A point
 * that a formula takes as affine is normalised. A result may be the same as an argument, but not as another
 * result. */
#ifndef BEC_COORDINATES_FORMULAS_H
#define BEC_COORDINATES_FORMULAS_H

#include "curve.h"

/* A point in any system, which uses the first two, three or four coordinates. */
typedef struct bec_coords {
    bec_fe c[4];
} bec_coords;

typedef void bec_unary_formula(const bec_curve *C, bec_coords *R, const bec_coords *P);
typedef void bec_binary_formula(const bec_curve *C, bec_coords *R, const bec_coords *P, const bec_coords *Q);
typedef void bec_scale_formula(const bec_curve *C, bec_coords *R, const bec_coords *P, const bec_fe *inverse);
typedef void bec_inverted_formula(const bec_curve *C, bec_coords *R, const bec_coords *P, const bec_coords *Q,
                                  const bec_fe *inverse);
typedef void bec_add_sub_formula(const bec_curve *C, bec_coords *sum, bec_coords *difference,
                                 const bec_coords *P, const bec_coords *Q);
typedef void bec_twice_formula(const bec_curve *C, bec_coords *R1, bec_coords *R2, const bec_coords *P);
typedef void bec_ladder_formula(const bec_curve *C, bec_coords *R, const bec_coords *P1, const bec_coords *P2,
                                const bec_coords *P);
typedef void bec_step_formula(const bec_curve *C, bec_coords *R1, bec_coords *R2, const bec_coords *P1,
                              const bec_coords *P2, const bec_coords *P);

bec_unary_formula bec_formula_affine_neg, bec_formula_affine_frobenius, bec_formula_affine_double;
bec_binary_formula bec_formula_affine_add;
bec_inverted_formula bec_formula_affine_add_inverted;

bec_scale_formula bec_formula_lopez_dahab_scale;
bec_unary_formula bec_formula_lopez_dahab_neg, bec_formula_lopez_dahab_frobenius,
    bec_formula_lopez_dahab_double, bec_formula_lopez_dahab_double_lazy, bec_formula_lopez_dahab_double_ab_cd,
    bec_formula_lopez_dahab_mu_tau_bar, bec_formula_lopez_dahab_mu_tau_bar_affine,
    bec_formula_lopez_dahab_neg_mu_tau_bar, bec_formula_lopez_dahab_neg_mu_tau_bar_affine;
bec_binary_formula bec_formula_lopez_dahab_add, bec_formula_lopez_dahab_add_mixed,
    bec_formula_lopez_dahab_add_mixed_lazy, bec_formula_lopez_dahab_add_mixed_fong,
    bec_formula_lopez_dahab_add_mixed_negre_robert_ab_ac,
    bec_formula_lopez_dahab_add_mixed_negre_robert_ab_cd, bec_formula_lopez_dahab_add_affine;
bec_add_sub_formula bec_formula_lopez_dahab_add_sub, bec_formula_lopez_dahab_add_sub_affine;

bec_unary_formula bec_formula_kim_kim_from_affine, bec_formula_kim_kim_to_affine, bec_formula_kim_kim_neg,
    bec_formula_kim_kim_frobenius, bec_formula_kim_kim_double, bec_formula_kim_kim_double_lazy,
    bec_formula_kim_kim_double_ab_ac, bec_formula_kim_kim_double_ab_cd;
bec_scale_formula bec_formula_kim_kim_scale;
bec_binary_formula bec_formula_kim_kim_add, bec_formula_kim_kim_add_mixed, bec_formula_kim_kim_add_mixed_lazy,
    bec_formula_kim_kim_add_mixed_ab_ac, bec_formula_kim_kim_add_mixed_ab_cd;

bec_unary_formula bec_formula_lambda_affine_from_affine, bec_formula_lambda_affine_to_affine,
    bec_formula_lambda_affine_neg, bec_formula_lambda_affine_frobenius, bec_formula_lambda_affine_double,
    bec_formula_lambda_affine_mu_tau_bar;
bec_binary_formula bec_formula_lambda_affine_add;

bec_scale_formula bec_formula_lambda_projective_scale;
bec_unary_formula bec_formula_lambda_projective_neg, bec_formula_lambda_projective_frobenius,
    bec_formula_lambda_projective_double, bec_formula_lambda_projective_mu_tau_bar,
    bec_formula_lambda_projective_mu_tau_bar_chained, bec_formula_lambda_projective_mu_tau_bar_affine;
bec_binary_formula bec_formula_lambda_projective_add, bec_formula_lambda_projective_add_mixed,
    bec_formula_lambda_projective_add_affine;
bec_add_sub_formula bec_formula_lambda_projective_add_sub, bec_formula_lambda_projective_add_sub_affine;
bec_twice_formula bec_formula_lambda_projective_mu_tau_bar_twice_affine,
    bec_formula_lambda_projective_add_sub_mu_tau_affine;

bec_unary_formula bec_formula_mu4_from_affine, bec_formula_mu4_to_affine, bec_formula_mu4_neg,
    bec_formula_mu4_frobenius, bec_formula_mu4_frobenius_affine, bec_formula_mu4_mu_tau_bar,
    bec_formula_mu4_double;
bec_scale_formula bec_formula_mu4_scale;
bec_binary_formula bec_formula_mu4_add, bec_formula_mu4_add_mixed, bec_formula_mu4_add_affine,
    bec_formula_mu4_add_first_law;
bec_add_sub_formula bec_formula_mu4_add_sub, bec_formula_mu4_add_sub_affine;

bec_unary_formula bec_formula_ladder_double;
bec_ladder_formula bec_formula_ladder_recover;
bec_step_formula bec_formula_ladder_step, bec_formula_ladder_step_lazy,
    bec_formula_ladder_step_negre_robert_ab_ac, bec_formula_ladder_step_negre_robert_ab_cd;

#endif
