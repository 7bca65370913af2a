/* The product's constant-time multiplications against repeated addition, for every scalar modulo n.
 *
 * Their tables and tau-adic digits come into use at the degree BEC_SPLIT_MIN_DEGREE, and the argument that
 * their loops meet no exceptional input is tightest there. Needs a build with the toy fields. */
#include <stdio.h>

#include "curve.h"

enum { LARGEST_TOY_DEGREE = 19, SKIPPED = 77 };

static bool same(const bec_curve *C, const bec_affine *P, const bec_affine *Q) {
    return P->infinity == Q->infinity && bec_fe_equal(C->field, &P->x, &Q->x) &&
           bec_fe_equal(C->field, &P->y, &Q->y);
}

/* The function that gets kG wrong, or NULL. Each residue is asked as itself, and in turn with each of the
 * multiples of n that a scalar has room for. */
static const char *fault(const bec_curve *C, uint64_t k, const bec_affine *kG) {
    const uint64_t n = C->n.w[0], room = ((UINT64_C(1) << (8 * C->field->bytes)) - 1 - k) / n;
    const bec_scalar reduced = {{k}}, larger = {{k + (room - k % (room + 1)) * n}};
    bec_affine R, twice;
    bec_affine_mul(C, &R, &reduced, &C->G);
    if (!same(C, &R, kG))
        return "bec_affine_mul";
    bec_affine_mulgen(C, &R, &reduced);
    if (!same(C, &R, kG))
        return "bec_affine_mulgen";
    bec_affine_double(C, &twice, kG);
    bec_affine_mul2(C, &R, &larger, &larger, &C->G);
    return same(C, &R, &twice) ? NULL : "bec_affine_mul2";
}

static bool check(const bec_curve *C) {
    bec_affine kG = bec_affine_infinity;
    for (uint64_t k = 0; k < C->n.w[0]; k++) {
        const char *function = fault(C, k, &kG);
        if (function != NULL) {
            printf("%s: %s is wrong for k = %llx modulo n\n", C->name, function, (unsigned long long)k);
            return false;
        }
        bec_affine_add(C, &kG, &kG, &C->G);
    }
    printf("%s: %llu scalars\n", C->name, (unsigned long long)C->n.w[0]);
    return kG.infinity;
}

int main(void) {
    unsigned checked = 0, failed = 0;
    const bec_curve *C;
    for (size_t i = 0; (C = bec_curve_at(i, BEC_BACKEND_PORTABLE)) != NULL; i++) {
        if (C->field->m <= LARGEST_TOY_DEGREE) {
            checked++;
            failed += !check(C);
        }
    }
    if (checked == 0)
        puts("skipped: this build has no toy field");
    return checked == 0 ? SKIPPED : failed != 0;
}
