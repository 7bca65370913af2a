/* Times OpenSSL's libcrypto. Besides the standard binary curves it has two yardsticks, `point.mul p256 K J`
 * and `point.mul x25519 K J`: K times the point J G, with `ok` for a result equal to J times the point K G.
 */
#define OPENSSL_SUPPRESS_DEPRECATED /* the direct calls, which have the least overhead */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/ec.h>
#include <openssl/ecdh.h>
#include <openssl/ecdsa.h>
#include <openssl/evp.h>
#include <openssl/objects.h>

#include "timer.h"

enum { MAX_WORDS = 6, MAX_BYTES = 128, X25519_BYTES = 32 };

struct timer_case {
    bool (*run)(timer_case *);
    void (*print)(timer_case *);
    bool succeeded;
    EC_KEY *key;
    const EC_GROUP *group;
    BIGNUM *k, *l, *x, *y;
    EC_POINT *P, *R;
    ECDSA_SIG *signature;
    EVP_PKEY_CTX *derivation[2];
    unsigned char bytes[MAX_BYTES];
    size_t length;
};

static BN_CTX *context;

bool timer_start(const char *name) {
    (void)name;
    context = BN_CTX_new();
    return context != NULL;
}

static bool multiply(timer_case *c, const BIGNUM *of_G, const BIGNUM *of_P) {
    return EC_POINT_mul(c->group, c->R, of_G, of_P == NULL ? NULL : c->P, of_P, context) &&
           EC_POINT_get_affine_coordinates(c->group, c->R, c->x, c->y, context);
}

static bool run_mul(timer_case *c) {
    return multiply(c, NULL, c->k);
}

static bool run_mulgen(timer_case *c) {
    return multiply(c, c->k, NULL);
}

static bool run_mul2(timer_case *c) {
    return multiply(c, c->k, c->l);
}

static bool run_ecdh(timer_case *c) {
    const int length = ECDH_compute_key(c->bytes, sizeof c->bytes, c->P, c->key, NULL);
    c->length = length > 0 ? (size_t)length : 0;
    return length > 0;
}

static bool run_sign(timer_case *c) {
    ECDSA_SIG_free(c->signature);
    c->signature = ECDSA_do_sign(c->bytes, (int)c->length, c->key);
    return c->signature != NULL;
}

static bool run_verify(timer_case *c) {
    return ECDSA_do_verify(c->bytes, (int)c->length, c->signature, c->key) == 1;
}

static bool run_x25519(timer_case *c) {
    c->length = X25519_BYTES;
    return EVP_PKEY_derive(c->derivation[0], c->bytes, &c->length) == 1;
}

static void print_owned(char *hex) {
    printf(" %s", hex);
    OPENSSL_free(hex);
}

static void print_nothing(timer_case *c) {
    (void)c;
    printf("ok");
}

static void print_point(timer_case *c) {
    printf("ok");
    print_owned(EC_POINT_point2hex(c->group, c->R, POINT_CONVERSION_UNCOMPRESSED, context));
}

static void print_bytes(timer_case *c) {
    printf("ok ");
    for (size_t i = 0; i < c->length; i++)
        printf("%02x", c->bytes[i]);
}

static void print_signature(timer_case *c) {
    printf("ok");
    print_owned(BN_bn2hex(ECDSA_SIG_get0_r(c->signature)));
    print_owned(BN_bn2hex(ECDSA_SIG_get0_s(c->signature)));
}

static void print_p256(timer_case *c) {
    const bool same = BN_mul(c->x, c->k, c->l, context) &&
                      EC_POINT_mul(c->group, c->P, c->x, NULL, NULL, context) &&
                      EC_POINT_cmp(c->group, c->P, c->R, context) == 0;
    printf(same ? "ok" : "error the two sides disagree");
}

static void print_x25519(timer_case *c) {
    unsigned char other[X25519_BYTES];
    size_t length = sizeof other;
    const bool same =
        EVP_PKEY_derive(c->derivation[1], other, &length) == 1 && memcmp(other, c->bytes, length) == 0;
    printf(same ? "ok" : "error the two sides disagree");
}

static bool prepare_x25519(timer_case *c, char **args) {
    EVP_PKEY *keys[2] = {NULL, NULL};
    bool good = true;
    for (int i = 0; i < 2; i++) {
        good = good && BN_hex2bn(&c->k, args[i]) && BN_bn2lebinpad(c->k, c->bytes, X25519_BYTES) > 0;
        keys[i] = EVP_PKEY_new_raw_private_key(EVP_PKEY_X25519, NULL, c->bytes, X25519_BYTES);
    }
    for (int i = 0; i < 2; i++) {
        c->derivation[i] = EVP_PKEY_CTX_new(keys[i], NULL);
        good = good && EVP_PKEY_derive_init(c->derivation[i]) == 1 &&
               EVP_PKEY_derive_set_peer(c->derivation[i], keys[1 - i]) == 1;
    }
    EVP_PKEY_free(keys[0]);
    EVP_PKEY_free(keys[1]);
    return good;
}

/* One letter for each argument: k and l are scalars, d a private key, P a point, Q a public key, h a digest,
 * r and s a signature, J the logarithm of P, and - is not used. */
static bool read_argument(timer_case *c, char letter, const char *hex) {
    switch (letter) {
    case 'k':
    case 'r':
        return BN_hex2bn(&c->k, hex);
    case 'l':
        return BN_hex2bn(&c->l, hex);
    case 'd':
        return BN_hex2bn(&c->k, hex) && EC_KEY_set_private_key(c->key, c->k);
    case 'J':
        return BN_hex2bn(&c->l, hex) && EC_POINT_mul(c->group, c->P, c->l, NULL, NULL, context);
    case 'P':
    case 'Q':
        return EC_POINT_hex2point(c->group, hex, c->P, context) != NULL &&
               (letter == 'P' || EC_KEY_set_public_key(c->key, c->P));
    case 'h':
        return OPENSSL_hexstr2buf_ex(c->bytes, sizeof c->bytes, &c->length, hex, '\0');
    case 's':
        c->signature = ECDSA_SIG_new();
        return BN_hex2bn(&c->l, hex) && ECDSA_SIG_set0(c->signature, BN_dup(c->k), BN_dup(c->l));
    default:
        return true;
    }
}

static const struct {
    const char *op, *letters;
    bool (*run)(timer_case *);
    void (*print)(timer_case *);
} operations[] = {
    {"point.mul", "kP", run_mul, print_point},        {"point.mulgen", "k", run_mulgen, print_point},
    {"point.mul2", "klP", run_mul2, print_point},     {"ecdh", "dP", run_ecdh, print_bytes},
    {"ecdsa.sign", "d-h", run_sign, print_signature}, {"ecdsa.verify", "Qhrs", run_verify, print_nothing},
};

static bool prepare(timer_case *c, char **words, size_t count) {
    if (count == 4 && strcmp(words[1], "x25519") == 0) {
        c->run = run_x25519;
        c->print = print_x25519;
        return prepare_x25519(c, words + 2);
    }
    const bool p256 = count == 4 && strcmp(words[1], "p256") == 0;
    c->key = count < 2 ? NULL : EC_KEY_new_by_curve_name(p256 ? NID_X9_62_prime256v1 : OBJ_sn2nid(words[1]));
    for (size_t i = 0; c->key != NULL && i < sizeof operations / sizeof operations[0]; i++) {
        const char *letters = p256 ? "kJ" : operations[i].letters;
        if (strcmp(words[0], operations[i].op) != 0 || count != 2 + strlen(letters))
            continue;
        c->run = operations[i].run;
        c->print = p256 ? print_p256 : operations[i].print;
        c->group = EC_KEY_get0_group(c->key);
        c->P = EC_POINT_new(c->group);
        c->R = EC_POINT_new(c->group);
        c->x = BN_new();
        c->y = BN_new();
        bool good = true;
        for (size_t j = 2; j < count; j++)
            good = good && read_argument(c, letters[j - 2], words[j]);
        return good;
    }
    return false;
}

timer_case *timer_prepare(const char *request) {
    char *copy = strdup(request), *rest = copy, *words[MAX_WORDS];
    timer_case *c = calloc(1, sizeof *c);
    size_t count = 0;
    while (copy != NULL && count < MAX_WORDS && (words[count] = strtok_r(rest, " ", &rest)) != NULL)
        count++;
    if (c != NULL && !prepare(c, words, count)) {
        timer_free(c);
        c = NULL;
    }
    free(copy);
    return c;
}

void timer_run(timer_case *input) {
    input->succeeded = input->run(input);
}

void timer_print_result(timer_case *input) {
    if (input->succeeded)
        input->print(input);
    else
        printf("refused");
}

void timer_free(timer_case *input) {
    EC_KEY_free(input->key);
    BN_free(input->k);
    BN_free(input->l);
    BN_free(input->x);
    BN_free(input->y);
    EC_POINT_free(input->P);
    EC_POINT_free(input->R);
    ECDSA_SIG_free(input->signature);
    EVP_PKEY_CTX_free(input->derivation[0]);
    EVP_PKEY_CTX_free(input->derivation[1]);
    free(input);
}
