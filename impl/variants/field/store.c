#include "store.h"

enum { LINE_WORDS = 8 };

static _Alignas(64) uint64_t memory[(size_t)BEC_STORE_MIB << 17];
static atomic_size_t words_used;

/* A hash table with linear probing. A slot is claimed once, by setting its key, and never released. */
typedef struct slot {
    atomic_uint_least32_t key;
    bec_once built;
    uint64_t *table;
} slot;

static slot slots[BEC_STORE_TABLES];

static slot *slot_of(uint_least32_t key) {
    for (size_t probe = 0; probe < BEC_STORE_TABLES; probe++) {
        slot *s = &slots[(((key * UINT64_C(0x9e3779b97f4a7c15)) >> 40) + probe) % BEC_STORE_TABLES];
        uint_least32_t found = atomic_load_explicit(&s->key, memory_order_relaxed);
        if (found == 0 && atomic_compare_exchange_strong(&s->key, &found, key))
            return s;
        if (found == key)
            return s;
    }
    return NULL;
}

static uint64_t *allocate(size_t words) {
    words = (words + LINE_WORDS - 1) / LINE_WORDS * LINE_WORDS;
    size_t start = atomic_load(&words_used);
    do {
        if (words > BEC_COUNT(memory) - start)
            return NULL;
    } while (!atomic_compare_exchange_weak(&words_used, &start, start + words));
    return memory + start;
}

const uint64_t *bec_stored_table(const bec_field *F, bec_table_name name, size_t words,
                                 bec_table_builder *build) {
    slot *s = slot_of((uint_least32_t)F->index << 18 | (unsigned)name.kind << 15 | name.k << 5 | name.block);
    if (s == NULL)
        return NULL;
    if (bec_once_begin(&s->built)) {
        s->table = allocate(words);
        if (s->table != NULL)
            build(F, s->table, name);
        bec_once_end(&s->built);
    }
    return s->table;
}
