#include "boundary.h"

bec_status bec_curve_by_name(const bec_curve **curve, const char *name, bec_backend backend) {
    if (curve == NULL)
        return BEC_ERR_ARGUMENT;
    *curve = name == NULL ? NULL : bec_curve_named(name, backend);
    return name == NULL ? BEC_ERR_ARGUMENT : bec_require(BEC_OK, *curve != NULL, BEC_ERR_UNSUPPORTED);
}

const char *bec_curve_name(const bec_curve *curve) {
    return curve == NULL ? "" : curve->name;
}

const char *bec_curve_backend_name(const bec_curve *curve) {
    return curve == NULL ? "" : bec_backend_label(curve->field->backend);
}

size_t bec_field_size(const bec_curve *curve) {
    return curve == NULL ? 0 : curve->field->bytes;
}

size_t bec_scalar_size(const bec_curve *curve) {
    return curve == NULL ? 0 : curve->order_bytes;
}
