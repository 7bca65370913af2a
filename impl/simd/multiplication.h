/* Unreduced products and squares; a part of arithmetic.h.
 *
 * Write a = a_low(Z) + z^64 a_high(Z) with Z = z^128: polynomials in Z whose coefficients are the low and the
 * high words of the vectors. Karatsuba's identity gives ab from three products of such polynomials, and each
 * of those, by Karatsuba again, has its 128-bit coefficients already in place. tuning.h says how many levels
 * of that are used. */

#ifndef BEC_SIMD_WORD_CHOICE
#define BEC_SIMD_WORD_CHOICE
typedef enum { LOW_WORDS, HIGH_WORDS, CROSSED_WORDS } word_choice;
#endif

BEC_INLINE VEC() FE(_clmul)(VEC() x, VEC() y, word_choice words) {
    if (words == LOW_WORDS)
        return VEC(_clmul_low)(x, y);
    return words == HIGH_WORDS ? VEC(_clmul_high)(x, y) : VEC(_clmul_cross)(x, y);
}

#if KARATSUBA_LEVELS > 1
/* The 2k - 1 coefficients of xy for k <= 3 terms, by x_i y_j + x_j y_i = (x_i + x_j)(y_i + y_j) + x_i y_i +
 * x_j y_j. `top` is the product of the last terms, which callers often have already. */
BEC_INLINE void FE(_convolve_short)(VEC() * c, const VEC() * x, const VEC() * y, int k, word_choice words,
                                    VEC() top) {
    VEC() diagonal[3];
    BEC_UNROLL for (int i = 0; i < k; i++) {
        c[i + i] = diagonal[i] = i == k - 1 ? top : FE(_clmul)(x[i], y[i], words);
        if (i > 0)
            c[i + i - 1] = VEC(_zero)();
    }
    BEC_UNROLL for (int i = 1; i < k; i++) {
        BEC_UNROLL for (int j = 0; j < i; j++) {
            const VEC() cross = FE(_clmul)(VEC(_xor)(x[i], x[j]), VEC(_xor)(y[i], y[j]), words);
            c[i + j] = VEC(_xor)(VEC(_xor)(c[i + j], VEC(_xor)(diagonal[i], diagonal[j])), cross);
        }
    }
}

/* The same for k <= 6 terms. */
BEC_INLINE void FE(_convolve)(VEC() * c, const VEC() * x, const VEC() * y, int k, word_choice words,
                              VEC() top) {
    if (k <= 3) {
        FE(_convolve_short)(c, x, y, k, words, top);
        return;
    }
    const int low = (k + 1) / 2, high = k / 2;
    VEC() x_sum[3], y_sum[3], middle[5];
    BEC_UNROLL for (int i = 0; i < low; i++) {
        x_sum[i] = i < high ? VEC(_xor)(x[i], x[low + i]) : x[i];
        y_sum[i] = i < high ? VEC(_xor)(y[i], y[low + i]) : y[i];
    }
    const VEC() low_top = FE(_clmul)(x[low - 1], y[low - 1], words);
    FE(_convolve_short)(c, x, y, low, words, low_top);
    c[low + low - 1] = VEC(_zero)();
    FE(_convolve_short)(&c[low + low], x + low, y + low, high, words, top);
    FE(_convolve_short)(middle, x_sum, y_sum, low, words,
                        high < low ? low_top : FE(_clmul)(x_sum[low - 1], y_sum[low - 1], words));
    BEC_UNROLL for (int i = 0; i < 2 * low - 1; i++) {
        middle[i] = VEC(_xor)(middle[i], i < 2 * high - 1 ? VEC(_xor)(c[i], c[2 * low + i]) : c[i]);
    }
    BEC_UNROLL for (int i = 0; i < 2 * low - 1; i++) {
        c[low + i] = VEC(_xor)(c[low + i], middle[i]);
    }
}

#elif KARATSUBA_LEVELS == 1
/* The 2k - 1 coefficients of xy, term by term. `top` is the product of the last terms. */
BEC_INLINE void FE(_convolve)(VEC() * c, const VEC() * x, const VEC() * y, int k, word_choice words,
                              VEC() top) {
    BEC_UNROLL for (int i = 0; i < k; i++) {
        BEC_UNROLL for (int j = 0; j < k; j++) {
            const VEC() term = i + j == 2 * k - 2 ? top : FE(_clmul)(x[i], y[j], words);
            c[i + j] = i == 0 || j == k - 1 ? term : VEC(_xor)(c[i + j], term);
        }
    }
}
#endif

/* Word by word. A product takes the same half of both its vectors, so b comes in both orders. */
BEC_INLINE void FE(_mul_by_words)(FE(_wide) * c, const FE() * a, const FE() * b) {
    FE(_clear_wide)(c);
    BEC_UNROLL for (int j = 0; j < N; j++) {
        const VEC() y = b->v[j / 2], swapped = VEC(_straddle)(y, y);
        BEC_UNROLL for (int i = 0; i < N; i++) {
            const word_choice half = i % 2 == 0 ? LOW_WORDS : HIGH_WORDS;
            FE(_add_at)(c, i + j, FE(_clmul)(a->v[i / 2], i % 2 == j % 2 ? y : swapped, half));
        }
    }
}

#if KARATSUBA_LEVELS > 0
BEC_INLINE void FE(_mul_wide)(FE(_wide) * c, const FE() * a, const FE() * b) {
    enum { LOWS = VECTORS, HIGHS = N / 2, ROOM = 2 * ((BEC_MAX_WORDS + 1) / 2) };
    VEC() sums[VECTORS], low[ROOM], high[ROOM], middle[ROOM];
    BEC_UNROLL for (int i = 0; i < LOWS; i++) { /* (a_low + a_high, b_low + b_high) */
        const VEC() lows = VEC(_lows)(a->v[i], b->v[i]);
        sums[i] = i < HIGHS ? VEC(_xor)(lows, VEC(_highs)(a->v[i], b->v[i])) : lows;
    }
    const VEC() top = VEC(_clmul_low)(a->v[LOWS - 1], b->v[LOWS - 1]);
    FE(_convolve)(low, a->v, b->v, LOWS, LOW_WORDS, top);
    FE(_convolve)(high, a->v, b->v, HIGHS, HIGH_WORDS, VEC(_clmul_high)(a->v[HIGHS - 1], b->v[HIGHS - 1]));
    FE(_convolve)(middle, sums, sums, LOWS, CROSSED_WORDS,
                  HIGHS < LOWS ? top : VEC(_clmul_cross)(sums[LOWS - 1], sums[LOWS - 1]));
    FE(_clear_wide)(c);
    BEC_UNROLL for (int i = 0; i < 2 * LOWS - 1; i++) {
        FE(_add_at)(c, 2 * i, low[i]);
        FE(_add_at)(c, 2 * i + 1, VEC(_xor)(middle[i], low[i]));
        if (i < 2 * HIGHS - 1) {
            FE(_add_at)(c, 2 * i + 1, high[i]);
            FE(_add_at)(c, 2 * i + 2, high[i]);
        }
    }
}
#else
BEC_INLINE void FE(_mul_wide)(FE(_wide) * c, const FE() * a, const FE() * b) {
    FE(_mul_by_words)(c, a, b);
}
#endif

#if SHUFFLED_VECTORS > 0
/* The squares of the low and of the high nibble of each byte. */
BEC_INLINE void FE(_square_nibbles)(VEC() * low, VEC() * high, VEC() x) {
#ifdef HAVE_GFNI
    *low = VEC(_map_bytes)(x, 0x0100020004000800);
    *high = VEC(_map_bytes)(x, 0x1000200040008000);
#else
    const VEC() nibbles = VEC(_words)(0x0f0f0f0f0f0f0f0f, 0x0f0f0f0f0f0f0f0f);
    const VEC() squares = VEC(_words)(0x1514111005040100, 0x5554515045444140);
    *low = VEC(_lookup)(squares, VEC(_and)(x, nibbles));
    *high = VEC(_lookup)(squares, VEC(_and)(VEC(_shr)(x, 4), nibbles));
#endif
}
#endif

/* Squaring puts a zero after each bit. Done a nibble at a time, it leaves the multiplier free; tuning.h says
 * how many of the low vectors take that way. */
BEC_INLINE void FE(_sqr_wide)(FE(_wide) * c, const FE() * a) {
    FE(_clear_wide)(c);
    BEC_UNROLL for (int i = 0; i < N; i++) {
        const VEC() x = a->v[i / 2];
#if SHUFFLED_VECTORS > 0
        if (i / 2 < SHUFFLED_VECTORS) {
            VEC() low, high;
            FE(_square_nibbles)(&low, &high, x);
            c->even[i] = i % 2 == 0 ? VEC(_zip_low)(low, high) : VEC(_zip_high)(low, high);
            continue;
        }
#endif
        c->even[i] = FE(_clmul)(x, x, i % 2 == 0 ? LOW_WORDS : HIGH_WORDS);
    }
}
