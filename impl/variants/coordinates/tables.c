/* Which formulas make up each coordinate system. */
#include "coordinates/system.h"

#define AFFINE(name) bec_formula_affine_##name
#define LD(name) bec_formula_lopez_dahab_##name
#define KIM_KIM(name) bec_formula_kim_kim_##name
#define LAMBDA_AFFINE(name) bec_formula_lambda_affine_##name
#define LAMBDA(name) bec_formula_lambda_projective_##name
#define MU4(name) bec_formula_mu4_##name

/* The member that has its formula's name. */
#define HAS(module, member) .member = module(member)

const bec_system bec_system_affine = {
    .name = "affine",
    .kind = BEC_AFFINE,
    .size = 3,
    .infinity = {1, 0, 0},
    HAS(AFFINE, neg),
    .doubling = AFFINE(double),
    HAS(AFFINE, add),
    HAS(AFFINE, frobenius),
};

#define LD_SYSTEM(label, twice, mixed)                                            \
    const bec_system bec_system_##label = {.name = #label,                        \
                                           .kind = BEC_LD,                        \
                                           .size = 3,                             \
                                           .infinity = {1, 0, 0},                 \
                                           HAS(LD, scale),                        \
                                           HAS(LD, neg),                          \
                                           .neg_affine = AFFINE(neg),             \
                                           .doubling = LD(twice),                 \
                                           HAS(LD, add),                          \
                                           .add_mixed = LD(mixed),                \
                                           HAS(LD, add_affine),                   \
                                           HAS(LD, add_sub),                      \
                                           HAS(LD, add_sub_affine),               \
                                           HAS(LD, frobenius),                    \
                                           .frobenius_affine = AFFINE(frobenius), \
                                           HAS(LD, mu_tau_bar),                   \
                                           HAS(LD, mu_tau_bar_affine),            \
                                           HAS(LD, neg_mu_tau_bar),               \
                                           HAS(LD, neg_mu_tau_bar_affine)}

LD_SYSTEM(ld, double, add_mixed);
LD_SYSTEM(ld_lazy, double_lazy, add_mixed_lazy);
LD_SYSTEM(ld_fong, double, add_mixed_fong);
LD_SYSTEM(ld_ab_ac, double, add_mixed_negre_robert_ab_ac);
LD_SYSTEM(ld_ab_cd, double_ab_cd, add_mixed_negre_robert_ab_cd);

#define KIM_KIM_SYSTEM(label, twice, mixed)                             \
    const bec_system bec_system_##label = {.name = #label,              \
                                           .kind = BEC_KIM_KIM,         \
                                           .size = 4,                   \
                                           .infinity = {1, 0, 0, 0},    \
                                           HAS(KIM_KIM, from_affine),   \
                                           HAS(KIM_KIM, to_affine),     \
                                           HAS(KIM_KIM, scale),         \
                                           HAS(KIM_KIM, neg),           \
                                           .doubling = KIM_KIM(twice),  \
                                           HAS(KIM_KIM, add),           \
                                           .add_mixed = KIM_KIM(mixed), \
                                           HAS(KIM_KIM, frobenius)}

KIM_KIM_SYSTEM(kim_kim, double, add_mixed);
KIM_KIM_SYSTEM(kim_kim_lazy, double_lazy, add_mixed_lazy);
KIM_KIM_SYSTEM(kim_kim_ab_ac, double_ab_ac, add_mixed_ab_ac);
KIM_KIM_SYSTEM(kim_kim_ab_cd, double_ab_cd, add_mixed_ab_cd);

const bec_system bec_system_lambda_affine = {
    .name = "lambda_affine",
    .kind = BEC_LAMBDA_AFFINE,
    .size = 3,
    .infinity = {1, 1, 0},
    HAS(LAMBDA_AFFINE, from_affine),
    HAS(LAMBDA_AFFINE, to_affine),
    HAS(LAMBDA_AFFINE, neg),
    .doubling = LAMBDA_AFFINE(double),
    HAS(LAMBDA_AFFINE, add),
    HAS(LAMBDA_AFFINE, frobenius),
    HAS(LAMBDA_AFFINE, mu_tau_bar),
};

const bec_system bec_system_lambda = {
    .name = "lambda",
    .kind = BEC_LAMBDA,
    .size = 3,
    .infinity = {1, 1, 0},
    HAS(LAMBDA_AFFINE, from_affine),
    HAS(LAMBDA_AFFINE, to_affine),
    HAS(LAMBDA, scale),
    HAS(LAMBDA, neg),
    .doubling = LAMBDA(double),
    HAS(LAMBDA, add),
    HAS(LAMBDA, add_mixed),
    HAS(LAMBDA, add_affine),
    HAS(LAMBDA, add_sub),
    HAS(LAMBDA, add_sub_affine),
    HAS(LAMBDA, frobenius),
    .frobenius_affine = LAMBDA_AFFINE(frobenius),
    HAS(LAMBDA, mu_tau_bar),
    HAS(LAMBDA, mu_tau_bar_affine),
    HAS(LAMBDA, mu_tau_bar_chained),
    HAS(LAMBDA, mu_tau_bar_twice_affine),
    HAS(LAMBDA, add_sub_mu_tau_affine),
};

#define MU4_SYSTEM(label, ...)                                         \
    const bec_system bec_system_##label = {.name = #label,             \
                                           .kind = BEC_MU4,            \
                                           .size = 4,                  \
                                           .infinity = {1, 1, 0, 1},   \
                                           HAS(MU4, from_affine),      \
                                           HAS(MU4, to_affine),        \
                                           HAS(MU4, scale),            \
                                           HAS(MU4, neg),              \
                                           .doubling = MU4(double),    \
                                           HAS(MU4, add_sub),          \
                                           HAS(MU4, add_sub_affine),   \
                                           HAS(MU4, frobenius),        \
                                           HAS(MU4, frobenius_affine), \
                                           HAS(MU4, mu_tau_bar),       \
                                           __VA_ARGS__}

MU4_SYSTEM(mu4, HAS(MU4, add), HAS(MU4, add_mixed), HAS(MU4, add_affine));
MU4_SYSTEM(mu4_first_law, .add = MU4(add_first_law));
