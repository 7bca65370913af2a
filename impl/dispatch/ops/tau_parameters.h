/* The parameters that the tables of the tau-adic methods share. */
#ifndef BEC_DISPATCH_TAU_PARAMETERS_H
#define BEC_DISPATCH_TAU_PARAMETERS_H

#include "dispatch.h"
#include "tau/schemes.h"

#define BEC_TAU_DEFAULT_WIDTH 5
#define BEC_WIDTHS "5|2|3|4|6|7|8"
#define BEC_SCHEMES "hmv|yu-xu|yu-xu-lambda|solinas|trost-xu"
enum { BEC_HMV, BEC_YU_XU, BEC_YU_XU_LAMBDA, BEC_SOLINAS, BEC_TROST_XU };

/* The scheme at this place of BEC_SCHEMES, or NULL if it lacks the width. */
static inline const bec_scheme *bec_scheme_parameter(int place, int w) {
    static const char *const names[] = {"hmv", "yu-xu", "yu-xu-lambda", "solinas", "trost-xu"};
    return bec_scheme_named(names[place], (unsigned)w);
}

#endif
