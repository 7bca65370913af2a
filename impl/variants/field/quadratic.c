/* The solvers move terms from c to a partial root s, keeping c + s^2 + s fixed, until c has only terms z^i
 * whose half-trace is stored. They drop H(1) and Tr(z^i), which are 0 or 1 and only choose between the two
 * roots. */
#include "quadratic.h"

#include "store.h"
#include "table.h"
#include "words.h"

/* Once c has only odd terms, bit j of `odd` stands for its term z^(2j+1). */
typedef struct equation {
    bec_fe odd, s;
} equation;

static bec_fe halftrace_column(const bec_field *F, unsigned i) {
    bec_fe column = bec_fe_zero;
    bec_poly_flip(column.w, i);
    bec_fe_halftrace(F, &column, &column);
    return column;
}

/* The even terms of c are e^2, and H(e^2) = H(e) + e + Tr(e). Each round halves the length, down to c's
 * constant term. This is step 3 of Algorithm 4.6, on all bits at once. */
static equation eliminate_even(const bec_field *F, const bec_fe *c, bec_splitter *split) {
    equation q = {{{0}}, {{0}}};
    bec_fe e, odd;
    for (unsigned bits = F->m; bits > 1; bits = (bits + 1) / 2, c = &e) {
        split(e.w, odd.w, c->w, BEC_WORDS(bits));
        for (unsigned j = 0; j < (BEC_WORDS(bits) + 1) / 2; j++) {
            q.s.w[j] ^= e.w[j];
            q.odd.w[j] ^= odd.w[j];
        }
    }
    return q;
}

static void build_halftrace(const bec_field *F, uint64_t *table, bec_table_name name) {
    const unsigned step = name.kind == BEC_TABLE_ODD_HALFTRACE ? 2 : 1;
    for (unsigned i = step - 1; i < F->m; i += step) {
        const bec_fe column = halftrace_column(F, i);
        bec_table_append(F, table, name.block, i / step, &column);
    }
}

void bec_fe_halftrace_table_vartime(const bec_field *F, bec_fe *h, const bec_fe *c, unsigned block) {
    const bec_table_name name = {BEC_TABLE_HALFTRACE, 0, block};
    const uint64_t *table = bec_stored_table(F, name, bec_table_words(F, F->m, block), build_halftrace);
    if (table != NULL)
        bec_table_apply_vartime(F, h, table, block, c, F->m);
    else
        bec_fe_halftrace(F, h, c);
}

void bec_fe_halftrace_by_vartime(const bec_field *F, bec_fe *h, const bec_fe *c, unsigned block,
                                 bec_splitter *split) {
    const bec_table_name name = {BEC_TABLE_ODD_HALFTRACE, 0, block};
    const uint64_t *table = bec_stored_table(F, name, bec_table_words(F, F->m / 2, block), build_halftrace);
    if (table == NULL) {
        bec_fe_halftrace(F, h, c);
        return;
    }
    equation q = eliminate_even(F, c, split);
    const uint64_t of_constant = c->w[0] & ((F->m + 1) / 2) & 1; /* H(1) is a sum of (m + 1)/2 ones */
    q.s.w[0] ^= bec_fe_trace(F, &q.s) ^ of_constant;
    bec_table_apply_vartime(F, h, table, block, &q.odd, F->m / 2);
    bec_fe_add(F, h, h, &q.s);
}

/* c += z^e, with z^e reduced mod f and each even exponent halved until it is odd. */
static void add_term(const bec_field *F, equation *q, unsigned e) { /* NOLINT(misc-no-recursion): e falls */
    if (e >= F->m) {
        for (unsigned term = 0; term < bec_r_terms(F); term++)
            add_term(F, q, e - F->m + bec_r_exponent(F, term));
    } else if (e > 0) {
        while (e % 2 == 0) {
            e /= 2;
            bec_poly_flip(q->s.w, e);
        }
        bec_poly_flip(q->odd.w, e / 2);
    }
}

/* Moves z^i + z^(2i) from c to s, for i > m/2: the one identity that Examples 4.8 and 4.9 use. */
static void add_identity(const bec_field *F, equation *q, unsigned i) {
    bec_poly_flip(q->s.w, i);
    add_term(F, q, i);
    add_term(F, q, 2 * i);
}

/* A solver's name is one of these, or the number of entries of a small table. */
enum { BASIC, REDUCED };

static bool is_among(unsigned i, const uint8_t *list, size_t count) {
    while (count > 0 && list[count - 1] != i)
        count--;
    return count > 0;
}

/* Whether the solver stores H(z^i), for an odd i. */
static bool is_stored(const bec_field *F, unsigned solver, unsigned i) {
    static const uint8_t not_in_30[] = {23, 25, 31, 35, 55, 59, 63}, not_in_39[] = {75, 77, 155, 157};
    static const uint8_t in_21[] = {27, 29, 33, 37, 39, 53, 57, 61, 65, 69, 73, 157};
    const bool in_37 = i != 21 && (i < 41 || i > 51) && (i < 83 || i > 155);
    const bool in_43 = i <= 79 || (i >= 155 && i <= 159);
    switch (solver) {
    case REDUCED:
        return i <= (F->m - 1) / 2 || i >= F->m - F->taps[0];
    case 37:
        return in_37;
    case 30:
        return in_37 && !is_among(i, not_in_30, BEC_COUNT(not_in_30));
    case 21:
        return i <= 17 || is_among(i, in_21, BEC_COUNT(in_21));
    case 43:
        return in_43;
    case 39:
        return in_43 && !is_among(i, not_in_39, BEC_COUNT(not_in_39));
    default:
        return true;
    }
}

/* A solver's table: the numbers of its entries and of its steps; then for each entry j and H(z^(2j+1)); then
 * for each step, the last one first, j << 32 | i, which clears z^(2j+1) by identity i. */
enum { ENTRIES, STEPS, HEADER };

/* Finds the steps backwards: an identity with one term that cannot be cleared yet clears that term, and no
 * later step undoes it. If the entries do not suffice, what is `left` gets no step. */
static uint64_t schedule(const bec_field *F, uint64_t *steps, bec_fe left) {
    uint64_t count = 0, before;
    do {
        before = count;
        for (unsigned i = (F->m + 1) / 2; i < F->m; i++) {
            equation q = {{{0}}, {{0}}};
            add_identity(F, &q, i);
            unsigned terms = 0, last = 0;
            for (unsigned j = 0; j < F->m / 2; j++) {
                if (bec_poly_bit(q.odd.w, j) & bec_poly_bit(left.w, j)) {
                    terms++;
                    last = j;
                }
            }
            if (terms == 1) {
                steps[count++] = (uint64_t)last << 32 | i;
                bec_poly_flip(left.w, last);
            }
        }
    } while (count > before);
    return count;
}

static void build_solver(const bec_field *F, uint64_t *table, bec_table_name name) {
    uint64_t *next = table + HEADER;
    bec_fe left = bec_fe_zero;
    for (unsigned j = 0; j < F->m / 2; j++) {
        if (!is_stored(F, name.k, 2 * j + 1)) {
            bec_poly_flip(left.w, j);
            continue;
        }
        const bec_fe column = halftrace_column(F, 2 * j + 1);
        table[ENTRIES]++;
        *next++ = j;
        for (unsigned i = 0; i < F->words; i++)
            *next++ = column.w[i];
    }
    if (name.k > REDUCED)
        table[STEPS] = schedule(F, next, left);
}

BEC_INLINE void add_stored(unsigned N, bec_fe *x, const equation *q, const uint64_t *entry,
                           uint64_t entries) {
    bec_fe sum = q->s;
    for (; entries > 0; entries--, entry += 1 + N) {
        const uint64_t mask = 0 - bec_poly_bit(q->odd.w, (unsigned)entry[0]);
        BEC_UNROLL for (unsigned i = 0; i < N; i++) {
            sum.w[i] ^= entry[1 + i] & mask;
        }
    }
    sum.w[0] &= ~UINT64_C(1);
    BEC_UNROLL for (unsigned i = 0; i < N; i++) {
        x->w[i] = sum.w[i];
    }
}

/* x = s + H(c), with bit 0 clear. */
static void solve(const bec_field *F, bec_fe *x, const bec_fe *c, const bec_fe *s, unsigned solver) {
    const bec_table_name name = {BEC_TABLE_SOLVER, solver, 0};
    const uint64_t *table =
        bec_stored_table(F, name, HEADER + (size_t)(F->m / 2) * (1 + F->words), build_solver);
    if (table == NULL) {
        bec_fe_halftrace(F, x, c);
        bec_fe_add(F, x, x, s);
        x->w[0] &= ~UINT64_C(1);
        return;
    }
    equation q = eliminate_even(F, c, bec_even_and_odd);
    bec_fe_add(F, &q.s, &q.s, s);
    const uint64_t *steps = table + HEADER + table[ENTRIES] * (1 + F->words);
    for (uint64_t step = table[STEPS]; step-- > 0;) {
        if (bec_poly_bit(q.odd.w, (unsigned)(steps[step] >> 32)))
            add_identity(F, &q, (unsigned)(steps[step] & UINT32_MAX));
    }
    BEC_WITH_CONSTANT_WORDS(F->words, add_stored, x, &q, table + HEADER, table[ENTRIES])
}

void bec_fe_solve_basic_vartime(const bec_field *F, bec_fe *x, const bec_fe *c) {
    solve(F, x, c, &bec_fe_zero, BASIC);
}

/* Step 3: between m/2 and m - deg r, z^i gives way to its square z^(2i-m) r. */
void bec_fe_solve_reduced_vartime(const bec_field *F, bec_fe *x, const bec_fe *c) {
    bec_fe rest = *c, s = bec_fe_zero;
    for (unsigned i = F->m - F->taps[0] - 1; i > (F->m - 1) / 2; i--) {
        if (i % 2 == 1 && bec_poly_bit(rest.w, i)) {
            bec_poly_flip(rest.w, i);
            bec_poly_add_r(F, rest.w, 2 * i - F->m);
            bec_poly_flip(s.w, i);
        }
    }
    solve(F, x, &rest, &s, REDUCED);
}

void bec_fe_solve_small_vartime(const bec_field *F, bec_fe *x, const bec_fe *c, unsigned entries) {
    const bool exists = bec_polynomial_is(F, 163, 7, 6, 3)
                            ? entries == 37 || entries == 30 || entries == 21
                            : bec_polynomial_is(F, 233, 74, 0, 0) && (entries == 43 || entries == 39);
    solve(F, x, c, &bec_fe_zero, exists ? entries : BASIC);
}
