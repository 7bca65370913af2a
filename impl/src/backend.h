/* What one backend gives for one field: the kernels, and the inner loops of scalar multiplication compiled
 * over them from template/loops.h. */
#ifndef BEC_BACKEND_H
#define BEC_BACKEND_H

#include "bec.h"
#include "kernels.h"

typedef struct bec_field bec_field;

/* An element, reduced unless stated. Only the field's first N words are ever read or written. */
typedef struct bec_fe {
    uint64_t w[BEC_MAX_WORDS];
} bec_fe;

/* A point of the prime-order subgroup as {X, L, Z} (formulas.h). Z = 0 is infinity. */
typedef struct bec_lambda {
    bec_fe c[3];
} bec_lambda;

/* A signed odd digit: its bits 0 to 6 choose a table entry, and bit 7 negates it. */
typedef uint8_t bec_digit;
#define BEC_DIGIT_SIGN_SHIFT 7

/* Both table methods cut their digits into two or more parts of `steps` each, the lowest first, and sum each
 * part by itself. From this degree on a part is too short to wrap around the group, so its sum meets no
 * exceptional input. */
#define BEC_SPLIT_MIN_DEGREE 17
#define BEC_MAX_PARTS 4
#define BEC_STEPS(digits, parts) (((digits) + (parts) - 1) / (parts))

/* The tau-adic digits stand four places apart, and so many suffice (tau.h). */
#define BEC_TAU_SPACING 4
#define BEC_TAU_DIGITS(m) (((m) + 2) / 4 + 1)
#define BEC_TAU_STEPS(m, parts) BEC_STEPS(BEC_TAU_DIGITS(m), parts)

/* Fixed-base digits have this many bits. The table has the odd multiples of G for each digit's place. */
#define BEC_BASE_WIDTH(m) (5 - (m) / 512) /* 5, or 4 for the two largest fields */
#define BEC_BASE_DIGITS(m) (((m) + BEC_BASE_WIDTH(m) - 1) / BEC_BASE_WIDTH(m))
#define BEC_BASE_STEPS(m, parts) BEC_STEPS(BEC_BASE_DIGITS(m), parts)
#define BEC_BASE_TABLE_WORDS(m)                                                                  \
    (((size_t)BEC_MAX_PARTS * BEC_BASE_STEPS(m, BEC_MAX_PARTS) << (BEC_BASE_WIDTH(m) - 1)) * 4 * \
     ((BEC_WORDS(m) + 1) / 2))

/* A public function takes less stack than this, as tests/stack.c checks for each compiler that it is built
 * with. Most of it is the tau-adic method's table, if that is used. */
#if BEC_SMALL && defined(__OPTIMIZE_SIZE__)
/* Here most of it is elements, which have room for the largest field. */
#define BEC_STACK_BYTES(words, parts, tau) (640 + 528 * (size_t)BEC_MAX_WORDS)
#elif BEC_UNROLLS
#define BEC_STACK_BYTES(words, parts, tau)                                     \
    ((tau) ? 6144 + ((size_t)(words) + 1) / 2 * (1664 + 512 * (size_t)(parts)) \
           : 6656 + ((size_t)(words) + 1) / 2 * (256 + 256 * (size_t)(parts)))
#else /* the kernels keep their temporaries in memory */
#define BEC_STACK_BYTES(words, parts, tau) \
    (2048 * (size_t)(parts) + (size_t)(words) * (1536 + 256 * (size_t)(parts)))
#endif

/* All run in constant time. A point {x, y} is in the prime-order subgroup, or else the results are
 * meaningless. */
typedef struct bec_loops {
    unsigned parts; /* divides BEC_MAX_PARTS; there are so many sums, and `parts` times `steps` digits */
    /* sums[j] = the sum of alpha(digits[j steps + i]) tau^(4i) P, on a Koblitz curve. */
    void (*tau)(const bec_field *F, bec_lambda *sums, const bec_digit *digits, const bec_fe P[2], int mu);
    /* The abscissas {X, Z} of kP and (k + 1)P, for k < 2^bits, x the abscissa of P, and c^4 = b. */
    void (*ladder)(bec_fe kP[2], bec_fe next[2], const uint64_t *k, unsigned bits, const bec_fe *x,
                   const bec_fe *c);
    /* Fills a table of BEC_BASE_TABLE_WORDS, aligned to 64 bytes, in the backend's own layout. mu is 0 unless
     * the curve is a Koblitz curve. */
    void (*build)(const bec_field *F, void *table, const bec_fe G[2], const bec_fe *a, int mu);
    /* sums[j] = the sum of digits[i] 2^(width i) G over part j. */
    void (*base)(bec_lambda *sums, const bec_digit *digits, const void *table, int mu);
} bec_loops;

typedef struct bec_instance {
    bec_kernels kernels;
    bec_loops loops;
} bec_instance;

/* The backend itself if it is compiled in and this processor runs it, the fastest such for BEC_BACKEND_AUTO,
 * and otherwise BEC_BACKEND_AUTO. */
bec_backend bec_backend_resolve(bec_backend backend);

/* "portable", "pclmul", ... for a backend other than BEC_BACKEND_AUTO. */
const char *bec_backend_label(bec_backend backend);

#endif
