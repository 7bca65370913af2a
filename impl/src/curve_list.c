/* The constant handle bec_curve_<curve>_<backend>, for each curve and backend that is compiled in. */
#include <string.h>

#include "bec_backends.h"
#include "bec_config.h"
#include "curve.h"

#define INDEX(id, EACH_BACKEND) index_##id,
enum { BEC_EACH_CURVE(INDEX) PAST_THE_LAST };

#define FIELD_HANDLE(id, lower) BEC_PASTE(BEC_PASTE(bec_field_, BEC_##id##_FIELD), _##lower)
#define TABLE_WORDS(id) (BEC_SMALL ? 1 : BEC_BASE_TABLE_WORDS(BEC_PARAMETER(BEC_##id##_FIELD, DEGREE)))

/* A table's memory stays untouched, and so costs nothing, until the table is first used. */
#define DEFINE_HANDLE(id, lower, UPPER)                                              \
    extern const bec_field FIELD_HANDLE(id, lower);                                  \
    static _Alignas(64) uint64_t table_##id##_##lower[TABLE_WORDS(id)];              \
    static bec_once built_##id##_##lower;                                            \
    const bec_curve bec_##id##_##lower = {.name = BEC_##id##_NAME,                   \
                                          .index = index_##id,                       \
                                          .field = &FIELD_HANDLE(id, lower),         \
                                          .base_table = table_##id##_##lower,        \
                                          .base_table_built = &built_##id##_##lower, \
                                          BEC_##id##_CONSTANTS};
#define DEFINE_CURVE(id, EACH_BACKEND)                                \
    static const char *const names_##id[] = {BEC_##id##_NAMES, NULL}; \
    EACH_BACKEND(DEFINE_HANDLE, id)

BEC_EACH_CURVE(DEFINE_CURVE)

#define HANDLE(id, lower, UPPER) [BEC_BACKEND_##UPPER - 1] = &bec_##id##_##lower,
#define ENTRY(id, EACH_BACKEND) {names_##id, {EACH_BACKEND(HANDLE, id)}},
static const struct {
    const char *const *names;
    const bec_curve *handles[BEC_BACKEND_COUNT];
} curves[] = {BEC_EACH_CURVE(ENTRY){0}}; /* a build may have fields only */

const bec_curve *bec_curve_at(size_t index, bec_backend backend) {
    backend = bec_backend_resolve(backend);
    if (index > PAST_THE_LAST || backend == BEC_BACKEND_AUTO)
        return NULL;
    const bec_curve *C = curves[index].handles[backend - 1];
    return C != NULL ? C : curves[index].handles[0];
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
    for (size_t i = 0; curves[i].names != NULL; i++) {
        for (const char *const *known = curves[i].names; *known != NULL; known++) {
            if (same_name(name, *known))
                return bec_curve_at(i, backend);
        }
    }
    return NULL;
}
