/* The curves y^2 + xy = x^3 + ax^2 + b, and their affine points.
 *
 * A point is on the curve, on entry and on return. Outputs come first and may alias inputs. The time taken is
 * independent of points and scalars, but for what a returned status tells. */
#ifndef BEC_CURVE_H
#define BEC_CURVE_H

#include "field.h"
#include "scalar.h"
#include "tau.h"

/* The point (x, y), or infinity, which has x = y = 0. */
typedef struct bec_affine {
    union {
        struct {
            bec_fe x, y;
        };
        bec_fe xy[2];
    };
    uint64_t infinity; /* a bit */
} bec_affine;

#define BEC_MAX_OID 32

/* Constant data. taucheck/impl/constants.py computes the numbers. */
struct bec_curve {
    const char *name, *oid;
    uint8_t oid_octets[BEC_MAX_OID], oid_length; /* as in DER; none if it has no OID, or a longer one */
    size_t index;                                /* for bec_curve_at */
    const bec_field *field;
    bec_fe a, b, root_b, fourth_root_b;
    bec_affine G;
    bec_scalar n, h; /* the curve has hn points */
    unsigned order_bits, order_bytes;
    unsigned cofactor; /* h, or 0 if that takes over 32 bits */
    int mu;            /* 1 or -1 on a Koblitz curve, else 0 */
    bec_montgomery montgomery;
    bec_tau_constants tau;
    void *base_table; /* built on first use */
    bec_once *base_table_built;
};

/* The curves that are compiled in, by index or by name (in any case, without regard to '-', '_' and spaces,
 * and its aliases and OID too). NULL if there is none, or if the backend cannot run. */
const bec_curve *bec_curve_at(size_t index, bec_backend backend);
const bec_curve *bec_curve_named(const char *name, bec_backend backend);

extern const bec_affine bec_affine_infinity;

/* Tests return a bit. This one takes any reduced x and y. */
uint64_t bec_affine_on_curve(const bec_curve *C, const bec_affine *P);
uint64_t bec_affine_in_subgroup(const bec_curve *C, const bec_affine *P);

/* BEC_OK, or BEC_ERR_NOT_IN_SUBGROUP. */
bec_status bec_affine_check_subgroup(const bec_curve *C, const bec_affine *P);

/* BEC_OK if Q is finite and in the prime-order subgroup. */
bec_status bec_affine_validate(const bec_curve *C, const bec_affine *Q);

/* R = P if the bit is set, else Q. */
void bec_affine_select(const bec_curve *C, bec_affine *R, uint64_t bit, const bec_affine *P,
                       const bec_affine *Q);

/* The group law, on the whole curve. */
void bec_affine_neg(const bec_curve *C, bec_affine *R, const bec_affine *P);
void bec_affine_add(const bec_curve *C, bec_affine *R, const bec_affine *P, const bec_affine *Q);
void bec_affine_double(const bec_curve *C, bec_affine *R, const bec_affine *P);

/* R = (x^2, y^2), on a Koblitz curve. */
void bec_affine_frobenius(const bec_curve *C, bec_affine *R, const bec_affine *P);

/* These need P and Q in the prime-order subgroup, and do not check it. */
void bec_affine_halve(const bec_curve *C, bec_affine *R, const bec_affine *P); /* 2R = P, R in the subgroup */
void bec_affine_mul(const bec_curve *C, bec_affine *R, const bec_scalar *k, const bec_affine *P);
void bec_affine_mulgen(const bec_curve *C, bec_affine *R, const bec_scalar *k);
void bec_affine_mul2(const bec_curve *C, bec_affine *R, const bec_scalar *k, const bec_scalar *l,
                     const bec_affine *Q); /* kG + lQ */

#define BEC_MAX_POINT_BYTES (1 + 2 * BEC_MAX_BYTES)

/* SEC 1 and X9.62 octets. Encoding returns the length, which tells whether P is infinity. Decoding treats the
 * first octet as public, does not check the subgroup, and gives infinity when it fails. */
size_t bec_affine_encode(const bec_curve *C, uint8_t *octets, const bec_affine *P, bec_form form);
bec_status bec_affine_decode(const bec_curve *C, bec_affine *P, const uint8_t *octets, size_t length);

#endif
