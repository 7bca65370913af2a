/* How much stack the public functions take, and that they leave nothing on it that depends on a secret. Each
 * call runs on a stack that this program owns, twice, with different secrets. */
#include <pthread.h>
#include <string.h>

#include "check.h"

enum { PROMISED = 1024 * (!BEC_SMALL ? 48 : BEC_MAX_WORDS <= 5 ? 4 : 8), PAINT = 0xa5, SIZE = 256 * 1024 };
typedef enum {
    GENERATE,
    MUL,
    MULGEN,
    MUL2,
    ECDH,
    SIGN,
    SIGN_DETERMINISTIC,
    SIGN_DSTU,
    PUBLIC_KEY,
    TO_DER,
    FROM_DER,
    UNWIPED,
    VERIFY
} operation;

static _Alignas(4096) unsigned char stack[SIZE], left[2][SIZE];
static size_t deepest;

/* Everything that differs between the runs is here, and not on the stack. */
static struct {
    const bec_curve *C;
    operation op;
    uint64_t state;
    uint8_t key[BEC_MAX_SCALAR_SIZE], out[BEC_MAX_SIGNATURE_SIZE], der[BEC_MAX_KEY_DER_SIZE];
    size_t der_length;
    bec_point Q, R;
    bec_scalar k;
    bec_affine A;
    bec_status status;
    unsigned char *top, *copy;
} job;

/* The first candidate is always in range, so that both runs take the same path. */
static int fill_small(void *context, uint8_t *out, size_t length) {
    fill_seeded(context, out, length);
    out[0] = 0;
    return 0;
}

static int stir_small(void *context, uint8_t *out, const uint8_t *key, size_t size, const uint8_t *message,
                      size_t length) {
    stir(context, out, key, size, message, length);
    out[0] = 0;
    return 0;
}

static bec_status write_key(void) {
    job.der_length = sizeof job.der;
    return bec_private_key_to_der(job.C, job.der, &job.der_length, job.key, bec_scalar_size(job.C),
                                  BEC_KEY_PKCS8);
}

static BEC_NOINLINE bec_status perform(void) {
    static const bec_random random = {fill_small, &job.state};
    static const bec_hmac hmac = {stir_small, NULL, BEC_MAX_HMAC_SIZE};
    const bec_curve *C = job.C;
    const size_t size = bec_scalar_size(C);
    switch (job.op) {
    case GENERATE:
        return bec_generate_key(C, job.out, size, &job.R, &random);
    case MUL:
        return bec_point_mul(C, &job.R, job.key, size, &job.Q);
    case MULGEN:
        return bec_point_mulgen(C, &job.R, job.key, size);
    case MUL2:
        return bec_point_mul2(C, &job.R, job.key, size, job.key, size, &job.Q);
    case ECDH:
        return bec_ecdh_cofactor(C, job.out, bec_field_size(C), job.key, size, &job.Q);
    case SIGN:
        return bec_ecdsa_sign(C, job.out, 2 * size, job.key, size, NULL, 0, &random);
    case SIGN_DETERMINISTIC:
        return bec_ecdsa_sign_deterministic(C, job.out, 2 * size, job.key, size, NULL, 0, &hmac, NULL, 0);
    case SIGN_DSTU:
        return bec_dstu_sign(C, job.out, 2 * size, job.key, size, NULL, 0, &random);
    case PUBLIC_KEY:
        return bec_public_key(C, &job.R, job.key, size);
    case TO_DER:
        return write_key();
    case FROM_DER:
        return bec_private_key_from_der(C, job.out, size, job.der, job.der_length);
    case UNWIPED:
        bec_affine_mulgen(C, &job.A, &job.k);
        return BEC_OK;
    case VERIFY:
        return bec_ecdsa_verify(C, &job.Q, NULL, 0, job.out, 2 * size) == BEC_ERR_SIGNATURE
                   ? BEC_OK
                   : BEC_ERR_ARGUMENT;
    }
    return BEC_ERR_ARGUMENT;
}

static void *on_own_stack(void *unused) {
    const volatile unsigned char *memory = stack;
    job.top = __builtin_frame_address(0);
    job.status = perform();
    for (size_t i = 0; stack + i < job.top; i++) /* no call, which would write over what is left */
        job.copy[i] = memory[i];
    return unused;
}

static void run(const bec_curve *C, operation op, int secret) {
    pthread_attr_t attributes;
    pthread_t thread;
    job.op = op;
    job.copy = left[secret];
    job.k.w[0] = job.state = UINT64_C(0x9e3779b97f4a7c15) >> secret;
    fill_small(&job.state, job.key, bec_scalar_size(C));
    CHECK(C->name, op != FROM_DER || write_key() == BEC_OK);
    memset(stack, PAINT, sizeof stack);
    CHECK(C->name, pthread_attr_init(&attributes) == 0 &&
                       pthread_attr_setstack(&attributes, stack, sizeof stack) == 0 &&
                       pthread_create(&thread, &attributes, on_own_stack, NULL) == 0 &&
                       pthread_join(thread, NULL) == 0);
    CHECK(C->name, job.status == BEC_OK);
    size_t untouched = 0;
    while (untouched < SIZE && job.copy[untouched] == PAINT)
        untouched++;
    const size_t depth = (size_t)(job.top - stack) - untouched;
    deepest = depth > deepest ? depth : deepest;
}

static void test(const bec_curve *C) {
    job.C = C;
    run(C, GENERATE, 0); /* the first use, which builds tables */
    job.Q = job.R;
    for (int op = GENERATE; op <= UNWIPED; op++) {
        if (C->oid_length == 0 && (op == TO_DER || op == FROM_DER))
            continue;
        run(C, (operation)op, 0);
        run(C, (operation)op, 0);
        run(C, (operation)op, 1);
        /* The internal function is the control: it does leave its secrets behind. */
        CHECK(C->name, (memcmp(left[0], left[1], SIZE) != 0) == (op == UNWIPED));
    }
    run(C, VERIFY, 0);
}

int main(void) {
    const int runs = on_every_curve(test);
    printf("%d curves and backends: at most %zu bytes of stack\n", runs, deepest);
    CHECK("all curves", runs > 0 && deepest < PROMISED);
    return failures != 0;
}
