/* Reduction; a part of arithmetic.h. The words above the low N are cleared from the top down, a vector at a
 * time, by z^(64N) = z^SPARE r(z). That leaves a loose element, and normalize clears its SPARE top bits. */

/* c += t z^position r(z) by shifts, where each word of t is below 2^bits. */
BEC_INLINE void FE(_fold_shift)(FE(_wide) * c, VEC() t, int bits, int position) {
    BEC_UNROLL for (int i = 0; i < TAPS; i++) {
        const int word = (position + TAP(i)) / 64, bit = (position + TAP(i)) % 64;
        FE(_add_at)(c, word, bit == 0 ? t : VEC(_shl)(t, bit));
        if (bit + bits > 64)
            FE(_add_at)(c, word + 1, VEC(_shr)(t, 64 - bit));
    }
}

/* c += t z^(64 word + SPARE) r(z) by carry-less products, for one word of t. */
BEC_INLINE void FE(_fold_clmul)(FE(_wide) * c, VEC() t, word_choice which, int word) {
    BEC_UNROLL for (int j = 0; j <= (SPARE + K3) / 64; j++) {
        uint64_t factor = 0;
        BEC_UNROLL for (int i = 0; i < TAPS; i++) {
            factor |= (uint64_t)((SPARE + TAP(i)) / 64 == j) << ((SPARE + TAP(i)) % 64);
        }
        if (factor != 0)
            FE(_add_at)(c, word + j, FE(_clmul)(t, VEC(_words)(factor, factor), which));
    }
}

/* The q of shape.h: for t as one polynomial of 128 bits, or for each of its words if bits <= 64. */
BEC_INLINE VEC() FE(_quotient)(VEC() t, int bits) {
    BEC_UNROLL for (int j = 0; j < QUOTIENT_ROUNDS; j++) {
        const VEC() before = t, high = VEC(_highs)(t, VEC(_zero)());
        BEC_UNROLL for (int i = 0; i < TAPS; i++) {
            const int gap = GAP(i, j), shift = gap % 64;
            if (gap < bits && gap < 64)
                t = VEC(_xor)(t, VEC(_shr)(before, shift));
            if (gap < bits && bits > 64)
                t = VEC(_xor)(t, gap < 64     ? VEC(_shl)(high, 64 - shift)
                                 : shift == 0 ? high
                                              : VEC(_shr)(high, shift));
        }
    }
    return t;
}

BEC_INLINE void FE(_reduce_by)(FE() * c, const FE(_wide) * a, bool by_clmul) {
    FE(_wide) w = *a;
    BEC_UNROLL for (int i = N - 1; i >= VECTORS; i--) {
        const VEC() t = FE(_quotient)(FE(_vector)(&w, i), 128);
        if (by_clmul) {
            FE(_fold_clmul)(&w, t, LOW_WORDS, 2 * i - N);
            FE(_fold_clmul)(&w, t, HIGH_WORDS, 2 * i + 1 - N);
        } else {
            FE(_fold_shift)(&w, t, 64, 128 * i - M);
        }
    }
    if (N % 2 == 1) { /* word N shares a vector with word N - 1 */
        const VEC() t = FE(_quotient)(FE(_vector)(&w, N / 2), 64);
        if (by_clmul)
            FE(_fold_clmul)(&w, t, HIGH_WORDS, 0);
        else
            FE(_fold_shift)(&w, VEC(_highs)(t, VEC(_zero)()), 64, SPARE);
    }
    BEC_UNROLL for (int i = 0; i < VECTORS; i++) {
        c->v[i] = FE(_vector)(&w, i);
    }
}

BEC_INLINE void FE(_reduce_shift)(FE() * c, const FE(_wide) * a) {
    FE(_reduce_by)(c, a, false);
}

BEC_INLINE void FE(_reduce_clmul)(FE() * c, const FE(_wide) * a) {
    FE(_reduce_by)(c, a, true);
}

BEC_INLINE void FE(_reduce)(FE() * c, const FE(_wide) * a) {
    FE(_reduce_by)(c, a, REDUCE_BY_CLMUL);
}

BEC_INLINE void FE(_normalize)(FE() * c) {
    const VEC() last = c->v[VECTORS - 1];
    FE(_wide) w;
    FE(_clear_wide)(&w);
#if NORMALIZE_BY_CLMUL && M - K3 >= SPARE
    const uint64_t r = UINT64_C(1) << K3 | UINT64_C(1) << K2 | UINT64_C(1) << K1 | 1;
    w.even[0] = FE(_clmul)(VEC(_shr)(last, M % 64), VEC(_words)(r, r), N % 2 == 1 ? LOW_WORDS : HIGH_WORDS);
#else
    /* A mask, since dropping the high word compiles to a form of vmovq that valgrind 3.19 cannot decode. */
    const VEC() top =
        N % 2 == 1 ? VEC(_and)(last, VEC(_words)(~TOP_MASK, 0)) : VEC(_highs)(last, VEC(_zero)());
    FE(_fold_shift)(&w, FE(_quotient)(VEC(_shr)(top, M % 64), SPARE), SPARE, 0);
#endif
    BEC_UNROLL for (int i = 0; i <= (SPARE + K3 - 1) / 128; i++) {
        c->v[i] = VEC(_xor)(c->v[i], FE(_vector)(&w, i));
    }
    c->v[VECTORS - 1] =
        VEC(_and)(c->v[VECTORS - 1], VEC(_words)(N % 2 == 1 ? TOP_MASK : UINT64_MAX, TOP_MASK));
}
