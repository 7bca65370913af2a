/* Runs libbec's compiled formulas, either over kernels that print what they are asked, or over the real ones.
 *
 * It is linked against the library as built, with the few field functions that are not kernels wrapped. A
 * traced element is two words: a number, and a check word that no computation outside the kernels would keep
 * right. 0 and 1 stand for themselves. tracer.py describes the requests and the replies. */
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

enum { WORDS = 2, SLOTS = 8, FIRST_INPUT = 6, FIRST_STEP = 64 };

static bool tracing;
static uint64_t steps, answers;

static void set(uint64_t *c, uint64_t number) {
    c[0] = number;
    c[1] = number * (number - 1) * UINT64_C(0x9e3779b97f4a7c15);
}

/* -1 for what no kernel has written. */
static int64_t number(const uint64_t *a) {
    uint64_t expected[WORDS];
    set(expected, a[0]);
    return a[0] < steps && a[1] == expected[1] ? (int64_t)a[0] : -1;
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
        step(c, #op, a, a + WORDS);                           \
    }
BINARY(add)
BINARY(mul)
UNARY(sqr)
UNARY(sqrt)
UNARY(normalize)
REDUCTION(reduce)
REDUCTION(reduce_loose)

static uint64_t trace_kernel(const uint64_t *a) {
    return test("trace", a);
}

static void mul_ab_ac_kernel(uint64_t *ab, uint64_t *ac, const uint64_t *a, const uint64_t *b,
                             const uint64_t *c) {
    uint64_t first[WORDS];
    mul_kernel(first, a, b);
    mul_kernel(ac, a, c);
    memcpy(ab, first, sizeof first);
}

static void wide(uint64_t *c, const char *op, const uint64_t *a, const uint64_t *b) {
    step(c, op, a, b);
    step(c + WORDS, "high", c, NULL);
}

static void mul_wide_kernel(uint64_t *c, const uint64_t *a, const uint64_t *b) {
    wide(c, "mul_wide", a, b);
}

static void sqr_wide_kernel(uint64_t *c, const uint64_t *a) {
    wide(c, "sqr_wide", a, NULL);
}

static void mul_ab_cd_kernel(uint64_t *r, const uint64_t *a, const uint64_t *b, const uint64_t *c,
                             const uint64_t *d) {
    uint64_t ab[2 * WORDS], cd[2 * WORDS];
    mul_wide_kernel(ab, a, b);
    mul_wide_kernel(cd, c, d);
    add_kernel(ab, ab, cd);
    add_kernel(ab + WORDS, ab + WORDS, cd + WORDS);
    reduce_kernel(r, ab);
}

/* A formula that calls any other kernel stops the tracer, and so has no proof. */
static const bec_kernels kernels = {
    .add = add_kernel,
    .mul = mul_kernel,
    .sqr = sqr_kernel,
    .sqrt = sqrt_kernel,
    .trace = trace_kernel,
    .mul_ab_ac = mul_ab_ac_kernel,
    .mul_ab_cd = mul_ab_cd_kernel,
    .mul_wide = mul_wide_kernel,
    .sqr_wide = sqr_wide_kernel,
    .normalize = normalize_kernel,
    .reduce_loose = reduce_loose_kernel,
    .reduce = reduce_kernel,
};

void __real_bec_fe_inv(const bec_field *F, bec_fe *c, const bec_fe *a);
void __real_bec_fe_halftrace(const bec_field *F, bec_fe *c, const bec_fe *a);
uint64_t __real_bec_fe_is_zero(const bec_field *F, const bec_fe *a);

void __wrap_bec_fe_inv(const bec_field *F, bec_fe *c, const bec_fe *a) {
    if (tracing) {
        step(c->w, "inv", a->w, NULL);
        return;
    }
    if (__real_bec_fe_is_zero(F, a))
        printf("division_by_zero\n");
    __real_bec_fe_inv(F, c, a);
}

void __wrap_bec_fe_div(const bec_field *F, bec_fe *c, const bec_fe *a, const bec_fe *b) {
    bec_fe inverse;
    __wrap_bec_fe_inv(F, &inverse, b);
    bec_fe_mul(F, c, a, &inverse);
}

void __wrap_bec_fe_halftrace(const bec_field *F, bec_fe *c, const bec_fe *a) {
    if (tracing)
        step(c->w, "halftrace", a->w, NULL);
    else
        __real_bec_fe_halftrace(F, c, a);
}

uint64_t __wrap_bec_fe_is_zero(const bec_field *F, const bec_fe *a) {
    return tracing ? test("is_zero", a->w) : __real_bec_fe_is_zero(F, a);
}

uint64_t __wrap_bec_fe_equal(const bec_field *F, const bec_fe *a, const bec_fe *b) {
    bec_fe difference;
    bec_fe_add(F, &difference, a, b);
    return __wrap_bec_fe_is_zero(F, &difference);
}

/* `call(C, name, p)` calls the function of that name with the pointers p. */
#include "calls.h"

static uint64_t next_word(void) {
    uint64_t word;
    if (scanf("%" SCNx64, &word) != 1)
        exit(EXIT_FAILURE);
    return word;
}

static const bec_curve *traced_curve(void) {
    static const bec_field field = {.words = WORDS, .kernels = &kernels};
    static bec_curve curve = {.field = &field};
    const uint64_t a = next_word(), b = next_word();
    set(curve.a.w, a);
    set(curve.b.w, b);
    set(curve.root_b.w, b == 1 ? 1 : FIRST_INPUT - 2);
    set(curve.fourth_root_b.w, b == 1 ? 1 : FIRST_INPUT - 1);
    curve.mu = a > 1 || b != 1 ? 0 : a == 1 ? 1 : -1;
    curve.cofactor = (unsigned)next_word();
    answers = next_word();
    steps = FIRST_STEP;
    return &curve;
}

int main(void) {
    char name[128], curve[32];
    while (scanf("%127s %31s", name, curve) == 2) {
        tracing = strcmp(curve, "trace") == 0;
        const bec_curve *C = tracing ? traced_curve() : bec_curve_named(curve, BEC_BACKEND_AUTO);
        if (C == NULL)
            return EXIT_FAILURE;
        bec_coords slots[SLOTS];
        void *pointers[SLOTS];
        for (int i = 0; i < SLOTS; i++) {
            pointers[i] = &slots[next_word() % SLOTS];
            for (int j = 0; j < 4; j++) {
                if (tracing)
                    set(slots[i].c[j].w, next_word());
                for (unsigned k = 0; !tracing && k < C->field->words; k++)
                    slots[i].c[j].w[k] = next_word();
            }
        }
        call(C, name, pointers);
        printf("end");
        for (int i = 0; i < 4 * SLOTS; i++) {
            const uint64_t *words = slots[i / 4].c[i % 4].w;
            if (tracing)
                printf(" %" PRId64 " %" PRIu64, number(words), words[0]);
            for (unsigned k = 0; !tracing && k < C->field->words; k++)
                printf(" %" PRIu64, words[k]);
        }
        printf("\n");
    }
    return EXIT_SUCCESS;
}
