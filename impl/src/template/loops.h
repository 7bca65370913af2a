/* The inner loops of the constant-time multiplications (backend.h has their contracts). Elements stay loose,
 * and leave through store_reduced. */
#include "field.h"

/* Set-up code calls one copy of each product; the loops have theirs inlined if the backend says so. */
static BEC_NOINLINE void called_mul(fe2 *c, const fe2 *a, const fe2 *b) {
    fe2_mul(c, a, b);
}

static BEC_NOINLINE void called_sqr(fe2 *c, const fe2 *a) {
    fe2_sqr(c, a);
}

BEC_INLINE void called_mul_ab_cd(fe2 *r, const fe2 *a, const fe2 *b, const fe2 *c, const fe2 *d) {
    fe2 ab;
    called_mul(&ab, a, b);
    called_mul(r, c, d);
    fe2_add(r, r, &ab);
}

#define ELEMENT fe2
#define FORMULA(name, ...) BEC_MAYBE_UNUSED static void called_##name(__VA_ARGS__)
#define ADD fe2_add
#define MUL called_mul
#define SQR called_sqr
#define MUL_AB_CD called_mul_ab_cd
#include "instantiate_formulas.h"

#ifdef TWO_LANES
#define ELEMENT fe2
#define FORMULA(name, ...) BEC_INLINE void paired_##name(__VA_ARGS__)
#define ADD fe2_add
#define MUL fe2_mul
#define SQR fe2_sqr
#define MUL_AB_CD fe2_mul_ab_cd
#define SQR_ADD_MUL fe2_sqr_add_mul
#include "instantiate_formulas.h"

/* The ladder has one point to work on, and fills the lanes with independent products of its step. */
BEC_INLINE void mul_in_lanes(fe *c0, const fe *a0, const fe *b0, fe *c1, const fe *a1, const fe *b1) {
    fe2 a, b;
    fe2_join(&a, a0, a1);
    fe2_join(&b, b0, b1);
    fe2_wide product;
    fe2_mul_wide(&product, &a, &b); /* inlined on every field: the step has only three of these */
    fe2_reduce(&a, &product);
    fe2_split(c0, c1, &a);
}

BEC_INLINE void sqr_in_lanes(fe *c0, const fe *a0, fe *c1, const fe *a1) {
    fe2 a;
    fe2_join(&a, a0, a1);
    fe2_sqr(&a, &a);
    fe2_split(c0, c1, &a);
}

#define MUL_PAIR mul_in_lanes
#define SQR_PAIR sqr_in_lanes
#endif
#define ELEMENT fe
#define FORMULA(name, ...) BEC_INLINE void single_##name(__VA_ARGS__)
#define ADD fe_add
#define MUL fe_mul
#define SQR fe_sqr
#define MUL_AB_CD fe_mul_ab_cd
#define SQR_ADD_MUL fe_sqr_add_mul
#include "instantiate_formulas.h"

/* Two points, one in each lane. */
typedef struct {
    fe2 c[3];
} projective_pair;

typedef struct {
    fe2 c[2];
} affine_pair;

BEC_INLINE fe2 in_both_lanes(const bec_fe *a) {
    return loaded_pair(a->w, a->w);
}

static projective_pair from_affine(const bec_fe P[2]) {
    const fe2 xy[2] = {in_both_lanes(&P[0]), in_both_lanes(&P[1])};
    projective_pair R;
    called_lambda_from_affine(R.c, xy);
    return R;
}

BEC_INLINE projective_pair negated(projective_pair P) {
    fe2_add(&P.c[1], &P.c[1], &P.c[2]);
    return P;
}

/* Lane 0 of P and lane 1 of Q. */
BEC_INLINE projective_pair blended(projective_pair P, const projective_pair *Q) {
    BEC_UNROLL for (int i = 0; i < 3; i++) {
        fe first, second, unused;
        fe2_split(&first, &unused, &P.c[i]);
        fe2_split(&unused, &second, &Q->c[i]);
        fe2_join(&P.c[i], &first, &second);
    }
    return P;
}

BEC_INLINE void swap_lanes(fe2 *c, const fe2 *a) {
    fe first, second;
    fe2_split(&first, &second, a);
    fe2_join(c, &second, &first);
}

/* Divides `count` pairs of finite points by their Z, with one inversion (Montgomery 1987). */
static void normalize_points(const bec_field *F, affine_pair *R, const projective_pair *P, int count) {
    R[0].c[0] = P[0].c[2]; /* R holds the running products until it is written */
    for (int i = 1; i < count; i++)
        called_mul(&R[i].c[0], &R[i - 1].c[0], &P[i].c[2]);

    fe2 inverse, other;
    bec_fe all, unused;
    swap_lanes(&other, &R[count - 1].c[0]);
    called_mul(&inverse, &R[count - 1].c[0], &other);
    store_reduced_pair(all.w, unused.w, inverse);
    bec_fe_inv(F, &all, &all);
    inverse = in_both_lanes(&all);
    called_mul(&inverse, &inverse, &other);

    for (int i = count - 1; i >= 0; i--) {
        fe2 own = inverse;
        if (i > 0) {
            called_mul(&own, &inverse, &R[i - 1].c[0]);
            called_mul(&inverse, &inverse, &P[i].c[2]);
        }
        called_mul(&R[i].c[0], &P[i].c[0], &own);
        called_mul(&R[i].c[1], &P[i].c[1], &own);
    }
}

/* The point that each lane's digit names. Every entry is read. */
BEC_INLINE affine_pair look_up(const affine_pair *table, uint32_t count, bec_digit first, bec_digit second) {
    static const bec_fe zero_words = {{0}}, one_words = {{1}}; /* constants that the compiler can see */
    const fe2 zero = in_both_lanes(&zero_words), one = in_both_lanes(&one_words);
    const uint32_t index = (1U << BEC_DIGIT_SIGN_SHIFT) - 1;
    affine_pair R = {{zero, zero}};
    fe2_add_masked(&R.c[1], &one,
                   fe2_mask_equal(first >> BEC_DIGIT_SIGN_SHIFT, second >> BEC_DIGIT_SIGN_SHIFT, 1));
    BEC_UNROLL for (uint32_t i = 0; i < count; i++) {
        const fe2_mask wanted = fe2_mask_equal(first & index, second & index, i);
        fe2_add_masked(&R.c[0], &table[i].c[0], wanted);
        fe2_add_masked(&R.c[1], &table[i].c[1], wanted);
    }
    return R;
}

/* The two steps of the table methods: R = tau^4 R, and R = R + Q. With one lane, a whole formula on each
 * point in turn is half the code of interleaving the two, and spills less. */
#ifdef TWO_LANES
BEC_INLINE void tau_step(projective_pair *R) {
    for (int i = 0; i < BEC_TAU_SPACING; i++) {
        BEC_UNROLL for (int j = 0; j < 3; j++) {
            fe2_sqr(&R->c[j], &R->c[j]);
        }
    }
}

static BEC_NOINLINE void add_step(projective_pair *R, const affine_pair *Q) {
    paired_lambda_add_mixed(R->c, R->c, Q->c);
}
#else
BEC_INLINE void tau_step(projective_pair *R) {
    for (int lane = 0; lane < 2; lane++) {
        for (int i = 0; i < BEC_TAU_SPACING; i++) {
            BEC_UNROLL for (int j = 0; j < 3; j++) {
                fe_sqr(&R->c[j].lane[lane], &R->c[j].lane[lane]);
            }
        }
    }
}

static BEC_NOINLINE void add_in_lane(projective_pair *R, const affine_pair *Q, int lane) {
    fe sum[3] = {R->c[0].lane[lane], R->c[1].lane[lane], R->c[2].lane[lane]};
    const fe term[2] = {Q->c[0].lane[lane], Q->c[1].lane[lane]};
    single_lambda_add_mixed(sum, sum, term);
    BEC_UNROLL for (int j = 0; j < 3; j++) {
        R->c[j].lane[lane] = sum[j];
    }
}

BEC_INLINE void add_step(projective_pair *R, const affine_pair *Q) {
    add_in_lane(R, Q, 0);
    add_in_lane(R, Q, 1);
}
#endif

/* The one loop of both table methods, from the top digit down. Step i looks in table + i stride. */
BEC_INLINE void sum_halves(bec_lambda halves[2], const bec_digit *digits, int steps, const affine_pair *table,
                           uint32_t entries, size_t stride, bool with_tau) {
    projective_pair R = {0};
    for (int i = steps - 1; i >= 0; i--) {
        const affine_pair Q = look_up(table + (size_t)i * stride, entries, digits[i], digits[steps + i]);
        if (i == steps - 1) {
            R = (projective_pair){{Q.c[0], Q.c[1], in_both_lanes(&bec_fe_one)}};
            continue;
        }
        if (with_tau)
            tau_step(&R);
        add_step(&R, &Q);
    }
    for (int i = 0; i < 3; i++)
        store_reduced_pair(halves[0].c[i].w, halves[1].c[i].w, R.c[i]);
}

static projective_pair frobenius(projective_pair P) {
    for (int i = 0; i < 3; i++)
        called_sqr(&P.c[i], &P.c[i]);
    return P;
}

/* The eight alpha P of tau.h, each in both lanes. */
static void tau_table(const bec_field *F, affine_pair table[8], const bec_fe affine[2], int mu) {
    static const int index[4][2] = {{3, 2}, {6, 5}, {1, 4}, {0, 7}};
    const projective_pair P = from_affine(affine), minus_P = negated(P), tau_P = frobenius(P);
    const projective_pair sP = mu == 1 ? tau_P : negated(tau_P), ssP = frobenius(tau_P);
    projective_pair sums[4], term = blended(P, &minus_P);
    called_lambda_add(sums[0].c, sP.c, term.c);    /* s + 1, s - 1 */
    called_lambda_add(sums[1].c, sP.c, sums[0].c); /* 2s + 1, 2s - 1 */
    term = blended(minus_P, &sums[0]);
    called_lambda_add(sums[2].c, ssP.c, term.c); /* s - 3, 2s - 3 */
    called_lambda_add(term.c, sP.c, sums[1].c);
    term = negated(term);
    sums[3] = blended(P, &term); /* 1, 1 - 3s */

    affine_pair normal[4];
    normalize_points(F, normal, sums, 4);
    for (int i = 0; i < 4; i++) {
        for (int j = 0; j < 2; j++) {
            fe first, second;
            fe2_split(&first, &second, &normal[i].c[j]);
            fe2_join(&table[index[i][0]].c[j], &first, &first);
            fe2_join(&table[index[i][1]].c[j], &second, &second);
        }
    }
}

/* A lane adds alpha P to tau^4 r P, where r is a sum of fewer than `steps` digits. The elements r and
 * tau^4 r +- alpha are odd, so not zero, and their norms are below (16/9) 16^steps < n, so they are not
 * multiples of delta either: no point is infinity, and no two are equal or opposite. The same holds in
 * tau_table. */
static void tau_loop(const bec_field *F, bec_lambda halves[2], const bec_digit *digits, const bec_fe P[2],
                     int mu) {
    affine_pair table[8];
    tau_table(F, table, P, mu);
    sum_halves(halves, digits, BEC_TAU_STEPS(M), table, 8, 0, true);
}

enum { BASE_WIDTH = BEC_BASE_WIDTH(M), BASE_STEPS = BEC_BASE_STEPS(M), BASE_ENTRIES = 1 << (BASE_WIDTH - 1) };
_Static_assert(sizeof(affine_pair) * BASE_STEPS * BASE_ENTRIES <= sizeof(uint64_t) * BEC_BASE_TABLE_WORDS(M),
               "the fixed-base table does not fit");

/* Entry j of step i is (2j + 1) 2^(width i) G in lane 0, and that times 2^(width steps) in lane 1. */
static void build_base(const bec_field *F, void *table, const bec_fe G[2], const bec_fe *a) {
    const fe2 a2 = in_both_lanes(a);
    projective_pair odd[BASE_ENTRIES], twice = from_affine(G);
    for (int i = 0; i < BASE_WIDTH * BASE_STEPS; i++)
        called_lambda_double(twice.c, twice.c, &a2);
    odd[0] = blended(from_affine(G), &twice);
    for (size_t i = 0; i < BASE_STEPS; i++) {
        called_lambda_double(twice.c, odd[0].c, &a2);
        for (int j = 1; j < BASE_ENTRIES; j++)
            called_lambda_add(odd[j].c, odd[j - 1].c, twice.c);
        normalize_points(F, (affine_pair *)table + i * BASE_ENTRIES, odd, BASE_ENTRIES);
        called_lambda_add(odd[0].c, odd[BASE_ENTRIES - 1].c, odd[0].c);
    }
}

/* Up to a power of 2, a lane adds dG to 2^width r G, where the digit d is odd and r is odd. Then r and
 * 2^width r +- d are odd and below 2^(width steps) < n in magnitude: again no exceptional input. */
static void base_loop(bec_lambda halves[2], const bec_digit *digits, const void *table) {
    sum_halves(halves, digits, BASE_STEPS, table, BASE_ENTRIES, BASE_ENTRIES, false);
}

BEC_INLINE void swap_if(fe P[2], fe Q[2], uint32_t bit) {
    const fe_mask mask = fe_mask_equal(bit, 1);
    BEC_UNROLL for (int i = 0; i < 2; i++) {
        fe difference;
        fe_add(&difference, &P[i], &Q[i]);
        fe_add_masked(&P[i], &difference, mask);
        fe_add_masked(&Q[i], &difference, mask);
    }
}

/* It starts from (infinity, P), so leading zeros are steps like any other, and the step has no exceptions. */
static void ladder_loop(bec_fe kP[2], bec_fe next[2], const uint64_t *k, unsigned bits, const bec_fe *x_words,
                        const bec_fe *c_words) {
    const fe x = loaded(x_words->w), c = loaded(c_words->w), one = loaded(bec_fe_one.w);
    fe P[2] = {one, loaded(bec_fe_zero.w)}, Q[2] = {x, one};
    uint32_t swapped = 0;
    for (unsigned i = bits; i-- > 0;) {
        const uint32_t bit = (k[i / 64] >> (i % 64)) & 1;
        swap_if(P, Q, swapped ^ bit);
        swapped = bit;
        single_ladder_step(P, Q, &x, &c);
    }
    swap_if(P, Q, swapped);
    BEC_UNROLL for (int i = 0; i < 2; i++) {
        store_reduced(kP[i].w, P[i]);
        store_reduced(next[i].w, Q[i]);
    }
}
