/* Every form of every scalar multiplication that the dispatcher lists, against repeated addition, on the toy
 * curves of the degree that is given (5 unless an argument says otherwise). Needs a build with that field.
 *
 * kG and kP are run for every scalar up to the number of points and every P of the subgroup. kG + lQ is run
 * for every k and l below n, with a Q that changes so that it too meets every k and every l. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dispatch.h"

enum { LARGEST_ORDER = 256, BAD_USAGE = 2, SKIPPED = 77 };

static bec_affine multiples[LARGEST_ORDER]; /* of G */
static bec_request request;

static bool gives(uint64_t logarithm) {
    const bec_curve *C = request.call.curve;
    const bec_affine *R = &request.results[0].point, *expected = &multiples[logarithm % C->n.w[0]];
    memset(&request.results[0].point, 0xa5, sizeof *R);
    return bec_request_run(&request) == BEC_OK && R->infinity == expected->infinity &&
           bec_fe_equal(C->field, &R->x, &expected->x) && bec_fe_equal(C->field, &R->y, &expected->y);
}

static bool mulgen_holds(uint64_t k, uint64_t j) {
    request.args[0].scalar = (bec_scalar){{k}};
    return j > 0 || gives(k);
}

static bool mul_holds(uint64_t k, uint64_t j) {
    request.args[0].scalar = (bec_scalar){{k}};
    request.args[1].point = multiples[j];
    return gives(k * j);
}

static bool mul2_holds(uint64_t k, uint64_t l) {
    const uint64_t n = request.call.curve->n.w[0], j = (k + l) % n;
    request.args[0].scalar = (bec_scalar){{k}};
    request.args[1].scalar = (bec_scalar){{l}};
    request.args[2].point = multiples[j];
    return k > n || gives(k + l * j);
}

typedef bool law(uint64_t k, uint64_t j);

static law *law_of(const bec_entry *entry) {
    const bec_span op = bec_span_of(entry->op->op);
    if (bec_span_is(op, "point.mulgen"))
        return mulgen_holds;
    if (bec_span_is(op, "point.mul"))
        return mul_holds;
    return bec_span_is(op, "point.mul2") ? mul2_holds : NULL;
}

static bool holds_everywhere(const bec_curve *C, law *holds, const char *name) {
    for (unsigned k = 0; k <= C->cofactor * C->n.w[0] + 1; k++) {
        for (unsigned j = 0; j < C->n.w[0]; j++) {
            if (!holds(k, j)) {
                printf("%s: %s is wrong for k = %x, j = %x\n", C->name, name, k, j);
                return false;
            }
        }
    }
    return true;
}

static unsigned count_failures(const bec_curve *C) {
    unsigned forms = 0, failed = 0;
    multiples[0] = bec_affine_infinity;
    for (size_t j = 1; j < C->n.w[0]; j++)
        bec_affine_add(C, &multiples[j], &multiples[j - 1], &C->G);
    request.call = (bec_call){.field = C->field,
                              .curve = C,
                              .in = {&request.args[0], &request.args[1], &request.args[2]},
                              .out = {&request.results[0]}};
    for (size_t i = 0; (request.entry = bec_entry_at(i)) != NULL; i++) {
        law *holds = law_of(request.entry);
        for (size_t choice = 0; holds != NULL && choice < bec_entry_choices(request.entry); choice++) {
            char name[256];
            bec_entry_choose(request.entry, choice, &request.call, &(bec_text){name, sizeof name, 0});
            if (bec_entry_applies(request.entry, &request.call)) {
                forms++;
                failed += !holds_everywhere(C, holds, name);
            }
        }
    }
    printf("%s: %u forms\n", C->name, forms);
    return failed;
}

int main(int argc, char **argv) {
    const long degree = argc > 1 ? strtol(argv[1], NULL, 10) : 5;
    if (degree != 5 && degree != 7) {
        (void)fputs("usage: test-toy_variants [5 | 7]\n", stderr);
        return BAD_USAGE;
    }
    unsigned checked = 0, failed = 0;
    const bec_curve *C;
    for (size_t i = 0; (C = bec_curve_at(i, BEC_BACKEND_PORTABLE)) != NULL; i++) {
        if (C->field->m == degree) {
            checked++;
            failed += count_failures(C);
        }
    }
    if (checked == 0)
        puts("skipped: this build has no toy field of that degree");
    return checked == 0 ? SKIPPED : failed != 0;
}
