#include "table.h"

#include "words.h"

void bec_table_append(const bec_field *F, uint64_t *table, unsigned block, unsigned i, const bec_fe *image) {
    uint64_t *row = table + ((size_t)(i / block) << block) * F->words;
    const size_t filled = (size_t)F->words << (i % block);
    for (size_t entry = 0; entry < filled; entry += F->words)
        F->kernels->add(row + filled + entry, row + entry, image->w);
}

BEC_INLINE void apply(unsigned N, bec_fe *c, const uint64_t *row, unsigned block, const bec_fe *a,
                      unsigned bits) {
    uint64_t sum[BEC_MAX_WORDS] = {0};
    for (unsigned i = 0; i < bits; i += block, row += (size_t)N << block) {
        uint64_t u = a->w[i / 64] >> (i % 64);
        if (i % 64 > 48 && i / 64 + 1 < N) /* the block may run into the next word */
            u |= a->w[i / 64 + 1] << (64 - i % 64);
        const uint64_t *entry = row + (u & ((UINT64_C(1) << block) - 1)) * N;
        BEC_UNROLL for (unsigned j = 0; j < N; j++) {
            sum[j] ^= entry[j];
        }
    }
    BEC_UNROLL for (unsigned j = 0; j < N; j++) {
        c->w[j] = sum[j];
    }
}

void bec_table_apply_vartime(const bec_field *F, bec_fe *c, const uint64_t *table, unsigned block,
                             const bec_fe *a, unsigned bits) {
    BEC_WITH_CONSTANT_WORDS(F->words, apply, c, table, block, a, bits)
}
