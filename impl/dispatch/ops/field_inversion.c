/* Inversion and division: the further operations, and the variants of all. */
#include "dispatch.h"

#include "field/euclid.h"
#include "field/inversion.h"

#define IN(i) (&call->in[i]->fe)
#define OUT (&call->out[0]->fe)

enum { DEFAULT_BLOCK = 8 };

static bec_status inv_aia(const bec_call *call) {
    bec_fe_inv_aia_vartime(call->field, OUT, IN(0), (bec_correction)call->parameter[0]);
    return BEC_OK;
}

static bec_status div_aia(const bec_call *call) {
    bec_fe_div_aia_vartime(call->field, OUT, IN(0), IN(1), (bec_correction)call->parameter[0]);
    return BEC_OK;
}

static bec_status inv_tables(const bec_call *call) {
    bec_fe_inv_tables_vartime(call->field, OUT, IN(0), (unsigned)call->parameter[0]);
    return BEC_OK;
}

static bec_status admit_blinded(const bec_call *call) {
    const uint64_t zero = bec_fe_is_zero(call->field, IN(0)) | bec_fe_is_zero(call->field, IN(1));
    return zero ? BEC_ERR_DIVISION_BY_ZERO : BEC_OK;
}

static bec_status inv_blinded(const bec_call *call) {
    bec_fe_inv_blinded_vartime(call->field, OUT, IN(0), IN(1), DEFAULT_BLOCK);
    return BEC_OK;
}

static bec_status inv_blinded_with_block(const bec_call *call) {
    bec_fe_inv_blinded_vartime(call->field, OUT, IN(0), IN(1), (unsigned)call->parameter[0]);
    return BEC_OK;
}

static bec_status inv_batch(const bec_call *call) {
    const size_t count = call->out[0]->elements.count = call->in[0]->elements.count;
    bec_fe_inv_batch(call->field, call->out[0]->elements.item, call->in[0]->elements.item, count);
    return BEC_OK;
}

#define BLOCKS "block=8|6|4"
#define CORRECTIONS "correction=terms|words|multiply" /* in the order of bec_correction */
#define VARIANT(of, name, type, c) {.op = "field." #of, .variant = (name), .function = BEC_FUNCTION(type, c)}

BEC_ROWS(field_inversion) = {
    {.op = "field.inv_blinded",
     .args = "element element",
     .results = "element",
     .admit = admit_blinded,
     .handler = inv_blinded},
    {.op = "field.inv_batch", .args = "elements", .results = "elements", .handler = inv_batch},

    VARIANT(inv, "eea", bec_fe_unary, bec_fe_inv_eea_vartime),
    VARIANT(inv, "bea", bec_fe_unary, bec_fe_inv_bea_vartime),
    {.op = "field.inv", .variant = "aia", .parameters = CORRECTIONS, .handler = inv_aia},
    VARIANT(inv, "itoh-tsujii", bec_fe_unary, bec_fe_inv_table_free),
    VARIANT(inv, "itoh-tsujii-matrix", bec_fe_unary, bec_fe_inv),
    {.op = "field.inv", .variant = "itoh-tsujii-tables", .parameters = BLOCKS, .handler = inv_tables},
    {.op = "field.inv_blinded",
     .variant = "itoh-tsujii-tables",
     .parameters = BLOCKS,
     .handler = inv_blinded_with_block},
    {.op = "field.inv_batch", .variant = "montgomery"},
    VARIANT(div, "eea", bec_fe_binary, bec_fe_div_eea_vartime),
    VARIANT(div, "bea", bec_fe_binary, bec_fe_div_bea_vartime),
    {.op = "field.div", .variant = "aia", .parameters = CORRECTIONS, .handler = div_aia},
    {0},
};
