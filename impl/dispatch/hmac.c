/* FIPS 180-4 and RFC 2104, written to be short. A word of 32 bits is held in the low half of one of 64. */
#include "hmac.h"

#include <string.h>

/* The first 64 bits of the fractions of the square roots, and of the cube roots, of the first primes. */
static const uint64_t square_roots[16] = {
    0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
    0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
    0xcbbb9d5dc1059ed8, 0x629a292a367cd507, 0x9159015a3070dd17, 0x152fecd8f70e5939,
    0x67332667ffc00b31, 0x8eb44a8768581511, 0xdb0c2e0d64f98fa7, 0x47b5481dbefa4fa4};
static const uint64_t cube_roots[80] = {
    0x428a2f98d728ae22, 0x7137449123ef65cd, 0xb5c0fbcfec4d3b2f, 0xe9b5dba58189dbbc, 0x3956c25bf348b538,
    0x59f111f1b605d019, 0x923f82a4af194f9b, 0xab1c5ed5da6d8118, 0xd807aa98a3030242, 0x12835b0145706fbe,
    0x243185be4ee4b28c, 0x550c7dc3d5ffb4e2, 0x72be5d74f27b896f, 0x80deb1fe3b1696b1, 0x9bdc06a725c71235,
    0xc19bf174cf692694, 0xe49b69c19ef14ad2, 0xefbe4786384f25e3, 0x0fc19dc68b8cd5b5, 0x240ca1cc77ac9c65,
    0x2de92c6f592b0275, 0x4a7484aa6ea6e483, 0x5cb0a9dcbd41fbd4, 0x76f988da831153b5, 0x983e5152ee66dfab,
    0xa831c66d2db43210, 0xb00327c898fb213f, 0xbf597fc7beef0ee4, 0xc6e00bf33da88fc2, 0xd5a79147930aa725,
    0x06ca6351e003826f, 0x142929670a0e6e70, 0x27b70a8546d22ffc, 0x2e1b21385c26c926, 0x4d2c6dfc5ac42aed,
    0x53380d139d95b3df, 0x650a73548baf63de, 0x766a0abb3c77b2a8, 0x81c2c92e47edaee6, 0x92722c851482353b,
    0xa2bfe8a14cf10364, 0xa81a664bbc423001, 0xc24b8b70d0f89791, 0xc76c51a30654be30, 0xd192e819d6ef5218,
    0xd69906245565a910, 0xf40e35855771202a, 0x106aa07032bbd1b8, 0x19a4c116b8d2d0c8, 0x1e376c085141ab53,
    0x2748774cdf8eeb99, 0x34b0bcb5e19b48a8, 0x391c0cb3c5c95a63, 0x4ed8aa4ae3418acb, 0x5b9cca4f7763e373,
    0x682e6ff3d6b2b8a3, 0x748f82ee5defb2fc, 0x78a5636f43172f60, 0x84c87814a1f0ab72, 0x8cc702081a6439ec,
    0x90befffa23631e28, 0xa4506cebde82bde9, 0xbef9a3f7b2c67915, 0xc67178f2e372532b, 0xca273eceea26619c,
    0xd186b8c721c0c207, 0xeada7dd6cde0eb1e, 0xf57d4f7fee6ed178, 0x06f067aa72176fba, 0x0a637dc5a2c898a6,
    0x113f9804bef90dae, 0x1b710b35131c471b, 0x28db77f523047d84, 0x32caab7b40c72493, 0x3c9ebe0a15c9bebc,
    0x431d67c49c100d4c, 0x4cc5d4becb3e42b6, 0x597f299cfc657e2a, 0x5fcb6fab3ad6faec, 0x6c44198c4a475817};

typedef struct {
    size_t size, count; /* bytes of the digest, and of the message so far */
    unsigned bits;      /* of a word; a block has 16 */
    uint64_t H[8], W[80];
} sha;

static uint64_t low(const sha *s, uint64_t x) {
    return x & (UINT64_MAX >> (64 - s->bits));
}

static uint64_t rotate(const sha *s, uint64_t x, unsigned right) {
    return low(s, x >> right | x << (s->bits - right));
}

static void rounds_of_sha1(sha *s, uint64_t v[8]) {
    static const uint64_t K[4] = {0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6};
    uint64_t *W = s->W;
    for (int t = 0; t < 80; t++) {
        if (t >= 16)
            W[t] = rotate(s, W[t - 3] ^ W[t - 8] ^ W[t - 14] ^ W[t - 16], 31);
        uint64_t f = v[1] ^ v[2] ^ v[3];
        if (t / 20 == 0)
            f = (v[1] & v[2]) ^ (~v[1] & v[3]);
        else if (t / 20 == 2)
            f = (v[1] & v[2]) ^ (v[1] & v[3]) ^ (v[2] & v[3]);
        const uint64_t T = rotate(s, v[0], 27) + f + v[4] + K[t / 20] + W[t];
        memmove(v + 1, v, 4 * sizeof *v);
        v[2] = rotate(s, v[2], 2);
        v[0] = low(s, T);
    }
}

/* Sigma 0 and 1, and then sigma 0 and 1, which end in a shift. */
static uint64_t sigma(const sha *s, int which, uint64_t x) {
    static const uint8_t amounts[2][4][3] = {{{2, 13, 22}, {6, 11, 25}, {7, 18, 3}, {17, 19, 10}},
                                             {{28, 34, 39}, {14, 18, 41}, {1, 8, 7}, {19, 61, 6}}};
    const uint8_t *by = amounts[s->bits / 64][which];
    return rotate(s, x, by[0]) ^ rotate(s, x, by[1]) ^ (which < 2 ? rotate(s, x, by[2]) : x >> by[2]);
}

static void rounds_of_sha2(sha *s, uint64_t v[8]) {
    uint64_t *W = s->W;
    for (int t = 0; t < (s->bits == 64 ? 80 : 64); t++) {
        if (t >= 16)
            W[t] = low(s, sigma(s, 3, W[t - 2]) + W[t - 7] + sigma(s, 2, W[t - 15]) + W[t - 16]);
        const uint64_t T1 = v[7] + sigma(s, 1, v[4]) + ((v[4] & v[5]) ^ (~v[4] & v[6])) +
                            (cube_roots[t] >> (64 - s->bits)) + W[t];
        const uint64_t T2 = sigma(s, 0, v[0]) + ((v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]));
        memmove(v + 1, v, 7 * sizeof *v);
        v[4] = low(s, v[4] + T1);
        v[0] = low(s, T1 + T2);
    }
}

static void absorb(sha *s, uint8_t byte) {
    uint64_t *word = &s->W[s->count / (s->bits / 8) % 16], v[8];
    *word = low(s, *word << 8 | byte);
    if (++s->count % (2 * s->bits) != 0)
        return;
    memcpy(v, s->H, sizeof v);
    (s->size == 20 ? rounds_of_sha1 : rounds_of_sha2)(s, v);
    for (int i = 0; i < 8; i++)
        s->H[i] = low(s, s->H[i] + v[i]);
}

/* The digest of the key, padded to a block and masked, and then the message. */
static void keyed_hash(uint8_t *out, const uint8_t *key, size_t size, uint8_t mask, const uint8_t *message,
                       size_t length) {
    sha s = {.size = size,
             .bits = size > 32 ? 64 : 32,
             .H = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0}};
    const size_t word = s.bits / 8, block = 16 * word;
    for (int i = 0; size != 20 && i < 8; i++)
        s.H[i] = size == 8 * word ? square_roots[i] >> (64 - s.bits) : low(&s, square_roots[8 + i]);
    for (size_t i = 0; i < block; i++)
        absorb(&s, i < size ? key[i] ^ mask : mask);
    for (size_t i = 0; i < length; i++)
        absorb(&s, message[i]);
    const uint64_t total = 8 * (uint64_t)s.count;
    absorb(&s, 0x80);
    while (s.count % block != block - 2 * word)
        absorb(&s, 0);
    for (size_t i = 2 * word; i-- > 0;)
        absorb(&s, i < 8 ? (uint8_t)(total >> (8 * i)) : 0);
    for (size_t i = 0; i < size; i++)
        out[i] = (uint8_t)(s.H[i / word] >> (8 * (word - 1 - i % word)));
}

int bec_hmac_sha(void *context, uint8_t *out, const uint8_t *key, size_t key_length, const uint8_t *message,
                 size_t message_length) {
    (void)context;
    if (key_length != 20 && key_length != 28 && key_length != 32 && key_length != 48 && key_length != 64)
        return -1;
    uint8_t inner[BEC_MAX_HMAC_SIZE];
    keyed_hash(inner, key, key_length, 0x36, message, message_length);
    keyed_hash(out, key, key_length, 0x5c, inner, key_length);
    return 0;
}
