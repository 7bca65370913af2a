/* Runs libbec's compiled formulas, either over kernels that print what they are asked, or over the real ones.
 *
 * It is linked against the library as built, and traces on a copy of a real curve in which only the kernels
 * and the coefficients differ. All else is the library's own code, inversion and division included, but for
 * bec_mw_is_zero. A traced element is a number, and check bits that no computation outside the kernels would
 * keep right. 0 and 1 stand for themselves. tracer.py describes the requests and the replies. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "coordinates/formulas.h"
#include "multiply/halving_step.h"

/* The product's template, as the library instantiates it over the run-time kernels... */
#include "generic_formulas.h"

/* ...and as a backend with two lanes does, which reads the operands of a pair before it writes either result.
 */
#define ELEMENT bec_fe
#define FORMULA(name, ...) BEC_MAYBE_UNUSED static void lanes_##name(const bec_field *F, __VA_ARGS__)
#define ADD(...) bec_fe_add(F, __VA_ARGS__)
#define MUL(...) bec_fe_mul(F, __VA_ARGS__)
#define SQR(...) bec_fe_sqr(F, __VA_ARGS__)
#define MUL_AB_CD(...) bec_fe_mul_ab_cd(F, __VA_ARGS__)
#define MUL_PAIR(c0, a0, b0, c1, a1, b1) (MUL(&first_lane, a0, b0), MUL(c1, a1, b1), *(c0) = first_lane)
#define SQR_PAIR(c0, a0, c1, a1) (SQR(&first_lane, a0), SQR(c1, a1), *(c0) = first_lane)
static bec_fe first_lane;
#include "template/instantiate_formulas.h"

enum { ELEMENTS = 32, PARAMETERS = 8, FIRST_INPUT = 6, FIRST_STEP = 64 };

static const bec_field *real;
static bool tracing;
static uint64_t steps, answers;

static void set(uint64_t *c, uint64_t number) {
    const uint64_t check = number * (number - 1) * UINT64_C(0x9e3779b97f4a7c15);
    c[0] = check << 32 | number;
    for (unsigned i = 1; i < real->words; i++)
        c[i] = check * (2 * i + 1);
}

/* -1 for what no kernel has written. */
static int64_t number(const uint64_t *a) {
    const uint32_t n = (uint32_t)a[0];
    bec_fe expected;
    set(expected.w, n);
    return n < steps && memcmp(a, expected.w, 8 * real->words) == 0 ? (int64_t)n : -1;
}

static void step(uint64_t *c, const char *op, const uint64_t *a, const uint64_t *b) {
    printf("%s %" PRId64, op, number(a));
    if (b != NULL)
        printf(" %" PRId64, number(b));
    printf("\n");
    set(c, steps++);
}

/* A test of an element gets the next of the answers that the request gave. */
static uint64_t test(const char *op, const uint64_t *a) {
    const uint64_t bit = answers & 1;
    answers >>= 1;
    printf("%s %" PRId64 " %" PRIu64 "\n", op, number(a), bit);
    return bit;
}

#define UNARY(op)                                             \
    static void op##_kernel(uint64_t *c, const uint64_t *a) { \
        step(c, #op, a, NULL);                                \
    }
#define BINARY(op)                                                               \
    static void op##_kernel(uint64_t *c, const uint64_t *a, const uint64_t *b) { \
        step(c, #op, a, b);                                                      \
    }
#define REDUCTION(op)                                         \
    static void op##_kernel(uint64_t *c, const uint64_t *a) { \
        step(c, #op, a, a + real->words);                     \
    }
BINARY(add)
BINARY(mul)
UNARY(sqr)
UNARY(sqr4)
UNARY(sqrt)
UNARY(normalize)
REDUCTION(reduce)
REDUCTION(reduce_loose)

static uint64_t trace_kernel(const uint64_t *a) {
    return test("trace", a);
}

/* The kernel prover checks every entry of these matrices. */
static void linear_kernel(uint64_t *c, const uint64_t *matrix, const uint64_t *a) {
    char op[32] = "";
#if !BEC_SMALL
    if (matrix == bec_halftrace_matrix(real))
        strcpy(op, "halftrace");
#endif
    for (unsigned i = 0; i < real->power_count; i++) {
        if (matrix == bec_power_matrix(real, i))
            sprintf(op, "squarings:%u", real->powers[i]);
    }
    if (op[0] == 0)
        abort();
    step(c, op, a, NULL);
}

static void mul_ab_ac_kernel(uint64_t *ab, uint64_t *ac, const uint64_t *a, const uint64_t *b,
                             const uint64_t *c) {
    uint64_t first[BEC_MAX_WORDS];
    printf("kernel:mul_ab_ac\n");
    mul_kernel(first, a, b);
    mul_kernel(ac, a, c);
    memcpy(ab, first, 8 * real->words);
}

static void wide(uint64_t *c, const char *op, const uint64_t *a, const uint64_t *b) {
    step(c, op, a, b);
    step(c + real->words, "high", c, NULL);
}

static void mul_wide_kernel(uint64_t *c, const uint64_t *a, const uint64_t *b) {
    wide(c, "mul_wide", a, b);
}

static void sqr_wide_kernel(uint64_t *c, const uint64_t *a) {
    wide(c, "sqr_wide", a, NULL);
}

static void mul_ab_cd_kernel(uint64_t *r, const uint64_t *a, const uint64_t *b, const uint64_t *c,
                             const uint64_t *d) {
    uint64_t ab[2 * BEC_MAX_WORDS], cd[2 * BEC_MAX_WORDS];
    printf("kernel:mul_ab_cd\n");
    mul_wide_kernel(ab, a, b);
    mul_wide_kernel(cd, c, d);
    add_kernel(ab, ab, cd);
    add_kernel(ab + real->words, ab + real->words, cd + real->words);
    reduce_kernel(r, ab);
}

/* A formula that calls any other kernel stops the tracer, and so has no proof. */
static const bec_kernels kernels = {
    .add = add_kernel,
    .mul = mul_kernel,
    .sqr = sqr_kernel,
    .sqr4 = sqr4_kernel,
    .sqrt = sqrt_kernel,
    .linear = linear_kernel,
    .trace = trace_kernel,
    .mul_ab_ac = mul_ab_ac_kernel,
    .mul_ab_cd = mul_ab_cd_kernel,
    .mul_wide = mul_wide_kernel,
    .sqr_wide = sqr_wide_kernel,
    .normalize = normalize_kernel,
    .reduce_loose = reduce_loose_kernel,
    .reduce = reduce_kernel,
};

uint64_t __real_bec_mw_is_zero(const uint64_t *a, size_t n);
void __real_bec_fe_inv(const bec_field *F, bec_fe *c, const bec_fe *a);

/* The one stand-in. A test of fewer words than an element has is a test of no element. */
uint64_t __wrap_bec_mw_is_zero(const uint64_t *a, size_t n) {
    static const bec_fe none = {{UINT64_MAX}};
    return tracing ? test("is_zero", n == real->words ? a : none.w) : __real_bec_mw_is_zero(a, n);
}

void __wrap_bec_fe_inv(const bec_field *F, bec_fe *c, const bec_fe *a) {
    if (!tracing && __real_bec_mw_is_zero(a->w, F->words))
        printf("division_by_zero\n");
    __real_bec_fe_inv(F, c, a);
}

/* Calls the function of that name with the pointers p. tracer.py appends the definition. */
static void call(const bec_curve *C, const char *name, void **p);

static uint64_t next_word(void) {
    uint64_t word;
    if (scanf("%" SCNx64, &word) != 1)
        exit(EXIT_FAILURE);
    return word;
}

static const bec_curve *traced(const bec_curve *C) {
    static bec_field field;
    static bec_curve curve;
#if !BEC_SMALL
    bec_power_matrix(real, 0); /* built now, by the real kernels */
    bec_halftrace_matrix(real);
#endif
    field = *real;
    field.kernels = &kernels;
    field.loops = NULL;
    curve = *C;
    curve.field = &field;
    const uint64_t a = next_word(), b = next_word();
    if (a > 1)
        set(curve.a.w, a);
    if (b > 1) {
        set(curve.b.w, b);
        set(curve.root_b.w, FIRST_INPUT - 2);
        set(curve.fourth_root_b.w, FIRST_INPUT - 1);
    }
    answers = next_word();
    steps = FIRST_STEP;
    tracing = true;
    return &curve;
}

int main(void) {
    char name[128], curve[128], mode[8];
    while (scanf("%127s %127s %7s", name, curve, mode) == 3) {
        tracing = false;
        const bec_curve *C = bec_curve_named(curve, BEC_BACKEND_AUTO);
        if (C == NULL)
            return EXIT_FAILURE;
        real = C->field;
        if (strcmp(mode, "trace") == 0)
            C = traced(C);
        bec_fe memory[ELEMENTS];
        void *pointers[PARAMETERS];
        for (int i = 0; i < PARAMETERS; i++)
            pointers[i] = &memory[next_word() % ELEMENTS];
        for (int i = 0; i < ELEMENTS; i++) {
            if (tracing)
                set(memory[i].w, next_word());
            for (unsigned k = 0; !tracing && k < real->words; k++)
                memory[i].w[k] = next_word();
        }
        call(C, name, pointers);
        printf("end");
        for (int i = 0; i < ELEMENTS; i++) {
            const uint64_t *words = memory[i].w;
            if (tracing)
                printf(" %" PRId64 " %d", number(words), words[0] < 2 ? (int)words[0] : -1);
            for (unsigned k = 0; !tracing && k < real->words; k++)
                printf(" %" PRIu64, words[k]);
        }
        printf("\n\n");
    }
    return EXIT_SUCCESS;
}
