/* A fork while tables are being built: the child finds them claimed and half written, with no thread to
 * finish them. It must neither wait nor trust them. */
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

enum { PATIENCE_SECONDS = 120 };

static void use(const bec_curve *C) {
    const size_t size = bec_scalar_size(C);
    uint8_t key[BEC_MAX_SCALAR_SIZE], octets[BEC_MAX_POINT_SIZE], signature[BEC_MAX_SIGNATURE_SIZE];
    size_t length = sizeof octets;
    bec_point Q;
    CHECK(C->name, bec_generate_key(C, key, size, &Q, NULL) == BEC_OK);
    CHECK(C->name, bec_point_encode(C, octets, &length, &Q, BEC_FORM_COMPRESSED) == BEC_OK);
    CHECK(C->name, bec_point_decode(C, &Q, octets, length) == BEC_OK);
    CHECK(C->name, bec_ecdsa_sign(C, signature, 2 * size, key, size, octets, length, NULL) == BEC_OK);
    CHECK(C->name, bec_ecdsa_verify(C, &Q, octets, length, signature, 2 * size) == BEC_OK);
}

static void claim(bec_once *flag) {
    *flag = 0;
    CHECK("a fresh flag", bec_once_begin(flag));
}

static void fork_while_building(const bec_curve *C) {
    bec_matrices *matrices = C->field->matrices;
    bec_once *const flags[] = {C->base_table_built, &matrices->powers_built, &matrices->halftrace_built};
    for (size_t i = 0; i < BEC_COUNT(flags); i++)
        claim(flags[i]);
    memset(C->base_table, 0xa5, BEC_BASE_TABLE_WORDS(C->field->m) * sizeof(uint64_t));
    memset(matrices->words, 0xa5,
           (C->field->power_count + 1) * BEC_MATRIX_WORDS(C->field->m) * sizeof(uint64_t));
    (void)fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        alarm(PATIENCE_SECONDS);
        use(C);
        (void)fflush(stdout);
        _exit(failures != 0);
    }
    int status = -1;
    CHECK(C->name, child > 0 && waitpid(child, &status, 0) == child && status == 0);
    for (size_t i = 0; i < BEC_COUNT(flags); i++)
        *flags[i] = 0;
}

int main(void) {
    CHECK("all curves", on_every_curve(BEC_SMALL ? use : fork_while_building) > 0); /* which has no tables */
    return failures != 0;
}
