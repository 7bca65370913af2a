/* Every public function with each pointer null, each length wrong, and arbitrary bytes for its inputs.
 * Buffers are on the heap at their exact length, so that AddressSanitizer sees any access past it. */
#include <stdlib.h>
#include <string.h>

#include "check.h"
#include "multiword.h"

enum { SLOTS = 5, ROUNDS = 40 };

/* An argument. A function's outputs come first. */
typedef struct {
    void *memory;
    size_t length;
} slot;

static const bec_hmac hmac = {stir, NULL, 32};

#define AT(i) s[i].memory
#define SIZED(i) s[i].memory, s[i].length
#define ROOM(i) s[i].memory, &s[i].length

/* The letters give the kinds of the arguments, in upper case for outputs:
 *
 *   p point      e element       f element bytes   o point octets   c compressed key of DSTU 4145
 *   k scalar     d private key   h digest          x extra data     s signature   t one of DSTU 4145
 *   r DER        u public key in DER               v private key in DER */
#define FUNCTIONS(X)                                                                   \
    X(point_decode, "Po", AT(0), SIZED(1))                                             \
    X(point_encode, "Op", ROOM(0), AT(1), BEC_FORM_HYBRID)                             \
    X(point_validate, "p", AT(0))                                                      \
    X(point_negate, "Pp", AT(0), AT(1))                                                \
    X(point_add, "Ppp", AT(0), AT(1), AT(2))                                           \
    X(point_mul, "Pkp", AT(0), SIZED(1), AT(2))                                        \
    X(point_mulgen, "Pk", AT(0), SIZED(1))                                             \
    X(point_mul2, "Pkkp", AT(0), SIZED(1), SIZED(2), AT(3))                            \
    X(generate_key, "DP", SIZED(0), AT(1), NULL)                                       \
    X(ecdh, "Fdp", SIZED(0), SIZED(1), AT(2))                                          \
    X(ecdh_cofactor, "Fdp", SIZED(0), SIZED(1), AT(2))                                 \
    X(ecdsa_sign, "Sdh", SIZED(0), SIZED(1), SIZED(2), NULL)                           \
    X(ecdsa_verify, "phs", AT(0), SIZED(1), SIZED(2))                                  \
    X(ecdsa_sign_deterministic, "Sdhx", SIZED(0), SIZED(1), SIZED(2), &hmac, SIZED(3)) \
    X(dstu_sign, "Tdh", SIZED(0), SIZED(1), SIZED(2), NULL)                            \
    X(dstu_verify, "pht", AT(0), SIZED(1), SIZED(2))                                   \
    X(dstu_compress, "Cp", SIZED(0), AT(1))                                            \
    X(dstu_decompress, "Pc", AT(0), SIZED(1))                                          \
    X(curve_order, "D", SIZED(0))                                                      \
    X(curve_cofactor, "F", SIZED(0))                                                   \
    X(curve_generator, "P", AT(0))                                                     \
    X(public_key, "Pd", AT(0), SIZED(1))                                               \
    X(public_key_to_der, "Up", ROOM(0), AT(1), BEC_FORM_COMPRESSED)                    \
    X(public_key_from_der, "Pu", AT(0), SIZED(1))                                      \
    X(private_key_to_der, "Vd", ROOM(0), SIZED(1), BEC_KEY_PKCS8)                      \
    X(private_key_from_der, "Dv", SIZED(0), SIZED(1))                                  \
    X(signature_to_der_vartime, "Rs", ROOM(0), SIZED(1))                               \
    X(signature_from_der_vartime, "Sr", SIZED(0), SIZED(1))                            \
    X(element_decode, "Ef", AT(0), SIZED(1))                                           \
    X(element_encode, "Fe", SIZED(0), AT(1))                                           \
    X(element_add, "Eee", AT(0), AT(1), AT(2))                                         \
    X(element_mul, "Eee", AT(0), AT(1), AT(2))                                         \
    X(element_div, "Eee", AT(0), AT(1), AT(2))                                         \
    X(element_sqr, "Ee", AT(0), AT(1))                                                 \
    X(element_sqrt, "Ee", AT(0), AT(1))                                                \
    X(element_inv, "Ee", AT(0), AT(1))                                                 \
    X(element_trace, "Ee", AT(0), AT(1))                                               \
    X(element_halftrace, "Ee", AT(0), AT(1))                                           \
    X(element_solve, "Ee", AT(0), AT(1))

#define DEFINE(name, kinds, ...)                          \
    static bec_status name(const bec_curve *C, slot *s) { \
        return bec_##name(C, __VA_ARGS__);                \
    }
FUNCTIONS(DEFINE)

typedef struct {
    const char *name, *kinds;
    bec_status (*call)(const bec_curve *, slot *);
} function;

#define LIST(name, kinds, ...) {"bec_" #name, kinds, name},
static const function functions[] = {FUNCTIONS(LIST)};

static uint64_t state = 1;

/* A valid value of each kind, by its letter. */
static struct {
    _Alignas(8) uint8_t bytes[BEC_MAX_KEY_DER_SIZE];
    size_t length;
} valid[26];

static slot example(char kind) {
    const int i = (kind | 0x20) - 'a';
    return (slot){valid[i].bytes, valid[i].length};
}

static void make_examples(const bec_curve *C) {
    const size_t field = bec_field_size(C), scalar = bec_scalar_size(C);
    const char kinds[] = "pefokdhsrxtcuv";
    const size_t lengths[] = {sizeof(bec_point),
                              sizeof(bec_element),
                              field,
                              BEC_MAX_POINT_SIZE,
                              field,
                              scalar,
                              32,
                              2 * scalar,
                              BEC_MAX_DER_SIZE,
                              BEC_MAX_EXTRA_SIZE,
                              2 * scalar,
                              field,
                              BEC_MAX_KEY_DER_SIZE,
                              BEC_MAX_KEY_DER_SIZE};
    for (size_t i = 0; i < BEC_COUNT(lengths); i++) {
        valid[kinds[i] - 'a'].length = lengths[i];
        fill_seeded(&state, valid[kinds[i] - 'a'].bytes, lengths[i]);
    }
    const bec_random random = {fill_seeded, &state};
    const slot d = example('d'), h = example('h'), s = example('s'), p = example('p'), f = example('f');
    bec_fe x;
    bec_fe_sqr(C->field, &x, &C->G.x);
    bec_fe_add(C->field, &x, &x, &C->G.x); /* of trace 0 */
    bec_fe_encode(C->field, f.memory, &x);
    CHECK(C->name, bec_element_decode(C, example('e').memory, f.memory, field) == BEC_OK);
    CHECK(C->name, bec_generate_key(C, d.memory, scalar, p.memory, &random) == BEC_OK);
    CHECK(C->name, bec_point_encode(C, example('o').memory, &valid['o' - 'a'].length, p.memory,
                                    BEC_FORM_HYBRID) == BEC_OK);
    CHECK(C->name,
          bec_ecdsa_sign(C, s.memory, s.length, d.memory, scalar, h.memory, h.length, &random) == BEC_OK);
    CHECK(C->name, bec_signature_to_der_vartime(C, example('r').memory, &valid['r' - 'a'].length, s.memory,
                                                s.length) == BEC_OK);
    uint8_t minus_d[BEC_MAX_SCALAR_SIZE];
    bec_scalar k;
    bec_mw_decode(k.w, C->field->words, d.memory, scalar);
    bec_mw_sub(k.w, C->n.w, k.w, C->field->words);
    bec_mw_encode(minus_d, scalar, k.w);
    CHECK(C->name, bec_dstu_sign(C, example('t').memory, 2 * scalar, minus_d, scalar, h.memory, h.length,
                                 &random) == BEC_OK);
    CHECK(C->name, bec_dstu_compress(C, example('c').memory, field, p.memory) == BEC_OK);
    const bec_status expected = C->oid_length > 0 ? BEC_OK : BEC_ERR_UNSUPPORTED;
    CHECK(C->name, bec_public_key_to_der(C, example('u').memory, &valid['u' - 'a'].length, p.memory,
                                         BEC_FORM_COMPRESSED) == expected);
    CHECK(C->name, bec_private_key_to_der(C, example('v').memory, &valid['v' - 'a'].length, d.memory, scalar,
                                          BEC_KEY_PKCS8) == expected);
}

static bool is_output(char kind) {
    return kind < 'a';
}

static bool is_struct(char kind) {
    return strchr("PpEe", kind) != NULL;
}

static bool all_zero(const uint8_t *bytes, size_t length) {
    while (length > 0 && bytes[length - 1] == 0)
        length--;
    return length == 0;
}

/* Calls with valid arguments but for number `which`, which is `odd`. Checks what a failure leaves in the
 * outputs. */
static bec_status attempt(const bec_curve *C, const function *f, size_t which, slot odd) {
    const size_t count = strlen(f->kinds);
    slot given[SLOTS] = {{0}}, s[SLOTS];
    for (size_t i = 0; i < count; i++) {
        const slot from = i == which ? odd : example(f->kinds[i]);
        given[i] = (slot){from.memory == NULL ? NULL : malloc(from.length + (from.length == 0)), from.length};
        if (given[i].memory != NULL && is_output(f->kinds[i]))
            memset(given[i].memory, 0xa5, from.length);
        else if (given[i].memory != NULL)
            memcpy(given[i].memory, from.memory, from.length);
    }
    memcpy(s, given, sizeof s);
    const bec_status status = f->call(C, s);
    for (size_t i = 0; i < count; i++) {
        if (status != BEC_OK && is_output(f->kinds[i]) && given[i].memory != NULL)
            CHECK(f->name, all_zero(given[i].memory, given[i].length));
        free(given[i].memory);
    }
    return status;
}

static bool length_allowed(char kind, size_t length) {
    const size_t right = example(kind).length;
    if (strchr("ORUV", kind))
        return length >= right;
    return kind == 'h' || (kind == 'k' || kind == 'x' ? length <= right : length == right);
}

static void misuse_argument(const bec_curve *C, const function *f, size_t i) {
    const char kind = f->kinds[i];
    const slot good = example(kind);
    _Alignas(8) uint8_t bytes[4 * sizeof(bec_point)] = {0};
    CHECK(f->name, attempt(C, f, i, (slot){NULL, good.length}) == BEC_ERR_ARGUMENT);
    if (is_struct(kind) && !is_output(kind))
        CHECK(f->name, attempt(C, f, i, (slot){bytes, good.length}) == BEC_ERR_ARGUMENT);
    if (!is_struct(kind))
        CHECK(f->name, attempt(C, f, i, (slot){NULL, 0}) ==
                           (is_output(kind) ? BEC_ERR_ARGUMENT : attempt(C, f, i, (slot){bytes, 0})));

    const size_t lengths[] = {0, 1, good.length - 1, good.length + 1, good.length + 256, sizeof bytes};
    memcpy(bytes, good.memory, good.length);
    for (size_t j = 0; !is_struct(kind) && j < BEC_COUNT(lengths); j++) {
        const bec_status status = attempt(C, f, i, (slot){bytes, lengths[j]});
        const bec_status refusal = strchr("oruv", kind) ? BEC_ERR_ENCODING : BEC_ERR_LENGTH;
        CHECK(f->name, length_allowed(kind, lengths[j]) ? status == BEC_OK || status == BEC_ERR_SIGNATURE
                                                        : status == refusal);
    }

    /* One byte changed, or all of them. The multiplications are slow and treat all scalars alike. */
    for (int round = 0; !is_output(kind) && round < (strchr("kdhstx", kind) ? 2 : ROUNDS); round++) {
        const size_t place = state % good.length, whole = round % 4 == 1;
        memcpy(bytes, good.memory, good.length);
        fill_seeded(&state, bytes + (whole ? 0 : place), whole ? good.length : 1);
        const bool unused = kind == 'p' && !whole &&
                            place % BEC_MAX_FIELD_SIZE >= 8 * (size_t)C->field->words &&
                            place < 2 * (size_t)BEC_MAX_FIELD_SIZE;
        if (unused || memcmp(bytes, good.memory, good.length) == 0)
            continue;
        const bec_status status = attempt(C, f, i, (slot){bytes, good.length});
        if (kind == 'p' || kind == 'o')
            CHECK(f->name, status != BEC_OK || (kind == 'o' && place == 0));
    }
}

static int fail(void *context, uint8_t *out, size_t length) {
    memset(out, 1, length);
    return context == NULL;
}

static int stick(void *context, uint8_t *out, size_t length) {
    memset(out, *(int *)context, length);
    return 0;
}

static void misuse_generators(const bec_curve *C) {
    const size_t size = bec_scalar_size(C);
    int zero = 0, ones = 0xff;
    const bec_random broken[] = {{fail, NULL}, {stick, &zero}, {stick, &ones}, {NULL, NULL}};
    for (size_t i = 0; i < BEC_COUNT(broken); i++) {
        const bec_status expected = broken[i].fill == NULL ? BEC_ERR_ARGUMENT : BEC_ERR_RANDOM;
        uint8_t out[BEC_MAX_SIGNATURE_SIZE];
        bec_point Q;
        CHECK(C->name, bec_generate_key(C, out, size, &Q, &broken[i]) == expected && all_zero(out, size));
        CHECK(C->name,
              bec_ecdsa_sign(C, out, 2 * size, example('d').memory, size, NULL, 0, &broken[i]) == expected);
        CHECK(C->name,
              bec_dstu_sign(C, out, 2 * size, example('d').memory, size, NULL, 0, &broken[i]) == expected);
    }
}

/* Counts its calls down, and fails at 0. */
static int stir_until(void *context, uint8_t *out, const uint8_t *key, size_t size, const uint8_t *message,
                      size_t length) {
    return stir(NULL, out, key, size, message, length) != 0 || --*(int *)context == 0;
}

static bec_status sign_by(const bec_curve *C, const bec_hmac *given) {
    const size_t size = bec_scalar_size(C);
    uint8_t out[BEC_MAX_SIGNATURE_SIZE] = {1};
    const bec_status status =
        bec_ecdsa_sign_deterministic(C, out, 2 * size, example('d').memory, size, NULL, 0, given, NULL, 0);
    CHECK(C->name, all_zero(out, 2 * size) == (status != BEC_OK));
    return status;
}

static void misuse_hmacs(const bec_curve *C) {
    const bec_hmac unusable[] = {
        {NULL, NULL, 32}, {stir, NULL, BEC_MIN_HMAC_SIZE - 1}, {stir, NULL, BEC_MAX_HMAC_SIZE + 1}};
    CHECK(C->name, sign_by(C, NULL) == BEC_ERR_ARGUMENT);
    for (size_t i = 0; i < BEC_COUNT(unusable); i++)
        CHECK(C->name, sign_by(C, &unusable[i]) == BEC_ERR_ARGUMENT);
    int left = 0;
    const bec_hmac counting = {stir_until, &left, BEC_MIN_HMAC_SIZE};
    CHECK(C->name, sign_by(C, &counting) == BEC_OK);
    for (int call = -left; call > 0; call--) {
        left = call;
        CHECK(C->name, sign_by(C, &counting) == BEC_ERR_RANDOM);
    }
}

static void misuse(const bec_curve *C) {
    make_examples(C);
    for (const function *f = functions; f < functions + BEC_COUNT(functions); f++) {
        if (C->oid_length == 0 && strpbrk(f->kinds, "UuVv") != NULL)
            continue;
        CHECK(f->name, attempt(C, f, SLOTS, example('p')) == BEC_OK);
        CHECK(f->name, attempt(NULL, f, SLOTS, example('p')) == BEC_ERR_ARGUMENT);
        for (size_t i = 0; f->kinds[i] != '\0'; i++)
            misuse_argument(C, f, i);
    }
    misuse_generators(C);
    misuse_hmacs(C);

    uint8_t out[BEC_MAX_DER_SIZE];
    size_t room = sizeof out;
    const bec_point *Q = example('p').memory;
    const bec_curve *other = bec_curve_at(C->index == 0, BEC_BACKEND_AUTO);
    CHECK(C->name, other == NULL || bec_point_validate(other, Q) == BEC_ERR_ARGUMENT);
    CHECK(C->name, bec_point_validate(bec_curve_at(C->index, BEC_BACKEND_PORTABLE), Q) == BEC_OK);
    CHECK(C->name,
          bec_public_key_to_der(C, out, &(size_t){sizeof out}, Q, BEC_FORM_HYBRID) == BEC_ERR_ARGUMENT);
    CHECK(C->name, bec_private_key_to_der(C, out, &(size_t){sizeof out}, example('d').memory,
                                          example('d').length, (bec_key_format)0) == BEC_ERR_ARGUMENT);
    CHECK(C->name, bec_point_encode(C, out, NULL, Q, BEC_FORM_COMPRESSED) == BEC_ERR_ARGUMENT);
    CHECK(C->name, bec_point_encode(C, out, &room, Q, (bec_form)3) == BEC_ERR_ARGUMENT && room == 0);
    CHECK(C->name, bec_signature_to_der_vartime(C, out, NULL, example('s').memory, example('s').length) ==
                       BEC_ERR_ARGUMENT);
}

static void misuse_names(void) {
    const bec_curve *C, *K283 = bec_curve_named("sect283k1", BEC_BACKEND_AUTO);
    const char *const same[] = {"K-283", "k283", " SECT283K1\r\n"}, *const unknown[] = {"", "K-28", "K-2833",
                                                                                        "\xff"};
    for (size_t i = 0; K283 != NULL && i < BEC_COUNT(same); i++)
        CHECK(same[i], bec_curve_by_name(&C, same[i], BEC_BACKEND_AUTO) == BEC_OK &&
                           strcmp(bec_curve_name(C), "sect283k1") == 0);
    for (size_t i = 0; i < BEC_COUNT(unknown); i++)
        CHECK("names",
              bec_curve_by_name(&C, unknown[i], BEC_BACKEND_AUTO) == BEC_ERR_UNSUPPORTED && C == NULL);
    CHECK("names",
          bec_curve_by_name(&C, "K-283", (bec_backend)(BEC_BACKEND_COUNT + 1)) == BEC_ERR_UNSUPPORTED);
    CHECK("names", bec_curve_by_name(&C, NULL, BEC_BACKEND_AUTO) == BEC_ERR_ARGUMENT && C == NULL);
    CHECK("names", bec_curve_by_name(NULL, "K-283", BEC_BACKEND_AUTO) == BEC_ERR_ARGUMENT);
    CHECK("names", bec_curve_of_key(NULL, NULL, 0, BEC_BACKEND_AUTO) == BEC_ERR_ARGUMENT);
    CHECK("names", bec_curve_of_key(&C, NULL, 1, BEC_BACKEND_AUTO) == BEC_ERR_ARGUMENT && C == NULL);
    CHECK("names", bec_curve_of_key(&C, NULL, 0, BEC_BACKEND_AUTO) == BEC_ERR_ENCODING && C == NULL);
    CHECK("names", *bec_curve_oid(NULL) == '\0');
    CHECK("names", *bec_curve_name(NULL) == '\0' && *bec_curve_backend_name(NULL) == '\0');
    CHECK("names", bec_field_size(NULL) == 0 && bec_scalar_size(NULL) == 0);
    for (int status = BEC_OK; status <= BEC_ERR_SIGNATURE + 1; status++)
        CHECK("messages", (strcmp(bec_status_message((bec_status)status), "unknown status") == 0) ==
                              (status > BEC_ERR_SIGNATURE));
}

int main(void) {
    misuse_names();
    const int runs = on_every_curve(misuse);
    CHECK("all curves", runs > 0);
    printf("%zu functions on %d curves and backends\n", BEC_COUNT(functions), runs);
    return failures != 0;
}
