/* The formulas over the run-time kernels. Each takes the field first. */
#ifndef BEC_GENERIC_FORMULAS_H
#define BEC_GENERIC_FORMULAS_H

#include "field.h"

/* gcc takes a point's `xy` for its `x`, which has the same address and half the size. */
#if __GNUC__ >= 11 && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wstringop-overread"
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#endif

#define ELEMENT bec_fe
#define FORMULA(name, ...) BEC_MAYBE_UNUSED static BEC_STEP void name(const bec_field *F, __VA_ARGS__)
#define ADD(...) bec_fe_add(F, __VA_ARGS__)
#define MUL(...) bec_fe_mul(F, __VA_ARGS__)
#define SQR(...) bec_fe_sqr(F, __VA_ARGS__)
#define MUL_AB_CD(...) bec_fe_mul_ab_cd(F, __VA_ARGS__)
#include "template/instantiate_formulas.h"

#endif
