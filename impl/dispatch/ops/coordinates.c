/* Operations on raw coordinates, and on points by way of a coordinate system. */
#include "coordinates/system.h"
#include "dispatch.h"

/* The coordinates that the protocol writes: it leaves out Kim-Kim's T, and the 1 of a lambda-affine argument.
 */
static unsigned written(const bec_system *S) {
    return S->kind == BEC_MU4 ? 4 : 3;
}

static bec_coords from_raw(const bec_curve *C, const bec_system *S, const bec_fe *raw) {
    bec_coords P = {{raw[0], raw[1], S->kind == BEC_LAMBDA_AFFINE ? bec_fe_one : raw[2]}};
    if (S->kind == BEC_MU4)
        P.c[3] = raw[3];
    else if (S->kind == BEC_KIM_KIM)
        bec_fe_sqr(C->field, &P.c[3], &raw[2]);
    return P;
}

static bec_coords raw_in(const bec_call *call, const bec_system *S, int i) {
    return from_raw(call->curve, S, call->in[i]->coords);
}

static bec_coords point_in(const bec_call *call, const bec_system *S, int i) {
    bec_coords P;
    bec_system_from_point_vartime(call->curve, S, &P, &call->in[i]->point);
    return P;
}

static void raw_out(const bec_call *call, int i, const bec_coords *R, unsigned count) {
    for (unsigned j = 0; j < count; j++)
        call->out[i]->coords[j] = R->c[j];
}

static void point_out(const bec_call *call, const bec_system *S, int i, const bec_coords *R) {
    bec_system_to_point_vartime(call->curve, S, &call->out[i]->point, R);
}

/* Refusals */

static bool is_point(const bec_curve *C, const bec_system *S, const bec_fe *raw) {
    const bec_field *F = C->field;
    const bec_coords P = from_raw(C, S, raw);
    const bec_fe *c = P.c;
    if (bec_fe_is_zero(F, &c[2])) {
        if (S->kind == BEC_LAMBDA && bec_fe_is_zero(F, &c[0]))
            return !bec_fe_is_zero(F, &c[1]);
        bool infinity = !bec_fe_is_zero(F, &c[0]);
        for (unsigned i = 1; i < S->size; i++)
            infinity = infinity && bec_fe_equal(F, &c[i], S->infinity[i] ? &c[0] : &bec_fe_zero);
        return infinity;
    }
    if (S->kind == BEC_MU4) {
        bec_fe square, product;
        bec_fe_add(F, &square, &c[1], &c[3]);
        bec_fe_sqr(F, &square, &square);
        bec_fe_mul(F, &product, &c[0], &c[2]);
        if (!bec_fe_equal(F, &square, &product))
            return false;
    }
    bec_affine A;
    bec_system_to_point_vartime(C, S, &A, &P);
    return bec_affine_on_curve(C, &A) != 0;
}

static bec_status admit(const bec_call *call, const bec_system *S, int first, int last) {
    for (int i = first; i <= last; i++) {
        if (!is_point(call->curve, S, call->in[i]->coords))
            return BEC_ERR_NOT_ON_CURVE;
    }
    return BEC_OK;
}

#define ADMIT(kind, which, first, last)                              \
    static bec_status admit_##kind##_##which(const bec_call *call) { \
        return admit(call, &bec_system_##kind, first, last);         \
    }
#define ADMIT_EACH(kind) ADMIT(kind, first, 0, 0) ADMIT(kind, second, 1, 1) ADMIT(kind, both, 0, 1)
ADMIT_EACH(ld)
ADMIT_EACH(lambda)
ADMIT_EACH(mu4)
ADMIT(lambda_affine, first, 0, 0)
ADMIT(lambda_affine, both, 0, 1)

static bec_status admit_list(const bec_call *call) {
    for (size_t i = 0; i < call->in[0]->elements.count; i += 3) {
        if (!is_point(call->curve, &bec_system_ld, &call->in[0]->elements.item[i]))
            return BEC_ERR_NOT_ON_CURVE;
    }
    return BEC_OK;
}

/* A row's function is an action, and its handler picks the system. Every action works in place, as a caller
 * may. */
typedef void action(const bec_call *call, const bec_system *S);

static void raw_from_affine(const bec_call *call, const bec_system *S) {
    const bec_coords P = point_in(call, S, 0);
    raw_out(call, 0, &P, written(S));
}

static void raw_to_affine(const bec_call *call, const bec_system *S) {
    const bec_coords P = raw_in(call, S, 0);
    point_out(call, S, 0, &P);
}

#define UNARY(name, on_point)                                             \
    static void raw_##name(const bec_call *call, const bec_system *S) {   \
        bec_coords P = raw_in(call, S, 0);                                \
        bec_system_##name##_vartime(call->curve, S, &P, &P);              \
        raw_out(call, 0, &P, written(S));                                 \
    }                                                                     \
    static void point_##name(const bec_call *call, const bec_system *S) { \
        bec_coords P = point_in(call, S, 0);                              \
        on_point(call->curve, S, &P, &P);                                 \
        point_out(call, S, 0, &P);                                        \
    }
UNARY(neg, bec_system_neg_affine_vartime)
UNARY(double, bec_system_double_vartime)
UNARY(frobenius, bec_system_frobenius_affine_vartime)

static void raw_add(const bec_call *call, const bec_system *S) {
    bec_coords P = raw_in(call, S, 0), Q = raw_in(call, S, 1);
    bec_system_add_vartime(call->curve, S, &Q, &P, &Q);
    raw_out(call, 0, &Q, written(S));
}

static void raw_add_mixed(const bec_call *call, const bec_system *S) {
    bec_coords P = raw_in(call, S, 0), Q = point_in(call, S, 1);
    bec_system_add_mixed_vartime(call->curve, S, &P, &P, &Q);
    raw_out(call, 0, &P, written(S));
}

static void point_add(const bec_call *call, const bec_system *S) {
    bec_coords P = point_in(call, S, 0), Q = point_in(call, S, 1);
    bec_system_add_affine_vartime(call->curve, S, &P, &P, &Q);
    point_out(call, S, 0, &P);
}

static void raw_add_sub(const bec_call *call, const bec_system *S) {
    bec_coords P = point_in(call, S, 0), Q = raw_in(call, S, 1);
    bec_system_add_sub_vartime(call->curve, S, &P, &Q, &P, &Q);
    raw_out(call, 0, &P, written(S));
    raw_out(call, 1, &Q, written(S));
}

static void point_add_sub(const bec_call *call, const bec_system *S) {
    bec_coords P = point_in(call, S, 0), Q = point_in(call, S, 1);
    bec_system_add_sub_affine_vartime(call->curve, S, &Q, &P, &P, &Q);
    point_out(call, S, 0, &Q);
    point_out(call, S, 1, &P);
}

/* With the sign -1, by way of the formula for the opposite point. */
static void mu_tau_bar_by_sign(const bec_call *call, const bec_system *S, int sign) {
    bec_coords P = raw_in(call, S, 0);
    if (sign < 0)
        bec_system_neg_vartime(call->curve, S, &P, &P);
    bec_system_mu_tau_bar_chain_vartime(call->curve, S, &P, &P, &sign, 1, false);
    raw_out(call, 0, &P, written(S));
}

static void raw_mu_tau_bar(const bec_call *call, const bec_system *S) {
    mu_tau_bar_by_sign(call, S, 1);
}

static void raw_mu_tau_bar_signed(const bec_call *call, const bec_system *S) {
    mu_tau_bar_by_sign(call, S, call->parameter[1]);
}

static void points_out(const bec_call *call, const bec_system *S, const bec_coords *points, size_t count) {
    call->out[0]->points.count = count;
    for (size_t i = 0; i < count; i++)
        bec_system_to_point_vartime(call->curve, S, &call->out[0]->points.item[i], &points[i]);
}

static void chain_from(const bec_call *call, const bec_system *S, bool normalised) {
    static const int signs[] = {-1, 1, 1, -1};
    bec_coords chain[BEC_COUNT(signs)] = {point_in(call, S, 0)};
    bec_system_mu_tau_bar_chain_vartime(call->curve, S, chain, chain, signs, BEC_COUNT(signs), normalised);
    points_out(call, S, chain, BEC_COUNT(signs));
}

static void point_chain(const bec_call *call, const bec_system *S) {
    chain_from(call, S, true);
}

static void point_chain_by_start(const bec_call *call, const bec_system *S) {
    chain_from(call, S, call->parameter[1] == 0);
}

/* Each point enters the system with the denominator that it came with. */
static void normalise(const bec_call *call, const bec_system *S) {
    const bec_curve *C = call->curve;
    const size_t count = call->in[0]->elements.count / 3;
    bec_coords points[BEC_MAX_BATCH];
    for (size_t i = 0; i < count; i++) {
        const bec_fe *raw = &call->in[0]->elements.item[3 * i];
        if (S->kind == BEC_LD || S->kind == BEC_KIM_KIM) {
            points[i] = from_raw(C, S, raw);
            continue;
        }
        const bec_coords P = from_raw(C, &bec_system_ld, raw);
        bec_affine A;
        bec_system_to_point_vartime(C, &bec_system_ld, &A, &P);
        bec_system_from_point_vartime(C, S, &points[i], &A);
        for (unsigned j = 0; j < S->size; j++)
            bec_fe_mul(C->field, &points[i].c[j], &points[i].c[j], &raw[A.infinity ? 0 : 2]);
    }
    bec_system_normalise_all_vartime(C, S, points, count);
    points_out(call, S, points, count);
}

/* The ladder */

static bec_status admit_abscissa(const bec_call *call) {
    const bec_curve *C = call->curve;
    const bec_field *F = C->field;
    const bec_fe *X = &call->in[0]->coords[0], *Z = &call->in[0]->coords[1];
    if (bec_fe_is_zero(F, X) || bec_fe_is_zero(F, Z))
        return bec_fe_equal(F, X, Z) ? BEC_ERR_NOT_ON_CURVE : BEC_OK;
    bec_fe x, c;
    bec_fe_div(F, &x, X, Z);
    bec_fe_div(F, &c, &C->root_b, &x); /* Tr(b/x^2) = Tr(sqrt(b)/x) */
    bec_fe_add(F, &c, &c, &x);
    bec_fe_add(F, &c, &c, &C->a);
    return bec_fe_trace(F, &c) ? BEC_ERR_NOT_ON_CURVE : BEC_OK;
}

static bec_status ladder_double(const bec_call *call) {
    bec_coords P = {{call->in[0]->coords[0], call->in[0]->coords[1]}};
    bec_formula_ladder_double(call->curve, &P, &P);
    raw_out(call, 0, &P, 2);
    return BEC_OK;
}

/* The two abscissas and the affine difference; false if that is infinity. */
static bool ladder_operands(const bec_call *call, bec_coords operands[3]) {
    const bec_system *S = &bec_system_ld;
    const bec_coords P1 = raw_in(call, S, 0), P2 = raw_in(call, S, 1);
    operands[0] = (bec_coords){{P1.c[0], P1.c[2]}};
    operands[1] = (bec_coords){{P2.c[0], P2.c[2]}};
    bec_system_neg_vartime(call->curve, S, &operands[2], &P1);
    bec_system_add_vartime(call->curve, S, &operands[2], &operands[2], &P2);
    bec_system_normalise_all_vartime(call->curve, S, &operands[2], 1);
    return !bec_system_is_infinity_vartime(call->curve, &operands[2]);
}

static bec_status step_by(const bec_call *call, bec_step_formula *formula) {
    bec_coords P[3];
    if (!ladder_operands(call, P))
        return BEC_ERR_INFINITY;
    formula(call->curve, &P[0], &P[1], &P[0], &P[1], &P[2]);
    raw_out(call, 0, &P[0], 2);
    raw_out(call, 1, &P[1], 2);
    return BEC_OK;
}

static bec_status ladder_step(const bec_call *call) {
    return step_by(call, bec_formula_ladder_step);
}

static bec_status ladder_step_by_form(const bec_call *call) {
    static bec_step_formula *const forms[] = {bec_formula_ladder_step, bec_formula_ladder_step_lazy,
                                              bec_formula_ladder_step_negre_robert_ab_ac,
                                              bec_formula_ladder_step_negre_robert_ab_cd};
    return step_by(call, forms[call->parameter[0]]);
}

static bec_status ladder_recover(const bec_call *call) {
    bec_coords P[3];
    if (!ladder_operands(call, P))
        return BEC_ERR_INFINITY;
    if (bec_fe_is_zero(call->field, &P[2].c[0]) && !bec_fe_is_zero(call->field, &P[0].c[1]) &&
        !bec_fe_is_zero(call->field, &P[1].c[1]))
        return BEC_ERR_DIVISION_BY_ZERO;
    bec_ladder_recover_vartime(call->curve, &call->out[0]->point, &P[0], &P[1], &P[2]);
    return BEC_OK;
}

/* Handlers: in_NAME runs the action in that system; among_NAME in the one that the first parameter picks from
 * a list, of which a row may offer the first few. */

#define HANDLER(name, system)                      \
    static bec_status name(const bec_call *call) { \
        ((action *)call->function)(call, system);  \
        return BEC_OK;                             \
    }
#define AMONG(name, ...)                                          \
    static const bec_system *const name##_list[] = {__VA_ARGS__}; \
    HANDLER(among_##name, name##_list[call->parameter[0]])

HANDLER(in_ld, &bec_system_ld)
HANDLER(in_lambda, &bec_system_lambda)
HANDLER(in_lambda_affine, &bec_system_lambda_affine)
HANDLER(in_mu4, &bec_system_mu4)
AMONG(coordinates, &bec_system_ld, &bec_system_lambda, &bec_system_lambda_affine, &bec_system_affine)
AMONG(ld, &bec_system_ld, &bec_system_ld_lazy, &bec_system_ld_ab_cd, &bec_system_ld_ab_ac,
      &bec_system_ld_fong)
AMONG(kim_kim, &bec_system_kim_kim, &bec_system_kim_kim_lazy, &bec_system_kim_kim_ab_ac,
      &bec_system_kim_kim_ab_cd)
AMONG(mu4, &bec_system_mu4, &bec_system_mu4_first_law)

static bool on_a_one(const bec_call *call) {
    return bec_kim_kim_applies(call->curve);
}

/* clang-format off */
#define ACTION(name) .function = BEC_FUNCTION(action, name)
#define OPERATION(name, kinds, result) .op = (name), .on_curve = true, .args = (kinds), .results = (result)

#define RAW(kind, name, kinds, result, refusal, where) \
    {OPERATION(#kind "." #name, kinds, result), .admit = (refusal), .applies = (where), .handler = in_##kind, \
     ACTION(raw_##name)}
#define EACH_RAW(kind, where) \
    RAW(kind, to_affine, #kind, "point", admit_##kind##_first, where), \
    RAW(kind, neg, #kind, #kind, admit_##kind##_first, where), \
    RAW(kind, double, #kind, #kind, admit_##kind##_first, where), \
    RAW(kind, add, #kind " " #kind, #kind, admit_##kind##_both, where), \
    RAW(kind, add_mixed, #kind " point", #kind, admit_##kind##_first, where), \
    RAW(kind, add_sub, "point " #kind, #kind " " #kind, admit_##kind##_second, where), \
    RAW(kind, frobenius, #kind, #kind, admit_##kind##_first, bec_on_koblitz), \
    RAW(kind, mu_tau_bar, #kind, #kind, admit_##kind##_first, bec_on_koblitz)

#define FORMULA(kind, name) {.op = #kind "." #name, .variant = "formula", ACTION(raw_##name)}
#define FORMULAS(kind, name, list, act) \
    {.op = #kind "." #name, .variant = "formula", .parameters = (list), .handler = among_##kind, \
     ACTION(act)}

#define COORDINATES(name, list, act) \
    {.op = (name), .variant = "coordinates", .parameters = (list), .handler = among_coordinates, \
     ACTION(act)}
#define KIM_KIM(name, list, act) \
    {.op = (name), .variant = "kim_kim", .parameters = (list), .applies = on_a_one, \
     .handler = among_kim_kim, ACTION(act)}
#define MU4(name, list, act) \
    {.op = (name), .variant = "mu4", .parameters = (list), .applies = bec_on_koblitz, .handler = among_mu4, \
     ACTION(act)}

#define ANY "system=ld|lambda|lambda_affine|affine"
#define KIM_KIM_FORMS "system=kim_kim|kim_kim_lazy|kim_kim_ab_ac|kim_kim_ab_cd"
#define START ",start=affine|projective"
#define THROUGH_EACH(name) \
    COORDINATES("point." #name, ANY, point_##name), \
    KIM_KIM("point." #name, "system=kim_kim", point_##name), \
    MU4("point." #name, "system=mu4", point_##name)

BEC_ROWS(coordinates) = {
    EACH_RAW(ld, NULL),
    FORMULA(ld, to_affine), FORMULA(ld, neg), FORMULA(ld, add), FORMULA(ld, add_sub), FORMULA(ld, frobenius),
    FORMULAS(ld, double, "system=ld|ld_lazy|ld_ab_cd", raw_double),
    FORMULAS(ld, add_mixed, "system=ld|ld_lazy|ld_ab_cd|ld_ab_ac|ld_fong", raw_add_mixed),
    FORMULAS(ld, mu_tau_bar, "system=ld,sign=1|-1", raw_mu_tau_bar_signed),
    KIM_KIM("ld.neg", "system=kim_kim", raw_neg),
    KIM_KIM("ld.double", KIM_KIM_FORMS, raw_double),
    KIM_KIM("ld.add", "system=kim_kim", raw_add),
    KIM_KIM("ld.add_mixed", KIM_KIM_FORMS, raw_add_mixed),
    KIM_KIM("ld.frobenius", "system=kim_kim", raw_frobenius),

    {OPERATION("ld.normalise", "lds", "points"), .admit = admit_list, .handler = in_ld, ACTION(normalise)},
    COORDINATES("ld.normalise", "system=ld|lambda", normalise),
    KIM_KIM("ld.normalise", "system=kim_kim", normalise),
    MU4("ld.normalise", "system=mu4", normalise),

    EACH_RAW(lambda, NULL),
    RAW(lambda, from_affine, "point", "lambda", NULL, NULL),
    FORMULA(lambda, from_affine), FORMULA(lambda, to_affine), FORMULA(lambda, neg), FORMULA(lambda, double),
    FORMULA(lambda, add), FORMULA(lambda, add_mixed), FORMULA(lambda, add_sub), FORMULA(lambda, frobenius),
    FORMULA(lambda, mu_tau_bar),

    RAW(lambda_affine, double, "lambda_affine", "lambda", admit_lambda_affine_first, NULL),
    RAW(lambda_affine, add, "lambda_affine lambda_affine", "lambda", admit_lambda_affine_both, NULL),
    FORMULA(lambda_affine, double), FORMULA(lambda_affine, add),

    EACH_RAW(mu4, bec_on_koblitz),
    RAW(mu4, from_affine, "point", "mu4", NULL, bec_on_koblitz),
    FORMULA(mu4, from_affine), FORMULA(mu4, to_affine), FORMULA(mu4, neg), FORMULA(mu4, double),
    FORMULA(mu4, add_mixed), FORMULA(mu4, add_sub), FORMULA(mu4, frobenius), FORMULA(mu4, mu_tau_bar),
    FORMULAS(mu4, add, "system=mu4|mu4_first_law", raw_add),

    {OPERATION("xz.double", "xz", "xz"), .admit = admit_abscissa, .handler = ladder_double},
    {OPERATION("xz.step", "ld ld", "xz xz"), .admit = admit_ld_both, .handler = ladder_step},
    {OPERATION("xz.recover", "ld ld", "point"), .admit = admit_ld_both, .handler = ladder_recover},
    {.op = "xz.double", .variant = "formula"},
    {.op = "xz.step", .variant = "formula", .parameters = "form=plain|lazy|ab_ac|ab_cd",
     .handler = ladder_step_by_form},
    {.op = "xz.recover", .variant = "formula"},

    THROUGH_EACH(neg), THROUGH_EACH(double), THROUGH_EACH(add), THROUGH_EACH(frobenius),

    {OPERATION("point.add_sub", "point point", "point point"), .handler = in_ld, ACTION(point_add_sub)},
    COORDINATES("point.add_sub", ANY, point_add_sub),
    MU4("point.add_sub", "system=mu4", point_add_sub),

    {OPERATION("point.mu_tau_bar_chain", "point", "points"), .applies = bec_on_koblitz, .handler = in_ld,
     ACTION(point_chain)},
    COORDINATES("point.mu_tau_bar_chain", ANY START, point_chain_by_start),
    MU4("point.mu_tau_bar_chain", "system=mu4" START, point_chain_by_start),
    {0},
};
/* clang-format on */
