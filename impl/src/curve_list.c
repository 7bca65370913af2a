/* One handle for each curve and backend, filled in on first use. */
#include <string.h>

#include "bec_backends.h"
#include "bec_config.h"
#include "curve.h"
#include "multiword.h"

typedef struct {
    bec_once made, base_table_built;
    bec_curve curve;
} handle;

typedef struct {
    const char *name, *nist;
    unsigned m, cofactor;
    const char *a, *b, *x, *y, *n;
    uint64_t *base_tables;
} parameters;

/* A table's memory stays untouched, and so costs nothing, until the table is first used. */
#define CURVE(id, name, nist, m, ...) \
    static _Alignas(64) uint64_t tables_##id[BEC_BACKEND_COUNT * BEC_BASE_TABLE_WORDS(m)];
#include "curve_list.h"
#undef CURVE

#define CURVE(id, ...) {__VA_ARGS__, tables_##id},
static const parameters curves[] = {
#include "curve_list.h"
    {0}, /* a build may have fields only */
};

_Static_assert(BEC_COUNT(curves) <= BEC_MAX_CURVES, "too many curves");
static handle handles[BEC_COUNT(curves)][BEC_BACKEND_COUNT];

static void parse(uint64_t *words, const char *hex) {
    bec_mw_from_hex_vartime(words, BEC_MAX_WORDS, hex, strlen(hex));
}

static void make(handle *h, const parameters *p, bec_backend backend) {
    bec_curve *C = &h->curve;
    const bec_field *F = bec_field_of_degree(p->m, backend);
    C->name = p->name;
    C->field = F;
    parse(C->a.w, p->a);
    parse(C->b.w, p->b);
    parse(C->G.x.w, p->x);
    parse(C->G.y.w, p->y);
    parse(C->n.w, p->n);
    bec_fe_sqrt(F, &C->root_b, &C->b);
    bec_fe_sqrt(F, &C->fourth_root_b, &C->root_b);
    C->order_bits = bec_mw_bit_length_vartime(C->n.w, F->words);
    C->order_bytes = (C->order_bits + 7) / 8;
    C->cofactor = p->cofactor;
    bec_scalar_derive(&C->montgomery, C);
    if (bec_fe_equal(F, &C->b, &bec_fe_one))
        C->mu = (int)bec_fe_equal(F, &C->a, &bec_fe_one) - (int)bec_fe_is_zero(F, &C->a);
    if (C->mu != 0 && F->m >= BEC_SPLIT_MIN_DEGREE)
        bec_tau_derive_vartime(&C->tau, F->m, C->mu, C->n.w);
    C->base_table = p->base_tables + (size_t)(backend - 1) * BEC_BASE_TABLE_WORDS(p->m);
    C->base_table_built = &h->base_table_built;
}

const bec_curve *bec_curve_at(size_t index, bec_backend backend) {
    backend = bec_backend_resolve(backend);
    if (index >= BEC_COUNT(curves) || curves[index].name == NULL || backend == BEC_BACKEND_AUTO)
        return NULL;
    handle *h = &handles[index][backend - 1];
    if (bec_once_begin(&h->made)) {
        make(h, &curves[index], backend);
        bec_once_end(&h->made);
    }
    return &h->curve;
}

/* The next character of a name that counts, in lower case; 0 at the end. */
static int next_letter(const char **name) {
    *name += strspn(*name, "-_ \t\r\n");
    const int c = (unsigned char)**name;
    *name += c != 0;
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static bool same_name(const char *a, const char *b) {
    for (int c; (c = next_letter(&a)) == next_letter(&b);) {
        if (c == 0)
            return true;
    }
    return false;
}

const bec_curve *bec_curve_named(const char *name, bec_backend backend) {
    for (size_t i = 0; curves[i].name != NULL; i++) {
        if (same_name(name, curves[i].name) || (curves[i].nist != NULL && same_name(name, curves[i].nist)))
            return bec_curve_at(i, backend);
    }
    return NULL;
}

size_t bec_curve_index(const bec_curve *C) {
    return (size_t)((const char *)C - (const char *)handles) / sizeof handles[0];
}
