/* libbec: arithmetic on binary elliptic curves. */
#ifndef BEC_H
#define BEC_H

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define BEC_API __attribute__((visibility("default")))
#else
#define BEC_API
#endif

typedef enum bec_status {
    BEC_OK = 0,
    BEC_ERR_UNSUPPORTED,
    BEC_ERR_RANGE,
    BEC_ERR_ENCODING,
    BEC_ERR_NOT_ON_CURVE,
    BEC_ERR_NOT_IN_SUBGROUP,
    BEC_ERR_INFINITY,
    BEC_ERR_DIVISION_BY_ZERO,
    BEC_ERR_NO_ROOT
} bec_status;

/* A short, static description. */
BEC_API const char *bec_status_message(bec_status status);

typedef enum bec_backend {
    BEC_BACKEND_AUTO = 0, /* the fastest that this processor runs */
    BEC_BACKEND_PORTABLE,
    BEC_BACKEND_PCLMUL,
    BEC_BACKEND_VPCLMUL
} bec_backend;

/* A curve together with the backend that computes on it. Immutable, and valid for the life of the process. */
typedef struct bec_curve bec_curve;

#ifdef __cplusplus
}
#endif

#endif
