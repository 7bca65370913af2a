/* The field kernels: all that a backend supplies. Each is compiled once for each field, as the function
 * bec_<field>_<backend>_<kernel>, runs in constant time, and is proved from its machine code.
 *
 * A polynomial is an array of little-endian 64-bit words. With N = BEC_WORDS(m):
 *
 *   reduced  N words, of degree below m
 *   loose    any N words; it stands for its remainder modulo f
 *   wide     any 2N words
 *   pair     2N words: two elements of N words, one after the other
 *
 * Inputs are loose and outputs reduced unless a comment says otherwise. An output may start at the same
 * address as any input but a matrix. Two outputs must not overlap. */
#ifndef BEC_KERNELS_H
#define BEC_KERNELS_H

#include "compiler.h"
#include "fields.h"

/* A linear map is stored as the images of z^0, z^1, ..., each reduced. Word j of image i is at this index, so
 * that four images advance together; the images that pad the count to a multiple of four are zero. */
#define BEC_MATRIX_INDEX(words, i, j) (((size_t)(i) / 4 * (words) + (size_t)(j)) * 4 + (size_t)(i) % 4)
#define BEC_MATRIX_WORDS(m) ((size_t)(((m) + 3) / 4) * 4 * BEC_WORDS(m))

typedef void bec_unary_kernel(uint64_t *c, const uint64_t *a);
typedef void bec_binary_kernel(uint64_t *c, const uint64_t *a, const uint64_t *b);
typedef void bec_ab_cd_kernel(uint64_t *r, const uint64_t *a, const uint64_t *b, const uint64_t *c,
                              const uint64_t *d);

typedef struct bec_kernels {
    bec_binary_kernel *add;               /* c = a + b, word by word: reduced if both are */
    bec_binary_kernel *mul;               /* c = ab */
    bec_unary_kernel *sqr;                /* c = a^2 */
    bec_unary_kernel *sqr4;               /* c = a^16, by four squarings */
    bec_unary_kernel *sqrt;               /* c^2 = a, for a reduced */
    uint64_t (*trace)(const uint64_t *a); /* Tr(a), for a reduced */
    /* c = the sum of the matrix's images of the terms of a, for a reduced */
    void (*linear)(uint64_t *c, const uint64_t *matrix, const uint64_t *a);

    /* ab and ac, which share the work on a */
    void (*mul_ab_ac)(uint64_t *ab, uint64_t *ac, const uint64_t *a, const uint64_t *b, const uint64_t *c);
    bec_ab_cd_kernel *mul_ab_cd; /* r = ab + cd, with one reduction */

    /* As above, on pairs. */
    bec_binary_kernel *mul_pair;
    bec_unary_kernel *sqr_pair;
    bec_ab_cd_kernel *mul_ab_cd_pair;

    bec_binary_kernel *mul_wide; /* c = ab in GF(2)[z], wide */
    bec_unary_kernel *sqr_wide;  /* c = a^2 in GF(2)[z], wide */

    bec_unary_kernel *normalize;    /* c = a mod f */
    bec_unary_kernel *reduce_loose; /* c is loose and congruent to the wide a */
    bec_unary_kernel *reduce;       /* c = a mod f for a wide, by the faster of the next two */
    bec_unary_kernel *reduce_shift; /* by shifts */
    bec_unary_kernel *reduce_clmul; /* by carry-less multiplication; NULL on the portable backend */
    /* By f = z^283 + (z^7 + 1)(z^5 + 1), for a wide of degree at most 575; NULL on other fields. */
    bec_unary_kernel *reduce_factored;
} bec_kernels;

#endif
