/* What field.h, scalar.h, curve.h and multiword.h ask and promise, as assertions. The linker sends every call
 * from another file through these (--wrap), so the functions themselves are the product's, untouched. The
 * inline functions of field.h assert for themselves. None of this runs in constant time. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "curve.h"
#include "multiword.h"

void bec_contract_broken(const char *function, const char *condition) {
    const char prefix[] = "__wrap_";
    if (strncmp(function, prefix, strlen(prefix)) == 0)
        function += strlen(prefix);
    (void)fprintf(stderr, "libbec: the contract of %s is broken: not so: %s\n", function, condition);
    abort();
}

static bool below(const uint64_t *a, size_t words, unsigned bits) {
    for (size_t i = bits / 64; i < words; i++) {
        if (a[i] >> (i == bits / 64 ? bits % 64 : 0) != 0)
            return false;
    }
    return true;
}

void bec_assert_reduced(const char *function, unsigned m, const bec_fe *const *elements) {
    for (; *elements != NULL; elements++) {
        if (!below((*elements)->w, BEC_WORDS(m), m))
            bec_contract_broken(function, "every element is reduced");
    }
}

static bool is_scalar(const bec_curve *C, const bec_scalar *k) {
    return below(k->w, C->field->words, 8 * C->field->bytes);
}

static bool is_residue(const bec_curve *C, const bec_scalar *a) {
    size_t i = C->field->words - 1;
    while (i > 0 && a->w[i] == C->n.w[i])
        i--;
    return a->w[i] < C->n.w[i];
}

static bool is_point(const bec_curve *C, const bec_affine *P) {
    const unsigned words = C->field->words, bits = P->infinity ? 0 : C->field->m;
    return P->infinity <= 1 && below(P->x.w, words, bits) && below(P->y.w, words, bits) &&
           bec_affine_on_curve(C, P);
}

static bool in_subgroup(const bec_curve *C, const bec_affine *P) {
    return is_point(C, P) && bec_affine_in_subgroup(C, P);
}

/* The build finds these macros at the start of a line. */
#define DECLARE(type, name, parameters)            \
    __typeof__(name) __real_##name, __wrap_##name; \
    type __wrap_##name parameters
#define PROCEDURE(name, parameters, arguments, before, after) \
    DECLARE(void, name, parameters) {                         \
        before;                                               \
        __real_##name arguments;                              \
        after;                                                \
    }
#define FUNCTION(name, type, parameters, arguments, before, after) \
    DECLARE(type, name, parameters) {                              \
        before;                                                    \
        const type result = __real_##name arguments;               \
        after;                                                     \
        return result;                                             \
    }

#define REDUCED BEC_ASSERT_REDUCED
#define HOLDS BEC_ASSERT
#define FIELD const bec_field *F
#define CURVE const bec_curve *C
typedef const bec_fe *element;
typedef const bec_scalar *scalar;
typedef const bec_affine *point;

/* Each has its parameters and arguments, then what holds on entry, then what holds on return. */
// clang-format off
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker chose the names
FUNCTION(bec_fe_is_zero, uint64_t, (FIELD, element a), (F, a),
    REDUCED(a), HOLDS(result == below(a->w, F->words, 0)))
FUNCTION(bec_fe_equal, uint64_t, (FIELD, element a, element b), (F, a, b),
    REDUCED(a, b), HOLDS(result == (memcmp(a->w, b->w, F->words * sizeof *a->w) == 0)))
PROCEDURE(bec_fe_select, (FIELD, bec_fe *c, uint64_t bit, element a, element b), (F, c, bit, a, b),
    HOLDS(bit <= 1), REDUCED(c))
FUNCTION(bec_fe_decode, uint64_t, (FIELD, bec_fe *c, const uint8_t *bytes), (F, c, bytes),
    HOLDS(bytes != NULL), HOLDS(result <= 1 && below(c->w, F->words, result ? F->m : 0)))
PROCEDURE(bec_fe_encode, (FIELD, uint8_t *bytes, element a), (F, bytes, a), REDUCED(a), (void)0)
PROCEDURE(bec_fe_multisqr, (FIELD, bec_fe *c, element a, unsigned k), (F, c, a, k), REDUCED(a), REDUCED(c))
PROCEDURE(bec_fe_inv, (FIELD, bec_fe *c, element a), (F, c, a), REDUCED(a), REDUCED(c))
PROCEDURE(bec_fe_div, (FIELD, bec_fe *c, element a, element b), (F, c, a, b), REDUCED(a, b), REDUCED(c))
PROCEDURE(bec_fe_halftrace, (FIELD, bec_fe *c, element a), (F, c, a), REDUCED(a), REDUCED(c))
PROCEDURE(bec_fe_solve, (FIELD, bec_fe *x, element c), (F, x, c),
    REDUCED(c), REDUCED(x); HOLDS(x->w[0] % 2 == 0))

FUNCTION(bec_scalar_in_range, uint64_t, (CURVE, scalar a), (C, a),
    HOLDS(is_scalar(C, a)), HOLDS(result == (is_residue(C, a) && !below(a->w, C->field->words, 0))))
PROCEDURE(bec_scalar_reduce, (CURVE, bec_scalar *c, scalar a), (C, c, a),
    HOLDS(is_scalar(C, a)), HOLDS(is_residue(C, c)))
PROCEDURE(bec_scalar_add, (CURVE, bec_scalar *c, scalar a, scalar b), (C, c, a, b),
    HOLDS(is_residue(C, a) && is_residue(C, b)), HOLDS(is_residue(C, c)))
PROCEDURE(bec_scalar_mul, (CURVE, bec_scalar *c, scalar a, scalar b), (C, c, a, b),
    HOLDS(is_scalar(C, a) && is_residue(C, b)), HOLDS(is_residue(C, c)))
PROCEDURE(bec_scalar_inv, (CURVE, bec_scalar *c, scalar a), (C, c, a),
    HOLDS(is_residue(C, a)), HOLDS(is_residue(C, c)))

PROCEDURE(bec_mw_decode, (uint64_t *c, size_t n, const uint8_t *bytes, size_t length), (c, n, bytes, length),
    HOLDS(n >= 1 && length <= 8 * n), HOLDS(below(c, n, 8 * (unsigned)length)))

FUNCTION(bec_affine_check_subgroup, bec_status, (CURVE, point P), (C, P), HOLDS(is_point(C, P)), (void)0)
FUNCTION(bec_affine_validate, bec_status, (CURVE, point Q), (C, Q),
    HOLDS(is_point(C, Q)), HOLDS(result != BEC_OK || !Q->infinity))
PROCEDURE(bec_affine_neg, (CURVE, bec_affine *R, point P), (C, R, P),
    HOLDS(is_point(C, P)), HOLDS(is_point(C, R)))
PROCEDURE(bec_affine_add, (CURVE, bec_affine *R, point P, point Q), (C, R, P, Q),
    HOLDS(is_point(C, P) && is_point(C, Q)), HOLDS(is_point(C, R)))
PROCEDURE(bec_affine_double, (CURVE, bec_affine *R, point P), (C, R, P),
    HOLDS(is_point(C, P)), HOLDS(is_point(C, R)))
PROCEDURE(bec_affine_frobenius, (CURVE, bec_affine *R, point P), (C, R, P),
    HOLDS(C->mu != 0 && is_point(C, P)), HOLDS(is_point(C, R)))
PROCEDURE(bec_affine_halve, (CURVE, bec_affine *R, point P), (C, R, P),
    HOLDS(in_subgroup(C, P)), HOLDS(in_subgroup(C, R)))
PROCEDURE(bec_affine_mul, (CURVE, bec_affine *R, scalar k, point P), (C, R, k, P),
    HOLDS(is_scalar(C, k) && in_subgroup(C, P)), HOLDS(in_subgroup(C, R)))
PROCEDURE(bec_affine_mulgen, (CURVE, bec_affine *R, scalar k), (C, R, k),
    HOLDS(is_scalar(C, k)), HOLDS(in_subgroup(C, R)))
PROCEDURE(bec_affine_mul2, (CURVE, bec_affine *R, scalar k, scalar l, point Q), (C, R, k, l, Q),
    HOLDS(is_scalar(C, k) && is_scalar(C, l) && in_subgroup(C, Q)), HOLDS(in_subgroup(C, R)))
FUNCTION(bec_affine_encode, size_t, (CURVE, uint8_t *octets, point P, bec_form form), (C, octets, P, form),
    HOLDS(is_point(C, P)), HOLDS(result <= 1 + 2 * (size_t)C->field->bytes && (result == 1) == P->infinity))
FUNCTION(bec_affine_decode, bec_status, (CURVE, bec_affine *P, const uint8_t *in, size_t length), (C, P, in, length),
    HOLDS(in != NULL || length == 0), HOLDS(is_point(C, P) && (result == BEC_OK || P->infinity)))
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
