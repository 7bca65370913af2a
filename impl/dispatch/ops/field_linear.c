/* The variants of the linear maps: multi-squaring, square root, trace, half-trace and solving. */
#include "dispatch.h"

#include "field/multisqr.h"
#include "field/quadratic.h"
#include "field/words.h"
#ifdef BEC_X86_VARIANTS
#include "x86/field_x86.h"
#endif

typedef void sized(const bec_field *F, bec_fe *c, const bec_fe *a, unsigned size);

static bec_status with_size(const bec_call *call) {
    ((sized *)call->function)(call->field, &call->out[0]->fe, &call->in[0]->fe, (unsigned)call->parameter[0]);
    return BEC_OK;
}

static bec_status multisqr_tables(const bec_call *call) {
    bec_fe_multisqr_tables_vartime(call->field, &call->out[0]->fe, &call->in[0]->fe, call->in[1]->count,
                                   (unsigned)call->parameter[0]);
    return BEC_OK;
}

static bool trinomial(const bec_call *call) {
    return call->field->taps[1] == 0;
}

static bool gf163(const bec_call *call) {
    return bec_polynomial_is(call->field, 163, 7, 6, 3);
}

static bool gf233(const bec_call *call) {
    return bec_polynomial_is(call->field, 233, 74, 0, 0);
}

#define BLOCKS "block=8|6|4"
#define VARIANT(of, name, type, c) .op = "field." #of, .variant = (name), .function = BEC_FUNCTION(type, c)
#define SIZED(of, name, c, sizes) VARIANT(of, name, sized, c), .parameters = (sizes), .handler = with_size

BEC_ROWS(field_linear) = {
    {VARIANT(multisqr, "repeated", bec_fe_power, bec_fe_multisqr_repeated)},
    {.op = "field.multisqr", .variant = "tables", .parameters = BLOCKS, .handler = multisqr_tables},
    {VARIANT(multisqr, "matrix", bec_fe_power, bec_fe_multisqr)},
    {VARIANT(sqrt, "general", bec_fe_unary, bec_fe_sqrt)},
    {VARIANT(sqrt, "trinomial", bec_fe_unary, bec_fe_sqrt_trinomial), .applies = trinomial},
    {VARIANT(trace, "mask", bec_fe_test, bec_fe_trace)},
    {VARIANT(halftrace, "matrix", bec_fe_unary, bec_fe_halftrace)},
    {SIZED(halftrace, "table", bec_fe_halftrace_table_vartime, BLOCKS)},
    {VARIANT(solve, "basic", bec_fe_unary, bec_fe_solve_basic_vartime)},
    {VARIANT(solve, "reduced", bec_fe_unary, bec_fe_solve_reduced_vartime)},
    {SIZED(solve, "small-163", bec_fe_solve_small_vartime, "entries=37|30|21"), .applies = gf163},
    {SIZED(solve, "small-233", bec_fe_solve_small_vartime, "entries=43|39"), .applies = gf233},
#ifdef BEC_X86_VARIANTS
    {VARIANT(sqrt, "shuffle", bec_fe_unary, bec_fe_sqrt_shuffle), .applies = bec_with_clmul},
    {SIZED(halftrace, "shuffle", bec_fe_halftrace_shuffle_vartime, BLOCKS), .applies = bec_with_clmul},
#endif
    {0},
};
