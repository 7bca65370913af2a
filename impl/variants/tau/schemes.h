/* Precomputation schemes as data: how to get Q_u = alpha_u P for u = 3, 5, ..., 2^(w-1) - 1 from Q_1 = P. */
#ifndef BEC_TAU_SCHEMES_H
#define BEC_TAU_SCHEMES_H

#include "compiler.h"

#define BEC_TAU_MAX_WIDTH 8

/* A table has an entry for each odd u, at index u / 2. */
#define BEC_TAU_ENTRIES(w) ((size_t)1 << ((w) - 2))
#define BEC_TAU_MAX_ENTRIES BEC_TAU_ENTRIES(BEC_TAU_MAX_WIDTH)

/* (mu tau)^power Q_u, where Q_-u = -Q_u. */
#define BEC_MAX_TERM_POWER 4
typedef struct bec_term {
    int16_t u;
    uint16_t power;
} bec_term;

/* Q_u = A + B; if B.u is 0, Q_u = (1 - mu tau) A, which is mu taubar A, and A.power is 0.
 *
 * A row uses only earlier ones. A multiple of P stands first in a sum, and rows that differ only in signs are
 * adjacent. */
typedef struct bec_scheme_row {
    int16_t u;
    bec_term A, B;
} bec_scheme_row;

typedef struct bec_scheme {
    const char *name;
    unsigned w;
    const bec_scheme_row *rows; /* BEC_TAU_ENTRIES(w) - 1 of them */
} bec_scheme;

/* NULL if no scheme of that name has that width. */
const bec_scheme *bec_scheme_named(const char *name, unsigned w);

#endif
