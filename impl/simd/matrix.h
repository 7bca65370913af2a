/* A linear map in constant time, in 128-bit vectors: every image is read, and masked by its bit of a. */

BEC_INLINE void apply_matrix(uint64_t *c, const uint64_t *matrix, const uint64_t *a) {
    v1 sums[N];
    BEC_UNROLL for (int j = 0; j < N; j++) {
        sums[j] = v1_zero();
    }
    for (int word = 0; word < N; word++) {
        const int groups = word < N - 1 ? 16 : (M % 64 + 3) / 4;
        const uint64_t x = a[word] << (64 - 4 * groups);
        v1 bits = v1_words(x << 1, x); /* the top bits are those of a group's last two images */
        for (int group = groups - 1; group >= 0; group--) {
            const uint64_t *images = &matrix[BEC_MATRIX_INDEX(N, 64 * word + 4 * group, 0)];
            const v1 first = v1_sign_mask(v1_shl(bits, 2)), last = v1_sign_mask(bits);
            BEC_UNROLL for (int j = 0; j < N; j++) {
                sums[j] = v1_xor(sums[j], v1_xor(v1_and(first, v1_load(&images[BEC_MATRIX_INDEX(N, 0, j)])),
                                                 v1_and(last, v1_load(&images[BEC_MATRIX_INDEX(N, 2, j)]))));
            }
            bits = v1_shl(bits, 4);
        }
    }
    fe result;
    BEC_UNROLL for (int j = 0; j < N; j += 2) {
        const v1 next = sums[j + 1 < N ? j + 1 : j];
        result.v[j / 2] = v1_xor(v1_lows(sums[j], next), v1_highs(sums[j], next));
    }
    fe_store(c, &result);
}
