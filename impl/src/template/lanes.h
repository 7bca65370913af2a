/* An `fev` is LANES elements, on which each operation works at once. A backend with several lanes defines
 *
 *   fev, fev_wide, fev_mask and their arithmetic, as for `fe`
 *   fev_join(c, lanes) and fev_split(lanes, a), between an fev and an array of LANES elements
 *   fev_mask_equal(values, value): all ones in each lane whose entry of `values` is `value`; all below 64
 *   with four lanes, fev_mix as in ladder_lanes.h
 *
 * With one lane they are the single element's. */
#if LANES == 1
typedef fe fev;
typedef fe_mask fev_mask;

#define fev_add fe_add
#define fev_add_masked fe_add_masked
#define fev_normalize fe_normalize
#define fev_mul fe_mul
#define fev_sqr fe_sqr
#define fev_mul_ab_cd fe_mul_ab_cd
#define fev_sqr_add_mul fe_sqr_add_mul

BEC_INLINE void fev_join(fev *c, const fe lanes[1]) {
    *c = lanes[0];
}

BEC_INLINE void fev_split(fe lanes[1], const fev *a) {
    lanes[0] = *a;
}

BEC_INLINE fev_mask fev_mask_equal(const uint32_t values[1], uint32_t value) {
    return fe_mask_equal(values[0], value);
}
#endif

/* How many fevs hold `count` elements. */
#define GROUPS(count) (((count) + LANES - 1) / LANES)

/* Between `count` elements and GROUPS(count) fevs. The lanes that are left over repeat elements. */
BEC_INLINE void gather(fev *groups, const fe *elements, int count) {
    BEC_UNROLL for (int g = 0; g < GROUPS(count); g++) {
        fe lanes[LANES];
        BEC_UNROLL for (int lane = 0; lane < LANES; lane++) {
            lanes[lane] = elements[(g * LANES + lane) % count];
        }
        fev_join(&groups[g], lanes);
    }
}

BEC_INLINE void scatter(fe *elements, const fev *groups, int count) {
    BEC_UNROLL for (int g = 0; g < GROUPS(count); g++) {
        fe lanes[LANES];
        fev_split(lanes, &groups[g]);
        BEC_UNROLL for (int lane = 0; lane < LANES; lane++) {
            if (g * LANES + lane < count)
                elements[g * LANES + lane] = lanes[lane];
        }
    }
}

BEC_INLINE fev in_every_lane(fe a) {
    fev c;
    gather(&c, &a, 1);
    return c;
}
