/* A linear map in constant time, as in matrix.h. The four images of a group fill two vectors. */

BEC_INLINE void apply_matrix(uint64_t *c, const uint64_t *matrix, const uint64_t *a) {
    v1 sums[N];
    BEC_UNROLL for (int j = 0; j < N; j++) {
        sums[j] = v1_zero();
    }
    const uint64_t *images = matrix;
    for (int word = 0; word < N; word++) {
        const int groups = word < N - 1 ? 16 : (M % 64 + 3) / 4;
        v1 bits = vdupq_n_u64(a[word]);
        for (int group = 0; group < groups; group++) {
            const v1 first = vtstq_u64(bits, v1_words(1, 2)), last = vtstq_u64(bits, v1_words(4, 8));
            bits = v1_shr(bits, 4);
            BEC_UNROLL for (int j = 0; j < N; j++, images += 4) {
                sums[j] = v1_xor(sums[j], v1_and(first, v1_load(images)));
                sums[j] = v1_xor(sums[j], v1_and(last, v1_load(images + 2)));
            }
        }
    }
    fe result;
    BEC_UNROLL for (int j = 0; j < N; j += 2) {
        const v1 low = sums[j], high = sums[j + 1 < N ? j + 1 : j];
        result.v[j / 2] = v1_xor(v1_lows(low, high), v1_highs(low, high));
    }
    fe_store(c, &result);
}
