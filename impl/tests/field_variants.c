/* What the field variants' headers promise beyond the catalogue: races for a table, any block size, a store
 * that holds every table and one that is full, long batches, and division by zero. */
#include <pthread.h>
#include <stdio.h>

#include "field/euclid.h"
#include "field/inversion.h"
#include "field/multisqr.h"
#include "field/quadratic.h"
#include "field/store.h"

static atomic_int failures;

static void check(bool holds, const bec_field *F, const char *claim) {
    if (!holds) {
        printf("%s: not so: %s\n", F->name, claim);
        failures++;
    }
}

#define CHECK(F, claim) check(claim, F, #claim)

/* A dense element of trace 0. */
static bec_fe sample(const bec_field *F) {
    bec_fe a = {{0xb}}, square;
    bec_fe_inv(F, &a, &a);
    bec_fe_sqr(F, &square, &a);
    bec_fe_add(F, &a, &a, &square);
    return a;
}

static bool table_is_right(const bec_field *F, unsigned k, unsigned block) {
    bec_fe a = sample(F), c;
    bec_fe_multisqr_by_table_vartime(F, &c, &a, k, block);
    bec_fe_multisqr(F, &a, &a, k);
    return bec_fe_equal(F, &c, &a);
}

/* Every table that a variant of field.* uses, with these blocks. */
static void use_tables(const bec_field *F, unsigned block) {
    const bec_fe a = sample(F);
    bec_fe c, expected;
    for (unsigned k = F->m / 2; k >= 6; k /= 2)
        CHECK(F, table_is_right(F, k, block));
    bec_fe_inv(F, &expected, &a);
    bec_fe_inv_tables_vartime(F, &c, &a, block);
    CHECK(F, bec_fe_equal(F, &c, &expected));
    bec_fe_halftrace(F, &expected, &a);
    bec_fe_halftrace_table_vartime(F, &c, &a, block);
    CHECK(F, bec_fe_equal(F, &c, &expected));
    bec_fe_halftrace_by_vartime(F, &c, &a, block, bec_even_and_odd);
    CHECK(F, bec_fe_equal(F, &c, &expected));
}

static void *race(void *unused) {
    const bec_field *F;
    for (size_t i = 0; (F = bec_field_at(i, BEC_BACKEND_AUTO)) != NULL; i++) {
        for (unsigned block = 4; block <= 8; block += 2)
            use_tables(F, block);
    }
    return unused;
}

static void leave_empty(const bec_field *F, uint64_t *table, bec_table_name name) {
    (void)F;
    (void)name;
    table[0] = 0;
}

/* Under a new name, which no real table has. */
static bool reserve(const bec_field *F, unsigned log2_words) {
    static unsigned k = 1023;
    const bec_table_name name = {BEC_TABLE_SOLVER, k--, log2_words};
    return bec_stored_table(F, name, (size_t)1 << log2_words, leave_empty) != NULL;
}

/* A solver's table begins with the number of its entries. One that lacks a spare entry still finds roots. */
static void test_small_solver(const char *field, unsigned entries) {
    const bec_field *F = bec_field_named(field, BEC_BACKEND_AUTO);
    if (F == NULL)
        return;
    bec_fe x = sample(F);
    bec_fe_solve_small_vartime(F, &x, &x, entries);
    const uint64_t *table =
        bec_stored_table(F, (bec_table_name){BEC_TABLE_SOLVER, entries, 0}, 1, leave_empty);
    CHECK(F, table != NULL && table[0] == entries);
}

static void test_long_batch(const bec_field *F) {
    enum { COUNT = 2 * BEC_INV_BATCH + 1 };
    const bec_fe a = sample(F);
    bec_fe batch[COUNT], expected[COUNT], power = a;
    for (size_t i = 0; i < COUNT; i++) {
        bec_fe_mul(F, &power, &power, &a);
        batch[i] = i % 9 == 1 ? bec_fe_zero : power;
        bec_fe_inv(F, &expected[i], &batch[i]);
    }
    bec_fe_inv_batch(F, batch, batch, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        CHECK(F, bec_fe_equal(F, &batch[i], &expected[i]));
}

static void test_division_by_zero(const bec_field *F) {
    bec_fe c[5];
    bec_fe_inv_eea_vartime(F, &c[0], &bec_fe_zero);
    bec_fe_inv_bea_vartime(F, &c[1], &bec_fe_zero);
    bec_fe_inv_aia_vartime(F, &c[2], &bec_fe_zero, BEC_CORRECT_BY_TERMS);
    bec_fe_inv_aia_vartime(F, &c[3], &bec_fe_zero, BEC_CORRECT_BY_WORDS);
    bec_fe_inv_aia_vartime(F, &c[4], &bec_fe_zero, BEC_CORRECT_BY_MULTIPLY);
    for (size_t i = 0; i < BEC_COUNT(c); i++)
        CHECK(F, bec_fe_is_zero(F, &c[i]));
}

int main(void) {
    const bec_field *F = bec_field_at(0, BEC_BACKEND_AUTO);
    pthread_t threads[4];
    for (size_t i = 0; i < BEC_COUNT(threads); i++) {
        if (pthread_create(&threads[i], NULL, race, NULL) != 0)
            return 2;
    }
    for (size_t i = 0; i < BEC_COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    CHECK(F, reserve(F, 22)); /* 32 MiB remain for other callers, so no table so far has been turned down */

    test_small_solver("gf163", 37);
    test_small_solver("gf163", 30);
    test_small_solver("gf163", 21);
    test_small_solver("gf233", 43);
    test_small_solver("gf233", 39);

    for (unsigned block = 1; block <= 13; block++)
        CHECK(F, table_is_right(F, 3, block));

    for (unsigned log2_words = 24; log2_words > 0; log2_words--)
        reserve(F, log2_words);
    CHECK(F, !reserve(F, 0));
    for (size_t i = 0; (F = bec_field_at(i, BEC_BACKEND_AUTO)) != NULL; i++) {
        bec_fe x, expected = sample(F);
        use_tables(F, 5);
        bec_fe_solve_reduced_vartime(F, &x, &expected);
        bec_fe_solve(F, &expected, &expected);
        CHECK(F, bec_fe_equal(F, &x, &expected));
        test_long_batch(F);
        test_division_by_zero(F);
    }

    F = bec_field_at(0, BEC_BACKEND_AUTO);
    for (unsigned i = 0; i < BEC_STORE_TABLES; i++) { /* with those so far, more names than there are slots */
        const bec_table_name name = {BEC_TABLE_SOLVER, i % 1023, 30 + i / 1023};
        CHECK(F, bec_stored_table(F, name, 1, leave_empty) == NULL);
    }
    return failures > 0;
}
