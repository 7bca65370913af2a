/* Precomputation and scalar multiplication on Koblitz curves. */
#include <stdlib.h>

#include "tau/multiply.h"
#include "tau_parameters.h"

/* A coordinate system's place in its list, and the forms in the order of bec_table_form. */
#define COORDINATES "coordinates=ld|lambda|mu4"
enum { LD, LAMBDA, MU4 };
#define FORMS "table=affine|projective"

static bec_precomputation precomputation(int w, int scheme, int coordinates, int form, bool pm) {
    static const bec_system *const systems[] = {&bec_system_ld_lazy, &bec_system_lambda, &bec_system_mu4};
    return (bec_precomputation){bec_scheme_parameter(scheme, w), systems[coordinates], (bec_table_form)form,
                                pm};
}

static bool exists(const bec_call *call, bec_precomputation how) {
    return bec_on_papers_koblitz(call) && how.scheme != NULL &&
           (how.form != BEC_TABLE_DIRECT || (how.system->kind == BEC_LD && how.pm));
}

static bec_status list_table(const bec_call *call, bec_precomputation how) {
    bec_coords Q[BEC_TAU_MAX_ENTRIES];
    bec_precompute_vartime(call->curve, Q, &call->in[0]->point, &how);
    call->out[0]->points.count = BEC_TAU_ENTRIES(how.scheme->w);
    if (how.form == BEC_TABLE_PROJECTIVE) /* the reply is affine, and one inversion will do */
        bec_system_normalise_all_vartime(call->curve, how.system, Q, call->out[0]->points.count);
    for (size_t i = 0; i < call->out[0]->points.count; i++)
        bec_system_to_point_vartime(call->curve, how.system, &call->out[0]->points.item[i], &Q[i]);
    return BEC_OK;
}

static bec_precomputation of_table(const bec_call *call) {
    const int *p = call->parameter;
    return precomputation(p[0], p[1], p[2], p[3], p[4] != 0);
}

static bool table_exists(const bec_call *call) {
    return exists(call, of_table(call));
}

static bec_status table(const bec_call *call) {
    return list_table(call, of_table(call));
}

static bec_status table_by_default(const bec_call *call) {
    return list_table(call, precomputation(BEC_TAU_DEFAULT_WIDTH, BEC_HMV, LD, BEC_TABLE_AFFINE, true));
}

static bec_status admit_evaluate(const bec_call *call) {
    const bec_value *u = call->in[0];
    if (u->digits.count > call->field->m + BEC_TAU_DEFAULT_WIDTH)
        return BEC_ERR_RANGE;
    for (size_t i = 0; i < u->digits.count; i++) {
        const int size = abs(u->digits.item[i]);
        if (size != 0 && (size % 2 == 0 || size >= 1 << (BEC_TAU_DEFAULT_WIDTH - 1)))
            return BEC_ERR_RANGE;
    }
    return bec_affine_check_subgroup(call->curve, &call->in[1]->point);
}

static bec_status evaluate_with(const bec_call *call, int s, int coordinates, int form) {
    const bec_precomputation how = precomputation(BEC_TAU_DEFAULT_WIDTH, BEC_HMV, coordinates, form, true);
    bec_koblitz_evaluate_vartime(call->curve, &call->out[0]->point, call->in[0]->digits.item,
                                 call->in[0]->digits.count, &call->in[1]->point, &how, (unsigned)s);
    return BEC_OK;
}

static bec_status evaluate(const bec_call *call) {
    return evaluate_with(call, call->parameter[0], call->parameter[1], call->parameter[2]);
}

static bec_status evaluate_by_default(const bec_call *call) {
    return evaluate_with(call, 1, LD, BEC_TABLE_AFFINE);
}

static bec_precomputation of_wtnaf(const bec_call *call) {
    const int *p = call->parameter;
    return precomputation(p[0], p[2], p[3], p[4], true);
}

static bool wtnaf_exists(const bec_call *call) {
    return exists(call, of_wtnaf(call));
}

static bec_status wtnaf(const bec_call *call) {
    const bec_precomputation how = of_wtnaf(call);
    bec_koblitz_wtnaf_vartime(call->curve, &call->out[0]->point, &call->in[0]->scalar, &call->in[1]->point,
                              &how, (unsigned)call->parameter[1]);
    return BEC_OK;
}

static bec_precomputation of_regular(const bec_call *call) {
    const int *p = call->parameter;
    return precomputation(p[0], p[1] == 0 ? BEC_YU_XU : BEC_TROST_XU, p[2], p[3], true);
}

static bool regular_exists(const bec_call *call) {
    return exists(call, of_regular(call));
}

static bec_status regular(const bec_call *call) {
    const bec_precomputation how = of_regular(call);
    bec_koblitz_regular_vartime(call->curve, &call->out[0]->point, &call->in[0]->scalar, &call->in[1]->point,
                                &how);
    return BEC_OK;
}

static bec_status fixed(const bec_call *call) {
    bec_koblitz_fixed_vartime(call->curve, &call->out[0]->point, &call->in[0]->scalar,
                              (unsigned)call->parameter[0], (unsigned)call->parameter[1]);
    return BEC_OK;
}

static bec_status multiply_2(const bec_call *call) {
    const int *p = call->parameter;
    bec_koblitz_double_vartime(call->curve, &call->out[0]->point, &call->in[0]->scalar, &call->in[1]->scalar,
                               &call->in[2]->point, (unsigned)p[0], (unsigned)p[1], (unsigned)p[2]);
    return BEC_OK;
}

BEC_ROWS(tau_mul) = {
    {.op = "tau.table",
     .on_curve = true,
     .args = "point",
     .results = "points",
     .applies = bec_on_papers_koblitz,
     .handler = table_by_default},
    {.op = "tau.table",
     .variant = "scheme",
     .applies = table_exists,
     .handler = table,
     .parameters = "w=" BEC_WIDTHS ",scheme=" BEC_SCHEMES "," COORDINATES "," FORMS "|direct,pm=1|0"},
    {.op = "tau.evaluate",
     .on_curve = true,
     .args = "digits point",
     .results = "point",
     .applies = bec_on_papers_koblitz,
     .admit = admit_evaluate,
     .handler = evaluate_by_default},
    {.op = "tau.evaluate",
     .variant = "horner",
     .parameters = "s=1|2|3|4," COORDINATES "," FORMS,
     .handler = evaluate},
    {.op = "point.mul",
     .variant = "wtnaf",
     .applies = wtnaf_exists,
     .handler = wtnaf,
     .parameters = "w=" BEC_WIDTHS ",s=1|2|3|4,scheme=" BEC_SCHEMES "," COORDINATES "," FORMS "|direct"},
    {.op = "point.mul",
     .variant = "tau_regular",
     .applies = regular_exists,
     .handler = regular,
     .parameters = "w=6|4|5|7|8,scheme=yu-xu|trost-xu," COORDINATES "," FORMS},
    {.op = "point.mulgen",
     .variant = "wtnaf",
     .parameters = "w=8|6,s=4|2|1",
     .applies = bec_on_papers_koblitz,
     .handler = fixed},
    {.op = "point.mul2",
     .variant = "wtnaf",
     .parameters = "wg=8|6,w=5|4,s=2|1|4",
     .applies = bec_on_papers_koblitz,
     .handler = multiply_2},
    {0},
};
