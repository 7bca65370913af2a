/* Times Pornin's xs233, which the user's cargo fetches; none of it is in this project.
 *
 * Its groups have encodings of their own, so a request is `OP/METHOD CURVE K J KJ`: K times the point J G, or
 * for point.mulgen K G with J = 1. The reply is `ok` if that equals KJ G by another of its methods. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compiler.h"
#include "text.h"
#include "timer.h"
#include "xs233.h"

enum { BYTES = 30, WORDS = 4 };

typedef struct {
    const char *name;
    void (*k_mul)(xsk233_point *, const xsk233_point *, const void *, size_t);
    void (*k_mulgen)(xsk233_point *, const void *, size_t);
    void (*b_mul)(xsb233_point *, const xsb233_point *, const void *, size_t);
    void (*b_mulgen)(xsb233_point *, const void *, size_t);
} method;

static const method methods[] = {
    {"point.mul/frob sect233k1 ", .k_mul = xsk233_mul_frob},
    {"point.mul/ladder sect233k1 ", .k_mul = xsk233_mul_ladder},
    {"point.mul/window sect233k1 ", .k_mul = xsk233_mul},
    {"point.mulgen/frob sect233k1 ", .k_mulgen = xsk233_mulgen_frob},
    {"point.mulgen/window sect233k1 ", .k_mulgen = xsk233_mulgen},
    {"point.mul/ladder sect233r1 ", .b_mul = xsb233_mul_ladder},
    {"point.mul/window sect233r1 ", .b_mul = xsb233_mul},
    {"point.mulgen/window sect233r1 ", .b_mulgen = xsb233_mulgen},
};

struct timer_case {
    const method *method;
    uint64_t k[WORDS], j[WORDS], kj[WORDS]; /* little-endian, as xs233 wants its scalars */
    xsk233_point k_point, k_result;
    xsb233_point b_point, b_result;
};

bool timer_start(const char *name) {
    (void)name;
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("pclmul");
}

static bool read_scalar(uint64_t *scalar, bec_span *rest) {
    const bec_span digits = bec_span_word(rest);
    return digits.length > 0 && bec_span_is_hex(digits) &&
           bec_span_to_words(scalar, WORDS, digits) <= (size_t)8 * BYTES;
}

timer_case *timer_prepare(const char *request) {
    for (const method *m = methods; m < methods + BEC_COUNT(methods); m++) {
        if (strncmp(request, m->name, strlen(m->name)) != 0)
            continue;
        bec_span rest = bec_span_of(request + strlen(m->name));
        timer_case c = {.method = m};
        if (!read_scalar(c.k, &rest) || !read_scalar(c.j, &rest) || !read_scalar(c.kj, &rest))
            return NULL;
        xsk233_mulgen(&c.k_point, c.j, BYTES);
        xsb233_mulgen(&c.b_point, c.j, BYTES);
        timer_case *input = aligned_alloc(_Alignof(timer_case), sizeof c);
        return input == NULL ? NULL : memcpy(input, &c, sizeof c);
    }
    return NULL;
}

void timer_run(timer_case *input) {
    const method *m = input->method;
    if (m->k_mul != NULL)
        m->k_mul(&input->k_result, &input->k_point, input->k, BYTES);
    else if (m->k_mulgen != NULL)
        m->k_mulgen(&input->k_result, input->k, BYTES);
    else if (m->b_mul != NULL)
        m->b_mul(&input->b_result, &input->b_point, input->k, BYTES);
    else
        m->b_mulgen(&input->b_result, input->k, BYTES);
}

void timer_print_result(timer_case *input) {
    const bool koblitz = input->method->k_mul != NULL || input->method->k_mulgen != NULL;
    xsk233_point k_expected;
    xsb233_point b_expected;
    xsk233_mul(&k_expected, &xsk233_generator, input->kj, BYTES);
    xsb233_mul(&b_expected, &xsb233_generator, input->kj, BYTES);
    const bool same =
        koblitz ? xsk233_equals(&k_expected, &input->k_result) : xsb233_equals(&b_expected, &input->b_result);
    printf(same ? "ok" : "error its methods disagree");
}

void timer_free(timer_case *input) {
    free(input);
}
