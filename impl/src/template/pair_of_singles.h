/* The pair operations of a backend that has one lane: each is the single operation, twice. */

typedef struct {
    fe lane[2];
} fe2;

typedef struct {
    fe_mask lane[2];
} fe2_mask;

BEC_INLINE void fe2_join(fe2 *c, const fe *first, const fe *second) {
    *c = (fe2){{*first, *second}};
}

BEC_INLINE void fe2_split(fe *first, fe *second, const fe2 *a) {
    *first = a->lane[0];
    *second = a->lane[1];
}

BEC_INLINE fe2_mask fe2_mask_equal(uint32_t first, uint32_t second, uint32_t value) {
    return (fe2_mask){{fe_mask_equal(first, value), fe_mask_equal(second, value)}};
}

#define BOTH_LANES(call)                     \
    BEC_UNROLL for (int i = 0; i < 2; i++) { \
        call;                                \
    }

BEC_INLINE void fe2_add(fe2 *c, const fe2 *a,
                        const fe2 *b){BOTH_LANES(fe_add(&c -> lane[i], &a->lane[i], &b->lane[i]))}

BEC_INLINE void fe2_add_masked(fe2 *c, const fe2 *a, fe2_mask mask){
    BOTH_LANES(fe_add_masked(&c->lane[i], &a->lane[i], mask.lane[i]))}

BEC_INLINE void fe2_normalize(fe2 *c){BOTH_LANES(fe_normalize(&c->lane[i]))}

BEC_INLINE void fe2_mul(fe2 *c, const fe2 *a,
                        const fe2 *b){BOTH_LANES(fe_mul(&c->lane[i], &a->lane[i], &b->lane[i]))}

BEC_INLINE void fe2_sqr(fe2 *c, const fe2 *a){BOTH_LANES(fe_sqr(&c->lane[i], &a->lane[i]))}

BEC_INLINE void fe2_mul_ab_cd(fe2 *r, const fe2 *a, const fe2 *b, const fe2 *c, const fe2 *d) {
    BOTH_LANES(fe_mul_ab_cd(&r->lane[i], &a->lane[i], &b->lane[i], &c->lane[i], &d->lane[i]))
}
