/* The public functions on bytes as a program would get them, of any length and unchecked. */
#include <string.h>

#include "public.h"

static void put_text(bec_value *out, const char *text) {
    out->octets.count = strlen(text);
    memcpy(out->octets.item, text, out->octets.count);
}

static bec_status lookup(const bec_call *call) {
    const bec_value *given = call->in[0];
    const bec_backend backend = call->field->backend;
    char name[BEC_MAX_OCTETS + 1] = {0};
    memcpy(name, given->octets.item, given->octets.count);
    const bec_curve *C = call->curve; /* a failure must overwrite it */
    if (bec_curve_by_name(&C, given->octets.count > 0 ? name : NULL, backend) == BEC_OK && C != call->curve)
        C = NULL; /* which other curves there are depends on the build */
    put_text(call->out[0], bec_curve_name(C));
    call->out[1]->count = (unsigned)bec_field_size(C);
    call->out[2]->count = (unsigned)bec_scalar_size(C);
    const char *label = C == NULL ? "" : bec_backend_label(backend);
    return strcmp(bec_curve_backend_name(C), label) == 0 ? BEC_OK : BEC_ERR_ARGUMENT;
}

typedef struct {
    const bec_value *bytes;
    size_t used;
} cycle;

static int repeat(void *context, uint8_t *out, size_t length) {
    cycle *source = context;
    for (size_t i = 0; i < length; i++)
        out[i] = source->bytes->octets.item[source->used++ % source->bytes->octets.count];
    return 0;
}

static bec_status generate(const bec_call *call) {
    const size_t size = call->curve->order_bytes;
    cycle source = {call->in[0], 0};
    const bec_random random = {source.bytes->octets.count > 0 ? repeat : NULL, &source};
    uint8_t d[BEC_MAX_SCALAR_SIZE];
    bec_point Q;
    const bec_status status = bec_generate_key(call->curve, d, size, &Q, &random);
    bec_mw_decode(call->out[1]->integer.w, BEC_INT_WORDS, d, size);
    return bec_public_result(status, call, &Q);
}

/* A failure zeroes its output, which the next function refuses, so only the last status is looked at. Each
 * output starts as a valid value, which would go through if it were not zeroed. */
static void carry_on(bec_status status) {
    (void)status;
}

static bec_status points(const bec_call *call) {
    const bec_curve *C = call->curve;
    bec_point P;
    bec_point_write(BEC_OK, C, &P, &C->G);
    bec_point Q = P, product = P, opposite = P, sum = P;
    carry_on(bec_point_decode(C, &P, BEC_PUBLIC_BYTES(call, 1)));
    carry_on(bec_point_decode(C, &Q, BEC_PUBLIC_BYTES(call, 2)));
    carry_on(bec_point_mul(C, &product, BEC_PUBLIC_BYTES(call, 0), &P));
    carry_on(bec_point_negate(C, &opposite, &Q));
    carry_on(bec_point_add(C, &sum, &product, &opposite));
    bec_value *out = call->out[0];
    out->octets.count = BEC_MAX_POINT_SIZE;
    return bec_point_encode(C, out->octets.item, &out->octets.count, &sum, BEC_FORM_HYBRID);
}

static bec_status elements(const bec_call *call) {
    const bec_curve *C = call->curve;
    uint8_t one[BEC_MAX_FIELD_SIZE];
    bec_element a;
    bec_fe_encode(call->field, one, &bec_fe_one);
    carry_on(bec_element_decode(C, &a, one, bec_field_size(C)));
    bec_element b = a, quotient = a;
    carry_on(bec_element_decode(C, &a, BEC_PUBLIC_BYTES(call, 0)));
    carry_on(bec_element_decode(C, &b, BEC_PUBLIC_BYTES(call, 1)));
    carry_on(bec_element_div(C, &quotient, &a, &b));
    bec_value *out = call->out[0];
    out->octets.count = bec_field_size(C);
    return bec_element_encode(C, out->octets.item, out->octets.count, &quotient);
}

static bec_status agree(const bec_call *call) {
    const bec_curve *C = call->curve;
    bec_point Q;
    bec_point_write(BEC_OK, C, &Q, &C->G);
    carry_on(bec_point_decode(C, &Q, BEC_PUBLIC_BYTES(call, 1)));
    bec_value *out = call->out[0];
    const bec_status status = bec_ecdh(C, out->octets.item, bec_field_size(C), BEC_PUBLIC_BYTES(call, 0), &Q);
    out->octets.count = bec_field_size(C); /* only now, since `out` may be the key */
    return status;
}

#define ROW(name, kinds, result, function) \
    {.op = (name),                         \
     .on_curve = true,                     \
     .args = (kinds),                      \
     .results = (result),                  \
     .applies = bec_full_size,             \
     .handler = (function)}

BEC_ROWS(public_bytes) = {
    ROW("bytes.curve", "octets", "octets count count", lookup),
    ROW("bytes.keygen", "octets", "point residue", generate),
    ROW("bytes.points", "octets octets octets", "octets", points),
    ROW("bytes.elements", "octets octets", "octets", elements),
    ROW("bytes.ecdh", "octets octets", "octets", agree),
    {0},
};
