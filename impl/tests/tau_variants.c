/* What the headers of the tau-adic variants promise, and no product shows: the form of the schemes' rows, the
 * digit 0, that a loop is folded exactly when that is asked for, and what a table costs. */
#include "check.h"
#include "tau/digits.h"
#include "tau/multiply.h"

static bool is_known(const bool known[BEC_TAU_MAX_ENTRIES], bec_term term) {
    const int u = abs(term.u);
    return u % 2 == 1 && u / 2 < (int)BEC_TAU_MAX_ENTRIES && known[u / 2] && term.power <= BEC_MAX_TERM_POWER;
}

/* The code takes u / 2 for an index, and so would read an even u as its odd neighbour. */
static void test_scheme(const bec_scheme *scheme) {
    bool known[BEC_TAU_MAX_ENTRIES] = {true};
    for (size_t i = 0; i + 1 < BEC_TAU_ENTRIES(scheme->w); i++) {
        const bec_scheme_row row = scheme->rows[i];
        const bool is_new = row.u % 2 == 1 && row.u < 1 << (scheme->w - 1) && !known[row.u / 2];
        CHECK(scheme->name, is_new && is_known(known, row.A));
        CHECK(scheme->name, row.B.u == 0 ? row.A.power == 0 && row.B.power == 0 : is_known(known, row.B));
        known[is_new ? row.u / 2 : 0] = true;
    }
    bec_digit_set D;
    bec_digits_of_scheme(&D, 1, scheme);
    CHECK(scheme->name, bec_digits_signed(&D, 0).g == 0 && bec_digits_signed(&D, 0).h == 0);
}

static const bec_kernels *real;
static struct {
    unsigned mul, sqr, multisqr;
} counts;

static void counted_mul(uint64_t *c, const uint64_t *a, const uint64_t *b) {
    counts.mul++;
    real->mul(c, a, b);
}

static void counted_sqr(uint64_t *c, const uint64_t *a) {
    counts.sqr++;
    real->sqr(c, a);
}

static void counted_sqr4(uint64_t *c, const uint64_t *a) {
    counts.multisqr++;
    real->sqr4(c, a);
}

static void counted_linear(uint64_t *c, const uint64_t *matrix, const uint64_t *a) {
    counts.multisqr++;
    real->linear(c, matrix, a);
}

static bec_scalar full_length(const bec_curve *C) {
    bec_scalar k = {{9}};
    bec_scalar_inv(C, &k, &k);
    return k;
}

/* Multiplies G with the loop folded s times, or for s = 0 by the regular method, and counts. */
static void multiply(const bec_curve *C, unsigned s) {
    const bec_precomputation how = {bec_scheme_named("hmv", 3), &bec_system_ld, BEC_TABLE_AFFINE, true};
    const bec_scalar k = full_length(C);
    bec_affine R;
    memset(&counts, 0, sizeof counts);
    if (s == 0)
        bec_koblitz_regular_vartime(C, &R, &k, &C->G, &how);
    else
        bec_koblitz_wtnaf_vartime(C, &R, &k, &C->G, &how, s);
}

static void test_folding(const bec_curve *C) {
    const bec_field *F = C->field;
    multiply(C, 1); /* builds the tables of the inversion */
    multiply(C, 1);
    const unsigned unfolded = counts.sqr, of_inversions = counts.multisqr;
    for (unsigned s = 2; s <= BEC_MAX_INTERLEAVING; s *= 2) {
        multiply(C, s); /* saves m - m/s applications of tau, of three squarings each; the tables cost some */
        CHECK(C->name, counts.sqr + 2 * (F->m - F->m / s) < unfolded);
    }
    multiply(C, 0);
    CHECK(C->name, counts.multisqr == of_inversions);
}

/* Yu and Xu (2021), Tables 1, 16 and 18: multiplications and squarings, for a = 0 and for a = 1. */
static void test_precomputation(const bec_curve *C) {
    static const struct {
        const bec_system *system;
        const char *scheme;
        unsigned w, cost[2][2];
    } printed[] = {
        {&bec_system_mu4, "yu-xu", 4, {{6, 6}, {6, 6}}},
        {&bec_system_mu4, "yu-xu", 5, {{18, 17}, {19, 17}}},
        {&bec_system_mu4, "yu-xu", 6, {{44, 32}, {47, 32}}},
        {&bec_system_mu4, "hmv", 4, {{15, 15}, {18, 15}}},
        {&bec_system_mu4, "trost-xu", 4, {{15, 12}, {18, 12}}},
        {&bec_system_mu4, "trost-xu", 6, {{87, 36}, {102, 36}}},
        {&bec_system_ld, "yu-xu", 4, {{5, 6}, {5, 3}}},
        {&bec_system_ld, "yu-xu", 5, {{19, 19}, {19, 13}}},
        {&bec_system_ld, "yu-xu", 6, {{51, 40}, {51, 29}}},
        {&bec_system_lambda, "yu-xu", 4, {{7, 5}, {7, 5}}},
        {&bec_system_lambda, "yu-xu", 5, {{26, 16}, {26, 16}}},
    };
    for (size_t i = 0; i < BEC_COUNT(printed); i++) {
        const bool shares = strcmp(printed[i].scheme, "yu-xu") == 0; /* only theirs is counted with P +- Q */
        const bec_precomputation how = {bec_scheme_named(printed[i].scheme, printed[i].w), printed[i].system,
                                        BEC_TABLE_PROJECTIVE, shares};
        const unsigned *cost = printed[i].cost[C->mu == 1];
        bec_coords Q[BEC_TAU_MAX_ENTRIES];
        memset(&counts, 0, sizeof counts);
        bec_system_from_point_vartime(C, how.system, Q, &C->G); /* the tables do not count this */
        const unsigned mul = 2 * counts.mul + cost[0], sqr = 2 * counts.sqr + cost[1];
        bec_precompute_vartime(C, Q, &C->G, &how);
        CHECK(how.system->name, counts.mul == mul && counts.sqr == sqr);
    }
}

/* The most coordinates, entries and lanes at once, which alone fills the tables. Meant for AddressSanitizer.
 */
static void test_largest_tables(const bec_curve *C) {
    const bec_precomputation how = {bec_scheme_named("yu-xu", BEC_TAU_MAX_WIDTH), &bec_system_mu4,
                                    BEC_TABLE_PROJECTIVE, true};
    const bec_scalar k = full_length(C);
    bec_affine R, expected;
    bec_koblitz_wtnaf_vartime(C, &R, &k, &C->G, &how, BEC_MAX_INTERLEAVING);
    bec_affine_mul(C, &expected, &k, &C->G);
    CHECK(C->name, bec_fe_equal(C->field, &R.x, &expected.x) && bec_fe_equal(C->field, &R.y, &expected.y));
}

static void test_costs(const bec_curve *C) {
    const bec_field *F = C->field;
    bec_field field = *F;
    bec_kernels kernels = *(real = F->kernels);
    kernels.mul = counted_mul;
    kernels.sqr = counted_sqr;
    kernels.sqr4 = counted_sqr4;
    kernels.linear = counted_linear;
    field.kernels = &kernels;
    bec_curve counting = *C;
    counting.field = &field;
    C = &counting;

    test_folding(C);
    test_precomputation(C);
    bec_coords P = {{C->G.x, C->G.y}};
    counts.mul = 0;
    bec_formula_ladder_double(C, &P, &P);
    CHECK(C->name, counts.mul == 1); /* with b = 1, the product by b is left out */
}

static void test_curve(const bec_curve *C) {
    if (C->mu != 0) {
        test_costs(C);
        test_largest_tables(C);
    }
}

int main(void) {
    const char *const names[] = {"yu-xu", "yu-xu-lambda", "hmv", "solinas", "trost-xu"};
    for (size_t i = 0; i < BEC_COUNT(names); i++) {
        CHECK(names[i], bec_scheme_named(names[i], 5) != NULL || bec_scheme_named(names[i], 6) != NULL);
        for (unsigned w = 2; w <= BEC_TAU_MAX_WIDTH; w++) {
            if (bec_scheme_named(names[i], w) != NULL)
                test_scheme(bec_scheme_named(names[i], w));
        }
    }
    CHECK("all curves", on_every_curve(test_curve) > 0);
    return failures != 0;
}
