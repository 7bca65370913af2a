/* The public field functions, as the variant `public` of each operation. */
#include "dispatch.h"

typedef bec_status unary_function(const bec_curve *, bec_element *, const bec_element *);
typedef bec_status binary_function(const bec_curve *, bec_element *, const bec_element *,
                                   const bec_element *);

static bec_status run(const bec_call *call, size_t count) {
    const bec_curve *C = &(const bec_curve){.field = call->field}; /* they read no more of their curve */
    uint8_t bytes[BEC_MAX_FIELD_SIZE];
    bec_element x[2];
    bec_status status = BEC_OK;
    for (size_t i = 0; status == BEC_OK && i < count; i++) {
        bec_fe_encode(call->field, bytes, &call->in[i]->fe);
        status = bec_element_decode(C, &x[i], bytes, bec_field_size(C));
    }
    if (status == BEC_OK && count == 1)
        status = ((unary_function *)call->function)(C, &x[0], &x[0]);
    else if (status == BEC_OK)
        status = ((binary_function *)call->function)(C, &x[0], &x[0], &x[1]);
    if (status == BEC_OK)
        status = bec_element_encode(C, bytes, bec_field_size(C), &x[0]);
    if (status == BEC_OK)
        bec_fe_decode(call->field, &call->out[0]->fe, bytes);
    return status;
}

static bec_status unary(const bec_call *call) {
    return run(call, 1);
}

static bec_status binary(const bec_call *call) {
    return run(call, 2);
}

#define ROW(name, shape)    \
    {.op = "field." #name,  \
     .variant = "public",   \
     .admits_itself = true, \
     .handler = (shape),    \
     .function = BEC_FUNCTION(shape##_function, bec_element_##name)}

BEC_ROWS(public_field) = {
    ROW(add, binary), ROW(mul, binary),  ROW(div, binary),      ROW(sqr, unary),   ROW(sqrt, unary),
    ROW(inv, unary),  ROW(trace, unary), ROW(halftrace, unary), ROW(solve, unary), {0},
};
