/* A linear map in constant time, as in matrix.h. The eight images of two groups fill N vectors, each half of
 * which is a row: one word of four images. */

BEC_INLINE void add_images(v4 sums[N], const uint64_t *images, v4 masks, int groups) {
    const v4 first = _mm512_shuffle_i64x2(masks, masks, 0x44),
             second = _mm512_shuffle_i64x2(masks, masks, 0xee);
    BEC_UNROLL for (int row = 0; row < groups * N; row += 2) {
        const v4 mask = row + 1 < N ? first : row < N ? masks : second;
        const v4 rows = row + 1 < groups * N
                            ? _mm512_loadu_si512(&images[4 * row])
                            : v4_join(_mm256_loadu_si256((const v2 *)&images[4 * row]), v2_zero());
        sums[row / 2] = v4_xor(sums[row / 2], v4_and(rows, mask));
    }
}

BEC_INLINE void apply_matrix(uint64_t *c, const uint64_t *matrix, const uint64_t *a) {
    enum { LAST_GROUPS = (M - 64 * (N - 1) + 3) / 4 };
    v4 sums[N];
    BEC_UNROLL for (int j = 0; j < N; j++) {
        sums[j] = v4_zero();
    }
    const v4 to_top = _mm512_set_epi64(0, 1, 2, 3, 4, 5, 6, 7);
    for (int word = 0; word < N - 1; word++) {
        const v4 bits = _mm512_sllv_epi64(v4_words(a[word], a[word]), to_top);
        BEC_UNROLL for (int bit = 0; bit < 64; bit += 8) {
            add_images(sums, &matrix[BEC_MATRIX_INDEX(N, 64 * word + bit, 0)],
                       v4_signs(v4_shl(bits, 56 - bit)), 2);
        }
    }
    const v4 bits = _mm512_sllv_epi64(v4_words(a[N - 1], a[N - 1]), to_top);
    BEC_UNROLL for (int bit = 0; bit < 4 * LAST_GROUPS; bit += 8) {
        add_images(sums, &matrix[BEC_MATRIX_INDEX(N, 64 * (N - 1) + bit, 0)],
                   v4_signs(v4_shl(bits, 56 - bit)), bit + 4 < 4 * LAST_GROUPS ? 2 : 1);
    }

    v2 rows[2 * N];
    BEC_UNROLL for (int j = 0; j < N; j++) {
        rows[2 * j] = v4_first(sums[j]);
        rows[2 * j + 1] = v4_second(sums[j]);
    }
    fe result;
    BEC_UNROLL for (int j = 0; j < N; j += 2) {
        const int next = j + 1 < N ? j + 1 : j;
        const v2 low = v2_xor(rows[j], rows[N + j]), high = v2_xor(rows[next], rows[N + next]);
        const v2 both = v2_xor(v2_lows(low, high), v2_highs(low, high));
        result.v[j / 2] = v1_xor(v2_first(both), v2_second(both));
    }
    fe_store(c, &result);
}
