/* The constant handle bec_field_<field>_<backend>, for each field and backend that is compiled in. */
#include <string.h>

#include "bec_config.h"
#include "field.h"

#define INDEX(id, EACH_BACKEND) index_##id,
enum { BEC_EACH_FIELD(INDEX) FIELD_COUNT };

/* A matrix's memory stays untouched, and so costs nothing, until the matrix is first used. */
#define MATRICES_WORDS(id) \
    (BEC_SMALL ? 1 : (BEC_COUNT(powers_##id) + 1) * BEC_MATRIX_WORDS(BEC_##id##_DEGREE))

#if BEC_SMALL
#define DEFAULT_CHAIN(id) BEC_##id##_PLAIN_CHAIN
#else
#define DEFAULT_CHAIN(id) BEC_##id##_TABLED_CHAIN
#endif

#define DEFINE_HANDLE(id, lower, UPPER)                                            \
    extern const bec_instance bec_##id##_##lower##_instance;                       \
    static _Alignas(64) uint64_t words_##id##_##lower[MATRICES_WORDS(id)];         \
    static bec_matrices matrices_##id##_##lower = {.words = words_##id##_##lower}; \
    const bec_field bec_field_##id##_##lower = {                                   \
        .name = BEC_##id##_NAME,                                                   \
        .index = index_##id,                                                       \
        .m = BEC_##id##_DEGREE,                                                    \
        .words = BEC_WORDS(BEC_##id##_DEGREE),                                     \
        .bytes = (BEC_##id##_DEGREE + 7) / 8,                                      \
        .taps = {BEC_##id##_TAPS},                                                 \
        .backend = BEC_BACKEND_##UPPER,                                            \
        .kernels = &bec_##id##_##lower##_instance.kernels,                         \
        .loops = &bec_##id##_##lower##_instance.loops,                             \
        .plain_chain = {plain_##id, BEC_COUNT(plain_##id)},                        \
        .tabled_chain = {tabled_##id, BEC_COUNT(tabled_##id)},                     \
        .powers = powers_##id,                                                     \
        .power_count = BEC_SMALL ? 0 : BEC_COUNT(powers_##id),                     \
        .matrices = &matrices_##id##_##lower,                                      \
    };

#define DEFINE_FIELD(id, EACH_BACKEND)                                                             \
    static const bec_chain_step plain_##id[] = {BEC_##id##_PLAIN_CHAIN},                           \
                                tabled_##id[] = {DEFAULT_CHAIN(id)};                               \
    _Static_assert(BEC_COUNT(plain_##id) <= BEC_MAX_CHAIN_STEPS &&                                 \
                       BEC_COUNT(tabled_##id) <= BEC_MAX_CHAIN_STEPS,                              \
                   "a chain is too long");                                                         \
    static const uint16_t powers_##id[] = {BEC_##id##_POWERS};                                     \
    _Static_assert(8 * (MATRICES_WORDS(id) + BEC_BASE_TABLE_WORDS(BEC_##id##_DEGREE)) < 512 << 10, \
                   "the tables of one curve must stay under 512 KiB");                             \
    EACH_BACKEND(DEFINE_HANDLE, id)

BEC_EACH_FIELD(DEFINE_FIELD)

#define HANDLE(id, lower, UPPER) [BEC_BACKEND_##UPPER - 1] = &bec_field_##id##_##lower,
#define HANDLES(id, EACH_BACKEND) {EACH_BACKEND(HANDLE, id)},
static const bec_field *const fields[][BEC_BACKEND_COUNT] = {BEC_EACH_FIELD(HANDLES)};

const bec_field *bec_field_at(size_t index, bec_backend backend) {
    backend = bec_backend_resolve(backend);
    if (index >= FIELD_COUNT || backend == BEC_BACKEND_AUTO)
        return NULL;
    const bec_field *F = fields[index][backend - 1];
    return F != NULL ? F : fields[index][0];
}

const bec_field *bec_field_named(const char *name, bec_backend backend) {
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        if (strcmp(fields[i][0]->name, name) == 0)
            return bec_field_at(i, backend);
    }
    return NULL;
}
