/* The halving step: Fong et al. (2003), Algorithm 4.3. Each function is a straight-line program.
 *
 * Q = (u, v) is a double, and is given as {u, v} or as {u, lambda_Q} with lambda_Q = u + v/u. Its two halves
 * differ by the point T of order 2. P = {x, lambda_P} becomes the half with Tr(x) = 1 if Tr(a) = 1, and
 * otherwise that with lambda_P = H(u + a) + Tr(t). P may alias Q. */
#ifndef BEC_VARIANTS_MULTIPLY_HALVING_STEP_H
#define BEC_VARIANTS_MULTIPLY_HALVING_STEP_H

#include "field.h"

void bec_halving_step_from_affine(const bec_field *F, bec_fe P[2], const bec_fe *a, const bec_fe Q[2]);
void bec_halving_step_from_lambda(const bec_field *F, bec_fe P[2], const bec_fe *a, const bec_fe Q[2]);

/* R = P + T, both as {x, lambda}, where 2P has the abscissa u. */
void bec_halving_other_half(const bec_field *F, bec_fe R[2], const bec_fe *u, const bec_fe P[2]);

#endif
