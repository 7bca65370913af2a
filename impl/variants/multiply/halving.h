/* Halving within the prime-order subgroup, and membership of that subgroup by traces. */
#ifndef BEC_VARIANTS_MULTIPLY_HALVING_H
#define BEC_VARIANTS_MULTIPLY_HALVING_H

#include "coordinates/system.h"

/* A point of the subgroup. Halving leaves it as {x, lambda}; otherwise it is a normalised point of the system
 * in use, which is any but mu4. */
typedef struct bec_halvable {
    bec_coords point;
    bool halved;
} bec_halvable;

/* Q = Q/2 */
void bec_halving_halve_vartime(const bec_curve *C, const bec_system *S, bec_halvable *Q);

/* R = Q as an operand of the system's additions. Unless those are in lambda coordinates, this costs 1M. */
void bec_halving_normalised_vartime(const bec_curve *C, const bec_system *S, bec_coords *R,
                                    const bec_halvable *Q);

/* 2R = P, with both in the subgroup. */
void bec_halve_vartime(const bec_curve *C, bec_affine *R, const bec_affine *P);

/* 1 if the point of the curve is in the subgroup, else 0. */
uint64_t bec_member_by_traces_vartime(const bec_curve *C, const bec_affine *P);

#endif
