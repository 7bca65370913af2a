/* A linear map in constant time: every image is read, and masked by its bit of a. The four images of a group
 * fill a 256-bit vector, on which AVX has logic but only AVX2 has shifts. */

#if LANES > 1
typedef __m256i group_bits; /* the top bit of word i is that of image i */

BEC_INLINE group_bits top_group(uint64_t x) {
    return _mm256_sllv_epi64(_mm256_set1_epi64x((long long)x), _mm256_set_epi64x(0, 1, 2, 3));
}

/* The mask of a group; moves on to the group below. */
BEC_INLINE __m256 next_mask(group_bits *bits) {
    const __m256i mask = _mm256_cmpgt_epi64(_mm256_setzero_si256(), *bits);
    *bits = _mm256_slli_epi64(*bits, 4);
    return _mm256_castsi256_ps(mask);
}
#else
typedef v1 group_bits; /* the top bits are those of the last two images */

BEC_INLINE group_bits top_group(uint64_t x) {
    return v1_words(x << 1, x);
}

BEC_INLINE __m256 next_mask(group_bits *bits) {
    const v1 first = _mm_cmpgt_epi64(v1_zero(), v1_shl(*bits, 2)), last = _mm_cmpgt_epi64(v1_zero(), *bits);
    *bits = v1_shl(*bits, 4);
    return _mm256_castsi256_ps(_mm256_set_m128i(last, first));
}
#endif

BEC_INLINE v1 sum_of_halves(__m256 a) {
    return _mm_castps_si128(_mm_xor_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps(a, 1)));
}

BEC_INLINE void apply_matrix(uint64_t *c, const uint64_t *matrix, const uint64_t *a) {
    __m256 sums[N];
    BEC_UNROLL for (int j = 0; j < N; j++) {
        sums[j] = _mm256_setzero_ps();
    }
    for (int word = 0; word < N; word++) {
        const int groups = word < N - 1 ? 16 : (M % 64 + 3) / 4;
        group_bits bits = top_group(a[word] << (64 - 4 * groups));
        for (int group = groups - 1; group >= 0; group--) {
            const __m256i *images = (const __m256i *)&matrix[BEC_MATRIX_INDEX(N, 64 * word + 4 * group, 0)];
            const __m256 mask = next_mask(&bits);
            BEC_UNROLL for (int j = 0; j < N; j++) {
                sums[j] = _mm256_xor_ps(
                    sums[j], _mm256_and_ps(mask, _mm256_castsi256_ps(_mm256_loadu_si256(&images[j]))));
            }
        }
    }
    fe result;
    BEC_UNROLL for (int j = 0; j < N; j += 2) {
        const v1 low = sum_of_halves(sums[j]), high = sum_of_halves(sums[j + 1 < N ? j + 1 : j]);
        result.v[j / 2] = v1_xor(v1_lows(low, high), v1_highs(low, high));
    }
    fe_store(c, &result);
}
