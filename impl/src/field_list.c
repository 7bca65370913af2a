/* One bec_field for each field and backend that is compiled in. */
#include "bec_backends.h"
#include "bec_config.h"
#include "chains.h"
#include "field.h"

/* BEC_EACH_FIELD names this for a field of one word, and BEC_COMPILED_BACKENDS for any other. */
#define BEC_PORTABLE_BACKEND(X, m) X(m, portable, PORTABLE)

/* A matrix's memory stays untouched, and so costs nothing, until the matrix is first used. */
#define DECLARE_INSTANCE(m, backend, BACKEND)                                                              \
    extern const bec_instance bec_gf##m##_##backend##_instance;                                            \
    static _Alignas(64) uint64_t words_##m##_##backend[(BEC_COUNT(powers_##m) + 1) * BEC_MATRIX_WORDS(m)]; \
    static bec_matrices matrices_##m##_##backend = {.words = words_##m##_##backend};

#define DECLARE_FIELD(m, EACH_BACKEND)                                                                 \
    static const bec_chain_step plain_##m[] = {BEC_CHAIN_##m##_PLAIN},                                 \
                                tabled_##m[] = {BEC_CHAIN_##m##_TABLED};                               \
    _Static_assert(BEC_COUNT(plain_##m) <= BEC_MAX_CHAIN_STEPS &&                                      \
                       BEC_COUNT(tabled_##m) <= BEC_MAX_CHAIN_STEPS,                                   \
                   "a chain is too long");                                                             \
    static const uint16_t powers_##m[] = {BEC_CHAIN_##m##_POWERS};                                     \
    _Static_assert(8 * ((BEC_COUNT(powers_##m) + 1) * BEC_MATRIX_WORDS(m) + BEC_BASE_TABLE_WORDS(m)) < \
                       512 << 10,                                                                      \
                   "the tables of one curve must stay under 512 KiB");                                 \
    EACH_BACKEND(DECLARE_INSTANCE, m)

BEC_EACH_FIELD(DECLARE_FIELD)

#define INSTANCE(degree, lower, UPPER)                                 \
    [BEC_BACKEND_##UPPER - 1] = {                                      \
        .name = "gf" #degree,                                          \
        .m = (degree),                                                 \
        .words = BEC_WORDS(degree),                                    \
        .bytes = ((degree) + 7) / 8,                                   \
        .taps = {BEC_TAPS_##degree},                                   \
        .backend = BEC_BACKEND_##UPPER,                                \
        .kernels = &bec_gf##degree##_##lower##_instance.kernels,       \
        .loops = &bec_gf##degree##_##lower##_instance.loops,           \
        .plain_chain = {plain_##degree, BEC_COUNT(plain_##degree)},    \
        .tabled_chain = {tabled_##degree, BEC_COUNT(tabled_##degree)}, \
        .powers = powers_##degree,                                     \
        .power_count = BEC_COUNT(powers_##degree),                     \
        .matrices = &matrices_##degree##_##lower,                      \
    },
#define FIELD(m, EACH_BACKEND) {EACH_BACKEND(INSTANCE, m)},

static const bec_field fields[][BEC_BACKEND_COUNT] = {BEC_EACH_FIELD(FIELD)};

const bec_field *bec_field_at(size_t index, bec_backend backend) {
    backend = bec_backend_resolve(backend);
    if (index >= BEC_COUNT(fields) || backend == BEC_BACKEND_AUTO)
        return NULL;
    const bec_field *F = &fields[index][backend - 1];
    return F->kernels != NULL ? F : &fields[index][0];
}

const bec_field *bec_field_of_degree(unsigned m, bec_backend backend) {
    for (size_t i = 0; i < BEC_COUNT(fields); i++) {
        if (fields[i][0].m == m)
            return bec_field_at(i, backend);
    }
    return NULL;
}
