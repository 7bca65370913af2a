#include "bec.h"

const char *bec_status_message(bec_status status) {
    switch (status) {
    case BEC_OK:
        return "success";
    case BEC_ERR_UNSUPPORTED:
        return "not supported on this curve or backend";
    case BEC_ERR_RANGE:
        return "a value is out of range";
    case BEC_ERR_ENCODING:
        return "the encoding is malformed";
    case BEC_ERR_NOT_ON_CURVE:
        return "the point is not on the curve";
    case BEC_ERR_NOT_IN_SUBGROUP:
        return "the point is outside the prime-order subgroup";
    case BEC_ERR_INFINITY:
        return "the point is at infinity";
    case BEC_ERR_DIVISION_BY_ZERO:
        return "zero has no inverse";
    case BEC_ERR_NO_ROOT:
        return "the trace is 1, so there is no root";
    case BEC_ERR_ARGUMENT:
        return "an argument is null, or was not made for this curve";
    case BEC_ERR_LENGTH:
        return "a length is wrong for this curve";
    case BEC_ERR_RANDOM:
        return "the source of random bytes failed";
    case BEC_ERR_SIGNATURE:
        return "the signature does not verify";
    }
    return "unknown status";
}
