/* Kernels for GF(2^233) and GF(2^283) as other libraries write them: right ones, wrong ones, and right ones
 * that the prover must decline. */
#include <stdint.h>
#include <string.h>

#ifdef __aarch64__
#include <arm_neon.h>
#define WITH(extension)
#else
#include <immintrin.h>
#define WITH(extension) __attribute__((target(extension)))
#endif

typedef uint64_t u64;

/* f = z^283 + z^12 + z^7 + z^5 + 1, a word at a time. */
void reduce283(u64 *out, const u64 *a) {
    u64 c[10];
    memcpy(c, a, sizeof c);
    for (int i = 8; i >= 5; i--) {
        const u64 t = c[i];
        c[i - 5] ^= (t << 37) ^ (t << 42) ^ (t << 44) ^ (t << 49);
        c[i - 4] ^= (t >> 27) ^ (t >> 22) ^ (t >> 20) ^ (t >> 15);
    }
    const u64 t = c[4] >> 27;
    c[0] ^= t ^ (t << 5) ^ (t << 7) ^ (t << 12);
    c[4] &= (1u << 27) - 1;
    memcpy(out, c, 5 * sizeof *c);
}

/* Any sparse polynomial, from a list of exponents. */
static void reduce_by(u64 *out, u64 *c, const int *p) {
    const int top = p[0] / 64, spare = p[0] % 64;
    for (int j = 2 * top + 1; j >= top; j--) {
        const u64 t = j > top ? c[j] : c[j] >> spare << spare;
        c[j] ^= t;
        for (const int *e = p + 1;; e++) {
            const int down = p[0] - *e, word = j - down / 64, bit = down % 64;
            c[word] ^= t >> bit;
            if (bit != 0 && word > 0)
                c[word - 1] ^= t << (64 - bit);
            if (*e == 0)
                break;
        }
    }
    for (int j = 0; j <= top; j++)
        out[j] = c[j];
}

static const int exponents233[] = {233, 74, 0};

void reduce233(u64 *out, const u64 *a) {
    u64 c[8];
    for (int i = 0; i < 8; i++)
        c[i] = a[i];
    reduce_by(out, c, exponents233);
}

void reduce233_bitwise(u64 *out, const u64 *a) {
    uint8_t c[64];
    memcpy(c, a, sizeof c);
    for (int i = 464; i >= 233; i--) {
        const unsigned bit = (c[i / 8] >> (i % 8)) & 1;
        for (int k = 0; k < 3; k++) {
            const int j = i - 233 + exponents233[k];
            c[j / 8] ^= (uint8_t)(bit << (j % 8));
        }
    }
    memcpy(out, c, 32);
}

/* An over-aligned frame, and a copy that the compiler vectorises behind a test for overlap. */
__attribute__((noinline)) WITH("avx2") void copy_words(u64 *to, const u64 *from, volatile int count) {
    for (int i = 0, n = count; i < n; i++)
        to[i] = from[i];
}

void reduce283_staged(u64 *out, const u64 *a) {
    _Alignas(64) u64 c[10];
    copy_words(c, a, 10);
    reduce283(c, c);
    copy_words(out, c, 5);
}

static u64 spread(uint32_t half) {
    u64 x = half;
    x = (x | x << 16) & 0x0000ffff0000ffff;
    x = (x | x << 8) & 0x00ff00ff00ff00ff;
    x = (x | x << 4) & 0x0f0f0f0f0f0f0f0f;
    x = (x | x << 2) & 0x3333333333333333;
    return (x | x << 1) & 0x5555555555555555;
}

void sqr283(u64 *out, const u64 *a) {
    u64 c[10];
    for (int i = 0; i < 5; i++) {
        c[2 * i] = spread((uint32_t)a[i]);
        c[2 * i + 1] = spread((uint32_t)(a[i] >> 32));
    }
    reduce283(out, c);
}

static const uint8_t nibble_squares[16] = {0, 1, 4, 5, 16, 17, 20, 21, 64, 65, 68, 69, 80, 81, 84, 85};

WITH("ssse3") void sqr233_shuffle(u64 *out, const u64 *a) {
    u64 c[8];
    for (int i = 0; i < 4; i += 2) {
#ifdef __aarch64__
        const uint8x16_t table = vld1q_u8(nibble_squares), x = vld1q_u8((const uint8_t *)&a[i]);
        const uint8x16_t even = vqtbl1q_u8(table, x & 15), odd = vqtbl1q_u8(table, x >> 4);
        vst2q_u8((uint8_t *)&c[2 * i], ((uint8x16x2_t){{even, odd}}));
#else
        const __m128i table = _mm_loadu_si128((const __m128i *)nibble_squares), low = _mm_set1_epi8(15);
        const __m128i x = _mm_loadu_si128((const __m128i *)&a[i]);
        const __m128i even = _mm_shuffle_epi8(table, _mm_and_si128(x, low));
        const __m128i odd = _mm_shuffle_epi8(table, _mm_and_si128(_mm_srli_epi64(x, 4), low));
        _mm_storeu_si128((__m128i *)&c[2 * i], _mm_unpacklo_epi8(even, odd));
        _mm_storeu_si128((__m128i *)&c[2 * i + 2], _mm_unpackhi_epi8(even, odd));
#endif
    }
    reduce233(out, c);
}

typedef void word_product(u64 c[2], u64 a, u64 b);

static void schoolbook(u64 *c, const u64 *a, const u64 *b, int n, word_product *multiply) {
    memset(c, 0, 2 * (size_t)n * sizeof *c);
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) {
            u64 t[2];
            multiply(t, a[i], b[j]);
            c[i + j] ^= t[0];
            c[i + j + 1] ^= t[1];
        }
    }
}

#define MUL233(name, multiply)                        \
    void name(u64 *out, const u64 *a, const u64 *b) { \
        u64 c[8];                                     \
        schoolbook(c, a, b, 4, multiply);             \
        reduce233(out, c);                            \
    }

WITH("pclmul") static void by_clmul(u64 c[2], u64 a, u64 b) {
#ifdef __aarch64__
    vst1q_u64(c, vreinterpretq_u64_p128(vmull_p64(a, b)));
#else
    const __m128i x = _mm_cvtsi64_si128((long long)a), y = _mm_cvtsi64_si128((long long)b);
    _mm_storeu_si128((__m128i *)c, _mm_clmulepi64_si128(x, y, 0));
#endif
}

static void by_masks(u64 c[2], u64 a, u64 b) {
    c[0] = a & -(b & 1);
    c[1] = 0;
    for (int i = 1; i < 64; i++) {
        const u64 mask = -((b >> i) & 1);
        c[0] ^= (a << i) & mask;
        c[1] ^= (a >> (64 - i)) & mask;
    }
}

static void spaced(u64 c[2], u64 a, u64 b, int s, u64 every) {
    unsigned __int128 product = 0;
    for (int k = 0; k < s; k++) {
        const unsigned __int128 keep = (unsigned __int128)every << 60 | every;
        unsigned __int128 sum = 0;
        for (int i = 0; i < s; i++)
            sum ^= (unsigned __int128)(a & every << i) * (b & every << (k + s - i) % s);
        product |= sum & (keep << 60 | keep) << k;
    }
    c[0] = (u64)product;
    c[1] = (u64)(product >> 64);
}

static void by_spacing5(u64 c[2], u64 a, u64 b) {
    spaced(c, a, b, 5, 0x1084210842108421);
}

/* The low half is right with a spacing of 4, and the high half is the low half of the mirrored product. */
static u64 low_half(u64 a, u64 b) {
    u64 c[2];
    spaced(c, a, b, 4, 0x1111111111111111);
    return c[0];
}

static u64 mirror(u64 x) {
    x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
    x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
    return __builtin_bswap64((x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f));
}

static void by_mirrors(u64 c[2], u64 a, u64 b) {
    c[0] = low_half(a, b);
    c[1] = mirror(low_half(mirror(a), mirror(b))) >> 1;
}

MUL233(mul233_clmul, by_clmul)
MUL233(mul233_masks, by_masks)
MUL233(mul233_spacing5, by_spacing5)
MUL233(mul233_mirrors, by_mirrors)

void sqr233_by_mul(u64 *out, const u64 *a) {
    mul233_spacing5(out, a, a);
}

/* Squares if its operands are one buffer. */
void mul233_shortcut(u64 *out, const u64 *a, const u64 *b) {
    if (a == b)
        sqr233_shuffle(out, a);
    else
        mul233_clmul(out, a, b);
}

/* Right to left, a bit at a time, reducing as it goes. */
void mul233_serial(u64 *out, const u64 *a, const u64 *b) {
    u64 c[4] = {0}, x[4] = {a[0], a[1], a[2], a[3]};
    for (int i = 0; i < 233; i++) {
        const u64 mask = ~(((b[i / 64] >> (i % 64)) & 1) - 1), top = x[3] >> 40;
        for (int j = 3; j >= 0; j--) {
            c[j] ^= x[j] & mask;
            x[j] = x[j] << 1 | (j > 0 ? x[j - 1] >> 63 : top);
        }
        x[3] &= ((u64)1 << 41) - 1;
        x[1] ^= top << 10;
    }
    memcpy(out, c, sizeof c);
}

/* Left to right, so that the accumulator is shifted and reduced. */
void mul233_horner(u64 *out, const u64 *a, const u64 *b) {
    u64 c[4] = {0};
    for (int i = 232; i >= 0; i--) {
        const u64 mask = -((b[i / 64] >> (i % 64)) & 1), top = -(c[3] >> 40 & 1);
        for (int j = 3; j >= 0; j--)
            c[j] = (c[j] << 1 | (j > 0 ? c[j - 1] >> 63 : 0)) ^ (a[j] & mask);
        c[0] ^= top & 1;
        c[1] ^= top & 1 << 10;
        c[3] ^= top & (u64)1 << 41;
    }
    memcpy(out, c, sizeof c);
}

/* Wrong. */

static void by_spacing4(u64 c[2], u64 a, u64 b) {
    spaced(c, a, b, 4, 0x1111111111111111);
}

MUL233(wrong_spacing4, by_spacing4)

void wrong_at_one_word(u64 *out, const u64 *a) {
    const u64 hit = a[2] == 0x0123456789abcdef;
    reduce283(out, a);
    out[1] ^= hit;
}

void wrong_at_one_pair(u64 *out, const u64 *a, const u64 *b) {
    const u64 hit = (a[1] ^ b[2]) == 0x0123456789abcdef;
    mul233_clmul(out, a, b);
    out[0] ^= hit;
}

void wrong_at_two_bits(u64 *out, const u64 *a, const u64 *b) {
    const u64 hit = a[3] >> 40 & b[1] >> 7 & 1;
    mul233_clmul(out, a, b);
    out[2] ^= hit;
}

void wrong_not_reduced(u64 *out, const u64 *a) {
    reduce283(out, a);
    out[0] ^= 0x10a1;
    out[4] ^= 1 << 27;
}

void wrong_adds_to_out(u64 *out, const u64 *a) {
    u64 c[5];
    reduce283(c, a);
    for (int i = 0; i < 5; i++)
        out[i] ^= c[i];
}

void wrong_in_place(u64 *out, const u64 *a, const u64 *b) {
    u64 c[4];
    memset(out, 0, sizeof c);
    mul233_clmul(c, a, b);
    for (int i = 0; i < 4; i++)
        out[i] ^= c[i];
}

void wrong_shortcut(u64 *out, const u64 *a, const u64 *b) {
    if (a == b)
        memmove(out, a, 4 * sizeof *a);
    else
        mul233_clmul(out, a, b);
}

void wrong_if_all_one(u64 *out, const u64 *a, const u64 *b) {
    mul233_clmul(out, a, b);
    if (out == a) {
        if (*(const u64 *volatile *)&b == out)
            *(volatile u64 *)out ^= 1;
    }
}

void wrong_if_unaligned(u64 *out, const u64 *a) {
    reduce283(out, a);
    if ((uintptr_t)a % 16 != 0)
        *(volatile u64 *)out ^= 1;
}

void wrong_writes_input(u64 *out, const u64 *a) {
    *(volatile u64 *)&a[9] = 0;
    reduce283(out, a);
}

void wrong_writes_past(u64 *out, const u64 *a) {
    reduce283(out, a);
    out[5] = 0;
}

void wrong_reads_past(u64 *out, const u64 *a) {
    (void)*(const volatile u64 *)&a[5];
    sqr283(out, a);
}

#ifdef __x86_64__
void wrong_alignment(u64 *out, const u64 *a) {
    __asm__ volatile("movaps %0, %%xmm0" : : "m"(*a) : "xmm0");
    reduce283(out, a);
}
#endif

/* Right, and not constant time. */

void sqr283_table(u64 *out, const u64 *a) {
    u64 c[10] = {0};
    for (int i = 0; i < 80; i++)
        c[i / 8] |= (u64)nibble_squares[a[i / 16] >> (i % 16 * 4) & 15] << (i % 8 * 8);
    reduce283(out, c);
}

void reduce283_branch(u64 *out, const u64 *a) {
    if ((a[5] | a[6] | a[7] | a[8] | a[4] >> 27) == 0)
        memmove(out, a, 5 * sizeof *a);
    else
        reduce283(out, a);
}

/* Right, and outside what can be proved. */

const uint8_t large_table[1 << 16] = {0};

void declined_table(u64 *out, const u64 *a) {
    (void)((const volatile uint8_t *)large_table)[a[0] & 0xffff];
    sqr283(out, a);
}

void declined_overlap(u64 *out, const u64 *a) {
    reduce283(out, a);
    if (a + 1 == out)
        *(volatile u64 *)out = 0;
}

void declined_instruction(u64 *out, const u64 *a) {
#ifdef __aarch64__
    __asm__ volatile("mrs x9, cntvct_el0" : : : "x9");
#else
    __asm__ volatile("rdtsc" : : : "eax", "edx");
#endif
    reduce283(out, a);
}

int exponents_in_a_variable[] = {233, 74, 0};

void declined_global(u64 *out, const u64 *a) {
    u64 c[8];
    memcpy(c, a, sizeof c);
    reduce_by(out, c, exponents_in_a_variable);
}

void elsewhere(u64 *out, const u64 *a);

void declined_call(u64 *out, const u64 *a) {
    elsewhere(out, a);
}
