/* Runs a scheme on a point P of a Koblitz curve, to get the table of Q_u = alpha_u P. */
#ifndef BEC_TAU_PRECOMPUTE_H
#define BEC_TAU_PRECOMPUTE_H

#include "coordinates/system.h"
#include "schemes.h"

typedef enum bec_table_form {
    BEC_TABLE_AFFINE,     /* computed projectively, then normalised with one inversion */
    BEC_TABLE_PROJECTIVE, /* only Q_1 is normalised */
    BEC_TABLE_DIRECT      /* by affine additions, with an inversion for each round; Lopez-Dahab only */
} bec_table_form;

typedef struct bec_precomputation {
    const bec_scheme *scheme;
    const bec_system *system; /* Lopez-Dahab, lambda-projective or mu4 */
    bec_table_form form;
    bool pm; /* whether two rows that differ only in signs share one P +- Q */
} bec_precomputation;

/* Writes Q_u at index u / 2, which makes BEC_TAU_ENTRIES(w) points. P is any point of the curve. */
void bec_precompute_vartime(const bec_curve *C, bec_coords *Q, const bec_affine *P,
                            const bec_precomputation *how);

#endif
