/* The kernels, and the functions of field.h, scalar.h and curve.h. The scalar multiplications, which are
 * dear, are reached through public.c. */
#include "checks.h"

/* Nothing looks at these. */
static struct {
    bec_fe c, d;
    bec_wide wide;
    bec_affine R;
    bec_scalar k;
    uint8_t octets[BEC_MAX_POINT_BYTES];
} results;

#define OUT results.wide.w
#define PAIR(i) s->pairs[i]
#define A(i) (&s->a[i])

static _Alignas(64) uint64_t any_matrix[BEC_MATRIX_WORDS(BEC_MAX_DEGREE)];

#define EACH_KERNEL(X)                                                \
    X(add, OUT, A(0)->w, A(1)->w)                                     \
    X(mul, OUT, A(0)->w, A(1)->w)                                     \
    X(sqr, OUT, A(0)->w)                                              \
    X(sqr4, OUT, A(0)->w)                                             \
    X(sqrt, OUT, A(0)->w)                                             \
    X(trace, A(0)->w)                                                 \
    X(linear, OUT, any_matrix, A(0)->w)                               \
    X(mul_ab_ac, results.c.w, results.d.w, A(0)->w, A(1)->w, A(2)->w) \
    X(mul_ab_cd, OUT, A(0)->w, A(1)->w, A(2)->w, A(3)->w)             \
    X(mul_pair, OUT, PAIR(0), PAIR(1))                                \
    X(sqr_pair, OUT, PAIR(0))                                         \
    X(mul_ab_cd_pair, OUT, PAIR(0), PAIR(1), PAIR(2), PAIR(3))        \
    X(mul_wide, OUT, A(0)->w, A(1)->w)                                \
    X(sqr_wide, OUT, A(0)->w)                                         \
    X(normalize, OUT, s->wide.w)                                      \
    X(reduce_loose, OUT, s->wide.w)                                   \
    X(reduce, OUT, s->wide.w)                                         \
    X(reduce_shift, OUT, s->wide.w)                                   \
    X(reduce_clmul, OUT, s->wide.w)                                   \
    X(reduce_factored, OUT, s->wide.w)

#define EACH_ON_FIELD(X)                                      \
    X(bec_fe_is_zero, A(0))                                   \
    X(bec_fe_equal, A(0), A(1))                               \
    X(bec_fe_select, &results.c, s->bit, A(0), A(1))          \
    X(bec_fe_decode, &results.c, s->element[0])               \
    X(bec_fe_encode, results.octets, A(0))                    \
    X(bec_fe_multisqr, &results.c, A(0), F->m / 2 + 5)        \
    X(bec_fe_inv, &results.c, A(0))                           \
    X(bec_fe_inv_by_chain, &results.c, A(0), &F->plain_chain) \
    X(bec_fe_div, &results.c, A(0), A(1))                     \
    X(bec_fe_halftrace, &results.c, A(0))                     \
    X(bec_fe_solve, &results.c, A(0))

#define EACH_ON_CURVE(X)                                                   \
    X(bec_affine_on_curve, ON_CURVE, &s->P)                                \
    X(bec_affine_in_subgroup, ON_CURVE, &s->P)                             \
    X(bec_affine_select, ON_CURVE, &results.R, s->bit, &s->P, &s->Q)       \
    X(bec_affine_neg, ON_CURVE, &results.R, &s->P)                         \
    X(bec_affine_add, ON_CURVE, &results.R, &s->P, &s->Q)                  \
    X(bec_affine_double, ON_CURVE, &results.R, &s->P)                      \
    X(bec_affine_frobenius, ON_CURVE | KOBLITZ, &results.R, &s->P)         \
    X(bec_affine_halve, ON_CURVE, &results.R, &s->P)                       \
    X(bec_affine_encode, ON_CURVE, results.octets, &s->P, BEC_FORM_HYBRID) \
    X(bec_scalar_in_range, ON_CURVE, &s->k)                                \
    X(bec_scalar_reduce, ON_CURVE, &results.k, &s->k)                      \
    X(bec_scalar_add, ON_CURVE, &results.k, &s->k, &s->l)                  \
    X(bec_scalar_mul, ON_CURVE, &results.k, &s->k, &s->l)                  \
    X(bec_scalar_inv, ON_CURVE, &results.k, &s->k)

#define DEFINE_KERNEL(name, ...)        \
    CHECK(name) {                       \
        if (!F->kernels->name)          \
            return BEC_ERR_UNSUPPORTED; \
        F->kernels->name(__VA_ARGS__);  \
        return BEC_OK;                  \
    }
#define DEFINE_ON_FIELD(name, ...) \
    CHECK(name) {                  \
        name(F, __VA_ARGS__);      \
        return BEC_OK;             \
    }
#define DEFINE_ON_CURVE(name, flags, ...) \
    CHECK(name) {                         \
        name(C, __VA_ARGS__);             \
        return BEC_OK;                    \
    }

EACH_KERNEL(DEFINE_KERNEL)
EACH_ON_FIELD(DEFINE_ON_FIELD)
EACH_ON_CURVE(DEFINE_ON_CURVE)

CHECK(check_subgroup) {
    return bec_affine_check_subgroup(C, &s->P);
}

CHECK(validate) {
    return bec_affine_validate(C, &s->P);
}

CHECK(decode_compressed) {
    return bec_affine_decode(C, &results.R, s->point[0], 1 + F->bytes);
}

CHECK(decode_uncompressed) {
    return bec_affine_decode(C, &results.R, s->point[1], 1 + 2 * (size_t)F->bytes);
}

CHECK(decode_hybrid) {
    return bec_affine_decode(C, &results.R, s->point[2], 1 + 2 * (size_t)F->bytes);
}

#define KERNEL_ROW(name, ...) {"kernel/" #name, check_##name, ON_FIELD},
#define FIELD_ROW(name, ...) {#name, check_##name, ON_FIELD},
#define CURVE_ROW(name, flags, ...) {#name, check_##name, flags},

/* clang-format off */
const check internal_checks[] = {
    EACH_KERNEL(KERNEL_ROW)
    EACH_ON_FIELD(FIELD_ROW)
    EACH_ON_CURVE(CURVE_ROW)
    {"bec_affine_check_subgroup", check_check_subgroup, ON_CURVE},
    {"bec_affine_validate", check_validate, ON_CURVE},
    {"bec_affine_decode/compressed", check_decode_compressed, ON_CURVE},
    {"bec_affine_decode/uncompressed", check_decode_uncompressed, ON_CURVE},
    {"bec_affine_decode/hybrid", check_decode_hybrid, ON_CURVE},
    {0},
};
/* clang-format on */
