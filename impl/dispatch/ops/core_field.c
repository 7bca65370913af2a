/* The core field operations. */
#include "dispatch.h"

static bec_status unary(const bec_call *call) {
    ((bec_fe_unary *)call->function)(call->field, &call->out[0]->fe, &call->in[0]->fe);
    return BEC_OK;
}

static bec_status binary(const bec_call *call) {
    ((bec_fe_binary *)call->function)(call->field, &call->out[0]->fe, &call->in[0]->fe, &call->in[1]->fe);
    return BEC_OK;
}

static bec_status test(const bec_call *call) {
    call->out[0]->fe = (bec_fe){{((bec_fe_test *)call->function)(call->field, &call->in[0]->fe)}};
    return BEC_OK;
}

static bec_status power(const bec_call *call) {
    ((bec_fe_power *)call->function)(call->field, &call->out[0]->fe, &call->in[0]->fe, call->in[1]->count);
    return BEC_OK;
}

static bec_status reduction(const bec_call *call) {
    ((bec_fe_reduction *)call->function)(call->field, &call->out[0]->fe, &call->in[0]->wide);
    return BEC_OK;
}

static bec_status admit_inv(const bec_call *call) {
    return bec_fe_is_zero(call->field, &call->in[0]->fe) ? BEC_ERR_DIVISION_BY_ZERO : BEC_OK;
}

static bec_status admit_div(const bec_call *call) {
    return bec_fe_is_zero(call->field, &call->in[1]->fe) ? BEC_ERR_DIVISION_BY_ZERO : BEC_OK;
}

static bec_status admit_solve(const bec_call *call) {
    return bec_fe_trace(call->field, &call->in[0]->fe) ? BEC_ERR_NO_ROOT : BEC_OK;
}

#define ROW(name, kinds, refusals, shape) \
    {.op = "field." #name,                \
     .args = (kinds),                     \
     .results = "element",                \
     .admit = (refusals),                 \
     .handler = (shape),                  \
     .function = BEC_FUNCTION(bec_fe_##shape, bec_fe_##name)}

BEC_ROWS(core_field) = {
    ROW(add, "element element", NULL, binary),
    ROW(mul, "element element", NULL, binary),
    ROW(div, "element element", admit_div, binary),
    ROW(sqr, "element", NULL, unary),
    ROW(sqrt, "element", NULL, unary),
    ROW(inv, "element", admit_inv, unary),
    ROW(trace, "element", NULL, test),
    ROW(halftrace, "element", NULL, unary),
    ROW(multisqr, "element count", NULL, power),
    ROW(solve, "element", admit_solve, unary),
    ROW(reduce, "wide", NULL, reduction),
    {0},
};
