/* Arithmetic modulo the order n of a curve's generator, in constant time. Outputs may alias inputs. */
#ifndef BEC_SCALAR_H
#define BEC_SCALAR_H

#include "bec.h"
#include "compiler.h"
#include "fields.h"

/* A natural number below 2^(8 bytes) of its field, in the field's N words. It is a residue if it is below n.
 */
typedef struct bec_scalar {
    uint64_t w[BEC_MAX_WORDS];
} bec_scalar;

/* For Montgomery's multiplication with B = 2^(64N). */
typedef struct bec_montgomery {
    bec_scalar minus_inverse; /* -1/n modulo B */
    bec_scalar B, B_squared;  /* modulo n */
    bec_scalar inverse_scale; /* 4^batches B modulo n, for the batches of division steps in an inversion */
} bec_montgomery;

/* The bit 1 <= a < n. */
uint64_t bec_scalar_in_range(const bec_curve *C, const bec_scalar *a);

/* c = a mod n. */
void bec_scalar_reduce(const bec_curve *C, bec_scalar *c, const bec_scalar *a);

/* On residues, but that the first factor may be any scalar. The inverse of 0 is 0. */
void bec_scalar_add(const bec_curve *C, bec_scalar *c, const bec_scalar *a, const bec_scalar *b);
void bec_scalar_mul(const bec_curve *C, bec_scalar *c, const bec_scalar *a, const bec_scalar *b);
void bec_scalar_inv(const bec_curve *C, bec_scalar *c, const bec_scalar *a);

/* Division steps of Bernstein and Yang (2019), on the low words of f (odd) and g, with eta = -delta - 1/2.
 * Returns the new eta, and the matrix t with 2^BEC_DIVSTEPS (f', g') = (t[0] f + t[1] g, t[2] f + t[3] g).
 * The magnitudes in each of its rows sum to at most 2^BEC_DIVSTEPS. */
#define BEC_DIVSTEPS 62
int64_t bec_divsteps(int64_t t[4], int64_t eta, uint64_t f, uint64_t g);

/* From delta = 1/2 and 0 <= g <= f <= 2^bits, so many steps reach g = 0. Bernstein and Harrison (2023)
 * proved the bound in HOL Light. */
#define BEC_INVERSE_STEPS(bits) ((9437 * (bits) + 1 + 4095) / 4096)

#endif
