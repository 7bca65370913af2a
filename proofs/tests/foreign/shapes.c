/* Kernels in the shapes that other libraries give them. shapes.toml has their contracts. */
#include <stdint.h>
#include <string.h>

typedef uint64_t u64;
typedef u64 vector __attribute__((vector_size(16)));
typedef struct {
    u64 w[2];
} pair;
typedef struct {
    u64 w[4];
} element;

#ifdef __aarch64__
#include <arm_neon.h>
#define CLMUL(a, b) ((vector)vreinterpretq_u64_p128(vmull_p64(a, b)))
#else
#include <immintrin.h>
#define CLMUL(a, b) ((vector)_mm_clmulepi64_si128(_mm_cvtsi64_si128(a), _mm_cvtsi64_si128(b), 0))
#endif

/* Keeps a compiler from turning a branch into a mask. */
#define BRANCH __asm__ volatile("")

static const int f127[] = {127, 63, 0}, f128[] = {128, 7, 2, 1, 0}, f233[] = {233, 74, 0};
static const int f571[] = {571, 10, 5, 2, 0};

static void product(u64 *c, const u64 *a, const u64 *b, int n) {
    memset(c, 0, 16 * n);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            const vector p = CLMUL(a[i], b[j]);
            c[i + j] ^= p[0];
            c[i + j + 1] ^= p[1];
        }
}

/* Clears the bits of word j from z^m on. */
static void fold(u64 *c, int j, const int *f) {
    const int spare = j == f[0] / 64 ? f[0] % 64 : 0;
    const u64 t = c[j] >> spare << spare;
    c[j] ^= t;
    for (const int *e = f + 1; e[-1] != 0; e++) {
        const int word = j - (f[0] - *e) / 64, bit = (f[0] - *e) % 64;
        c[word] ^= t >> bit;
        if (bit != 0 && word > 0)
            c[word - 1] ^= t << (64 - bit);
    }
}

static void reduce(u64 *out, u64 *c, const int *f) {
    const int n = (f[0] + 63) / 64;
    for (int j = 2 * n - 1; j >= f[0] / 64; j--)
        fold(c, j, f);
    memmove(out, c, 8 * n);
}

static void multiply(u64 *out, const u64 *a, const u64 *b, const int *f) {
    u64 c[18];
    product(c, a, b, (f[0] + 63) / 64);
    reduce(out, c, f);
}

/* How the arguments are passed. */

void output_last(const u64 *a, const u64 *b, u64 *c) {
    multiply(c, a, b, f233);
}

void in_place(u64 *a, const u64 *b) {
    multiply(a, a, b, f233);
}

void accumulate(u64 *c, const u64 *a, const u64 *b) {
    u64 t[4];
    multiply(t, a, b, f233);
    for (int i = 0; i < 4; i++)
        c[i] ^= t[i];
}

void reduce_in_place(u64 *c) {
    reduce(c, c, f233);
}

pair by_value(pair a, pair b) {
    multiply(a.w, a.w, b.w, f127);
    return a;
}

pair on_the_stack(long one, long two, long three, long four, long five, pair a, long six, pair b) {
    return one + two + three + four + five + six == 21 ? by_value(a, b) : a;
}

vector in_vectors(vector a, vector b) {
    u64 x[] = {a[0], a[1]}, y[] = {b[0], b[1]};
    multiply(x, x, y, f128);
    return (vector){x[0], x[1]};
}

element large_result(const element *a, const element *b) {
    element c;
    multiply(c.w, a->w, b->w, f233);
    return c;
}

typedef struct {
    long words;
    const u64 *factor;
    u64 scratch[8];
} context;

void with_context(context *ctx, u64 *c, const u64 *a) {
    product(ctx->scratch, a, ctx->factor, (int)ctx->words);
    reduce(c, ctx->scratch, f233);
}

int have_clmul;

void by_flag(u64 *c, const u64 *a, const u64 *b) {
    multiply(c, a, have_clmul ? b : a, f233);
}

static __attribute__((used)) void hidden(u64 *c, const u64 *a) {
    multiply(c, a, a, f233);
}

/* How the elements are stored. */

void big_endian(uint8_t *c, const uint8_t *a, const uint8_t *b) {
    u64 x[4] = {0}, y[4] = {0};
    for (int i = 0; i < 30; i++) {
        x[i / 8] |= (u64)a[29 - i] << i % 8 * 8;
        y[i / 8] |= (u64)b[29 - i] << i % 8 * 8;
    }
    multiply(x, x, y, f233);
    for (int i = 0; i < 30; i++)
        c[29 - i] = (uint8_t)(x[i / 8] >> i % 8 * 8);
}

static void reflect(uint8_t *to, const uint8_t *from) {
    for (int i = 0; i < 16; i++) {
        unsigned x = from[i];
        x = (x & 0x55) << 1 | (x >> 1 & 0x55);
        x = (x & 0x33) << 2 | (x >> 2 & 0x33);
        to[i] = (uint8_t)(x << 4 | x >> 4);
    }
}

void reflected_input(u64 *c, const uint8_t *a, const u64 *b) {
    u64 x[2];
    reflect((uint8_t *)x, a);
    multiply(c, x, b, f128);
}

void ghash(uint8_t *c, const uint8_t *a, const uint8_t *b) {
    u64 y[2];
    reflect((uint8_t *)y, b);
    reflected_input(y, a, y);
    reflect(c, (uint8_t *)y);
}

/* Five limbs of 32 bits, modulo z^131 + z^8 + z^3 + z^2 + 1. */
void limbs32(uint32_t *c, const uint32_t *a, const uint32_t *b) {
    static const int f131[] = {131, 8, 3, 2, 0};
    u64 x[3] = {0}, y[3] = {0};
    memcpy(x, a, 20);
    memcpy(y, b, 20);
    multiply(x, x, y, f131);
    memcpy(c, x, 20);
}

/* Four limbs of radix 59, which may overlap. */
void unsaturated(u64 *c, const u64 *a, const u64 *b) {
    u64 x[4], y[4];
    for (int i = 0; i < 4; i++) {
        x[i] = a[i] >> 5 * i ^ (i < 3 ? a[i + 1] << (59 - 5 * i) : 0);
        y[i] = b[i] >> 5 * i ^ (i < 3 ? b[i + 1] << (59 - 5 * i) : 0);
    }
    multiply(x, x, y, f233);
    for (int i = 0; i < 4; i++)
        c[i] = (x[i] << 5 * i ^ (i > 0 ? x[i - 1] >> (64 - 5 * i) : 0)) << 5 >> 5;
}

/* What is computed. */

void montgomery(u64 *c, const u64 *a, const u64 *b) {
    u64 t[5] = {0};
    product(t, a, b, 2);
    for (int i = 0; i < 2; i++) { /* f = z^128 + z^127 + z^126 + z^121 + 1 is 1 modulo z^64 */
        const vector p = CLMUL(t[i], 0xc200000000000000u);
        t[i + 1] ^= p[0];
        t[i + 2] ^= p[1] ^ t[i];
    }
    memcpy(c, t + 2, 16);
}

void lazy(u64 *c, const u64 *a, const u64 *b) {
    u64 t[8];
    product(t, a, b, 4);
    for (int j = 7; j >= 4; j--)
        fold(t, j, f233);
    memcpy(c, t, 32);
}

/* Right for reduced inputs, and wrong for its own outputs. */
void wrong_lazy(u64 *c, const u64 *a, const u64 *b) {
    u64 t[8];
    product(t, a, b, 4);
    t[7] &= (1u << 17) - 1;
    for (int j = 7; j >= 4; j--)
        fold(t, j, f233);
    memcpy(c, t, 32);
}

void unreduced(u64 *c, const u64 *a, const u64 *b) {
    product(c, a, b, 4);
}

/* The root of z modulo z^127 + z^63 + 1 is z^64 + z^32. */
void square_root(u64 *c, const u64 *a) {
    static const u64 root[] = {1ull << 32, 1};
    u64 even = 0, odd[2] = {0};
    for (int i = 0; i < 64; i++) {
        even |= (a[i / 32] >> 2 * i % 64 & 1) << i;
        odd[0] |= (a[i / 32] >> (2 * i % 64 + 1) & 1) << i;
    }
    multiply(c, odd, root, f127);
    c[0] ^= even;
}

void two_results(u64 *r, u64 *s, const u64 *a, const u64 *b, const u64 *c) {
    multiply(s, a, a, f233);
    multiply(r, s, b, f233);
    accumulate(r, a, c);
}

/* Right, and not constant time. */

void comb(u64 *out, const u64 *a, const u64 *b) {
    u64 table[16][9] = {{0}}, c[18] = {0};
    memcpy(table[1], b, sizeof table[1]);
    for (int u = 2; u < 16; u++)
        for (int j = 0; j < 9; j++)
            table[u][j] = u % 2 ? table[u - 1][j] ^ b[j]
                                : table[u / 2][j] << 1 | (j > 0 ? table[u / 2][j - 1] >> 63 : 0);
    for (int k = 60; k >= 0; k -= 4) {
        for (int j = 17; j >= 0; j--)
            c[j] = c[j] << 4 | (j > 0 ? c[j - 1] >> 60 : 0);
        for (int i = 0; i < 9; i++)
            for (int j = 0; j < 9; j++)
                c[i + j] ^= table[a[i] >> k & 15][j];
    }
    reduce(out, c, f571);
}

#define FOUR(x) (x), (x) + 1, (x) + 4, (x) + 5
#define SIXTEEN(x) FOUR(x), FOUR((x) + 0x10), FOUR((x) + 0x40), FOUR((x) + 0x50)
#define SIXTY_FOUR(x) SIXTEEN(x), SIXTEEN((x) + 0x100), SIXTEEN((x) + 0x400), SIXTEEN((x) + 0x500)
static const uint16_t squares[] = {SIXTY_FOUR(0), SIXTY_FOUR(0x1000), SIXTY_FOUR(0x4000), SIXTY_FOUR(0x5000)};
static const uint16_t one_wrong[] = {
    SIXTY_FOUR(0), SIXTY_FOUR(0x1000), SIXTY_FOUR(0x4000), SIXTEEN(0x5000), SIXTEEN(0x5100), SIXTEEN(0x5400),
    FOUR(0x5500),  FOUR(0x5510),       FOUR(0x5540),       0x5550,          0x5551,          0x5555,
    0x5555};

static void square_by(const uint16_t *table, u64 *out, const u64 *a, const int *f) {
    u64 c[18] = {0};
    for (int i = 0; i < (f[0] + 63) / 64 * 8; i++)
        c[i / 4] |= (u64)table[a[i / 8] >> i % 8 * 8 & 255] << i % 4 * 16;
    reduce(out, c, f);
}

void table_square(u64 *out, const u64 *a) {
    square_by(squares, out, a, f571);
}

void wrong_entry(u64 *out, const u64 *a) {
    square_by(one_wrong, out, a, f127);
}

static void times_z(u64 *c) {
    for (int j = 8; j >= 0; j--)
        c[j] = c[j] << 1 | (j > 0 ? c[j - 1] >> 63 : 0);
    if (c[8] >> 59 & 1) {
        BRANCH;
        c[8] ^= 1ull << 59;
        c[0] ^= 0x425;
    }
}

static void add_if(u64 bit, u64 *c, const u64 *b) {
    if (bit) {
        BRANCH;
        for (int j = 0; j < 9; j++)
            c[j] ^= b[j];
    }
}

void from_the_top(u64 *out, const u64 *a, const u64 *b) {
    u64 c[9] = {0};
    for (int i = 570; i >= 0; i--) {
        times_z(c);
        add_if(a[i / 64] >> i % 64 & 1, c, b);
    }
    memcpy(out, c, sizeof c);
}

void from_the_bottom(u64 *out, const u64 *a, const u64 *b) {
    u64 c[9] = {0}, v[9];
    memcpy(v, b, sizeof v);
    for (int i = 0; i < 571; i++) {
        add_if(a[i / 64] >> i % 64 & 1, c, v);
        times_z(v);
    }
    memcpy(out, c, sizeof c);
}

/* Modulo z^63 + z + 1. */
u64 until_zero(u64 a, u64 b) {
    u64 c = 0;
    for (; b != 0; b >>= 1) {
        if (b & 1) {
            BRANCH;
            c ^= a;
        }
        a <<= 1;
        if (a >> 63) {
            BRANCH;
            a ^= 1ull << 63 | 3;
        }
    }
    return c;
}

u64 wrong_on_one_path(u64 a, u64 b) {
    const u64 c = until_zero(a, b);
    if (a >> 7 & 1) {
        BRANCH;
        if (b >> 41 & 1) {
            BRANCH;
            return c ^ 1;
        }
    }
    return c;
}

void skips_zeros(u64 *out, const u64 *a, const u64 *b) {
    u64 c[8];
    if ((a[0] | a[1] | a[2] | a[3]) == 0) {
        memset(out, 0, 32);
        return;
    }
    product(c, a, b, 4);
    for (int j = 7; j >= 3; j--)
        if (c[j] != 0) {
            BRANCH;
            fold(c, j, f233);
        }
    memcpy(out, c, 32);
}

void wrong_at_zero(u64 *out, const u64 *a, const u64 *b) {
    multiply(out, a, b, f233);
    if (a[2] == 0) {
        BRANCH;
        out[0] = 0;
    }
}

/* Each digit of b picks the sum that a goes to. */
u64 buckets(uint32_t a, uint32_t b) {
    u64 sums[4] = {0};
    for (int i = 0; i < 32; i += 2)
        sums[b >> i & 3] ^= (u64)a << i;
    return sums[1] ^ sums[3] ^ (sums[2] ^ sums[3]) << 1;
}

/* Constant time, though a compiler may index the table by digit - (digit - j). */
u64 by_masks(uint32_t a, uint32_t b) {
    const u64 table[] = {0, a, (u64)a << 1, (u64)a << 1 ^ a};
    u64 c = 0;
    for (int i = 30; i >= 0; i -= 2) {
        u64 digit = b >> i & 3, distance = digit;
        c <<= 2;
        for (int j = 0; j < 4; j++, distance--) {
            __asm__("" : "+r"(distance), "+r"(digit));
            u64 mask = ((distance | -distance) >> 63) - 1;
            __asm__("" : "+r"(mask));
            c ^= table[digit - distance] & mask;
        }
    }
    return c;
}

/* ORs a product's word into a copy of itself, and into bits that cancel. */
void overlapping_ors(u64 *c, const u64 *a, const u64 *b) {
    product(c, a, b, 1);
    u64 copy = c[0] << 8, zero = CLMUL(a[0] ^ b[0], b[0])[1] ^ CLMUL(b[0], b[0])[1];
    __asm__("" : "+r"(copy), "+r"(zero));
    c[0] |= copy >> 8;
    c[1] |= zero ^ c[1];
}

#ifdef __x86_64__
void aligned(__m128i *c, const __m128i *a, const __m128i *b) {
    const vector product = in_vectors((vector)_mm_load_si128(a), (vector)_mm_load_si128(b));
    _mm_store_si128(c, (__m128i)product);
}

element large_values(element a, element b) {
    return large_result(&a, &b);
}

#define WIDE __attribute__((target("avx512f,avx512vl,avx512bw,vpclmulqdq,gfni")))

/* Four products in the lanes, joined by ternary logic under masks. */
WIDE static __m256i wide_product(const u64 *a, const u64 *b, __mmask8 middle) {
    const __m512i x = _mm512_maskz_loadu_epi64(3, a), y = _mm512_maskz_loadu_epi64(3, b);
    const __m512i p =
        _mm512_clmulepi64_epi128(_mm512_permutexvar_epi64(_mm512_set_epi64(0, 1, 0, 1, 0, 0, 0, 0), x),
                                 _mm512_permutexvar_epi64(_mm512_set_epi64(0, 1, 0, 0, 0, 1, 0, 0), y), 0);
    return _mm512_castsi512_si256(
        _mm512_ternarylogic_epi64(_mm512_maskz_compress_epi64(0xc3, p), _mm512_maskz_alignr_epi64(6, p, p, 1),
                                  _mm512_maskz_alignr_epi64(middle, p, p, 3), 0x96));
}

WIDE __m256i by_avx512(const u64 *a, const u64 *b) {
    return wide_product(a, b, 6);
}

WIDE __m256i wrong_mask(const u64 *a, const u64 *b) {
    return wide_product(a, b, 2);
}

WIDE __m512i by_gfni(__m256i a) {
    const __m256i low = _mm256_gf2p8affine_epi64_epi8(a, _mm256_set1_epi64x(0x0100020004000800), 0);
    const __m256i high = _mm256_gf2p8affine_epi64_epi8(a, _mm256_set1_epi64x(0x1000200040008000), 0);
    return _mm512_or_si512(_mm512_cvtepu8_epi16(low), _mm512_slli_epi16(_mm512_cvtepu8_epi16(high), 8));
}
#endif
