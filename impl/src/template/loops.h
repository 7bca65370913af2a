/* The inner loops of the constant-time multiplications (backend.h has their contracts), for any number of
 * LANES. Elements stay loose, and are reduced as they leave. */
#include "field.h"

/* The table methods sum one part of their digits in each lane, or with one lane two parts in turn. */
enum { PARTS = LANES > 2 ? LANES : 2, PART_GROUPS = PARTS / LANES };
_Static_assert(PARTS <= BEC_MAX_PARTS, "too many lanes");

/* The library holds these functions once for each field and backend. Each copy has a symbol of its own, by
 * which a proof or a profile finds it. */
#define STEP_SYMBOL(name) BEC_PASTE(step_, KERNEL(name))
#define called_mul STEP_SYMBOL(called_mul)
#define called_sqr STEP_SYMBOL(called_sqr)
#define add_points STEP_SYMBOL(add_points)
#define double_points STEP_SYMBOL(double_points)
#define ladder_steps STEP_SYMBOL(ladder_steps)
#define look_up_tau STEP_SYMBOL(look_up_tau)
#define look_up_base STEP_SYMBOL(look_up_base)
#define tau4_step STEP_SYMBOL(tau4_step)
#define add_step_lambda STEP_SYMBOL(add_step_lambda)
#define add_step_a0 STEP_SYMBOL(add_step_a0)
#define add_step_a1 STEP_SYMBOL(add_step_a1)
#define store_sums STEP_SYMBOL(store_sums)
#define tau_loop STEP_SYMBOL(tau_loop)
#define build_base STEP_SYMBOL(build_base)
#define base_loop STEP_SYMBOL(base_loop)
#define ladder_loop STEP_SYMBOL(ladder_loop)

/* Set-up code calls one copy of each product; the loops have theirs inlined if the backend says so. */
static BEC_STEP void called_mul(fev *c, const fev *a, const fev *b) {
    fev_mul(c, a, b);
}

static BEC_STEP void called_sqr(fev *c, const fev *a) {
    fev_sqr(c, a);
}

BEC_INLINE void called_mul_ab_cd(fev *r, const fev *a, const fev *b, const fev *c, const fev *d) {
    fev ab;
    called_mul(&ab, a, b);
    called_mul(r, c, d);
    fev_add(r, r, &ab);
}

#define ELEMENT fev
#define FORMULA(name, ...) BEC_MAYBE_UNUSED static void called_##name(__VA_ARGS__)
#define ADD fev_add
#define MUL called_mul
#define SQR called_sqr
#define MUL_AB_CD called_mul_ab_cd
#include "instantiate_formulas.h"

#define ELEMENT fev
#define FORMULA(name, ...) BEC_INLINE void inlined_##name(__VA_ARGS__)
#define ADD fev_add
#define MUL fev_mul
#define SQR fev_sqr
#define MUL_AB_CD fev_mul_ab_cd
#define SQR_ADD_MUL fev_sqr_add_mul
#include "instantiate_formulas.h"

#if LANES == 2
/* The ladder has one point to work on, and fills two lanes with independent products of its step. */
BEC_INLINE void mul_in_lanes(fe *c0, const fe *a0, const fe *b0, fe *c1, const fe *a1, const fe *b1) {
    fev a, b;
    gather(&a, (const fe[2]){*a0, *a1}, 2);
    gather(&b, (const fe[2]){*b0, *b1}, 2);
    fev_wide product;
    if (LADDER_BY_WORDS) /* inlined on every field: the step has only three of these */
        fev_mul_by_words(&product, &a, &b);
    else
        fev_mul_wide(&product, &a, &b);
    fev_reduce(&a, &product);
    fe c[LANES];
    fev_split(c, &a);
    *c0 = c[0];
    *c1 = c[1];
}

BEC_INLINE void sqr_in_lanes(fe *c0, const fe *a0, fe *c1, const fe *a1) {
    fev a;
    gather(&a, (const fe[2]){*a0, *a1}, 2);
    fev_sqr(&a, &a);
    fe c[LANES];
    fev_split(c, &a);
    *c0 = c[0];
    *c1 = c[1];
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

#if !BEC_SMALL /* which has the ladder only */

/* One point; and a point in each lane, as three coordinates or as a table's entry. Tables are computed in
 * lambda coordinates. On a Koblitz curve, which has mu != 0, the entries are then {Z, S} and the sums
 * {X, S, Z}. On another they are {x, lambda} and {X, L, Z}. */
typedef struct {
    fe c[3];
} projective;

typedef struct {
    fev c[3];
} projective_lanes;

typedef struct {
    fev c[2];
} affine_lanes;

BEC_INLINE void join_points(projective_lanes *R, const projective *const P[LANES]) {
    BEC_UNROLL for (int i = 0; i < 3; i++) {
        fe lanes[LANES];
        BEC_UNROLL for (int lane = 0; lane < LANES; lane++) {
            lanes[lane] = P[lane]->c[i];
        }
        fev_join(&R->c[i], lanes);
    }
}

BEC_INLINE void split_points(projective *const R[LANES], const projective_lanes *P) {
    BEC_UNROLL for (int i = 0; i < 3; i++) {
        fe lanes[LANES];
        fev_split(lanes, &P->c[i]);
        BEC_UNROLL for (int lane = 0; lane < LANES; lane++) {
            R[lane]->c[i] = lanes[lane];
        }
    }
}

/* Puts GROUPS(count) LANES points into lanes. */
BEC_INLINE void gather_points(projective_lanes *R, const projective *P, int count) {
    for (int g = 0; g < GROUPS(count); g++) {
        const projective *lanes[LANES];
        BEC_UNROLL for (int lane = 0; lane < LANES; lane++) {
            lanes[lane] = &P[g * LANES + lane];
        }
        join_points(&R[g], lanes);
    }
}

static BEC_STEP void add_points(projective_lanes *R, const projective_lanes *P, const projective_lanes *Q) {
    called_lambda_add(R->c, P->c, Q->c);
}

static BEC_STEP void double_points(projective_lanes *R, const projective_lanes *P, const fev *a) {
    called_lambda_double(R->c, P->c, a);
}

BEC_INLINE projective from_affine(const bec_fe P[2]) {
    fev lanes[3];
    called_lambda_from_affine(lanes,
                              (const fev[2]){in_every_lane(loaded(P[0].w)), in_every_lane(loaded(P[1].w))});
    projective R;
    BEC_UNROLL for (int i = 0; i < 3; i++) {
        scatter(&R.c[i], &lanes[i], 1);
    }
    return R;
}

BEC_INLINE projective negated(projective P) {
    fe_add(&P.c[1], &P.c[1], &P.c[2]);
    return P;
}

BEC_INLINE projective frobenius(projective P) {
    fev groups[GROUPS(3)];
    gather(groups, P.c, 3);
    for (int g = 0; g < GROUPS(3); g++)
        called_sqr(&groups[g], &groups[g]);
    scatter(P.c, groups, 3);
    return P;
}

typedef struct {
    projective *sum;
    const projective *P, *Q;
} addition;

/* Additions of which none needs another's sum, LANES at a time. Lanes that are left over repeat one. */
BEC_INLINE void add_each(const addition *additions, int count) {
    BEC_UNROLL for (int g = 0; g < GROUPS(count); g++) {
        projective *sums[LANES];
        const projective *P[LANES], *Q[LANES];
        BEC_UNROLL for (int lane = 0; lane < LANES; lane++) {
            const addition *own = &additions[(g * LANES + lane) % count];
            sums[lane] = own->sum;
            P[lane] = own->P;
            Q[lane] = own->Q;
        }
        projective_lanes left, right;
        join_points(&left, P);
        join_points(&right, Q);
        add_points(&left, &left, &right);
        split_points(sums, &left);
    }
}

/* Lane i takes what lane i + distance has, cyclically. */
BEC_INLINE fev rotated(fev a, int distance) {
    fe from[LANES], to[LANES];
    fev_split(from, &a);
    BEC_UNROLL for (int lane = 0; lane < LANES; lane++) {
        to[lane] = from[(lane + distance) % LANES];
    }
    fev_join(&a, to);
    return a;
}

/* c = 1/a in each lane, with one inversion: that of the product of all lanes. */
BEC_INLINE void invert_lanes(const bec_field *F, fev *c, const fev *a) {
    fev others = LANES > 1 ? rotated(*a, 1) : in_every_lane(loaded(bec_fe_one.w));
    BEC_UNROLL for (int distance = 2; distance < LANES; distance++) {
        const fev other = rotated(*a, distance);
        called_mul(&others, &others, &other);
    }
    fe product;
    bec_fe inverse;
    called_mul(c, a, &others);
    scatter(&product, c, 1);
    store_reduced(inverse.w, product);
    bec_fe_inv(F, &inverse, &inverse);
    *c = in_every_lane(loaded(inverse.w));
    called_mul(c, c, &others);
}

/* Makes entries of `count` times LANES finite points, with one inversion (Montgomery 1987). Where X = 1, S is
 * L. So {X, L, Z} is divided by its X on a Koblitz curve, and else by its Z. */
static void normalize_points(const bec_field *F, affine_lanes *R, const projective_lanes *P, int count,
                             int mu) {
    const int divisor = mu != 0 ? 0 : 2, other = 2 - divisor;
    R[0].c[0] = P[0].c[divisor]; /* R holds the running products until it is written */
    for (int i = 1; i < count; i++)
        called_mul(&R[i].c[0], &R[i - 1].c[0], &P[i].c[divisor]);

    fev inverse;
    invert_lanes(F, &inverse, &R[count - 1].c[0]);
    for (int i = count - 1; i >= 0; i--) {
        fev own = inverse;
        if (i > 0) {
            called_mul(&own, &inverse, &R[i - 1].c[0]);
            called_mul(&inverse, &inverse, &P[i].c[divisor]);
        }
        called_mul(&R[i].c[0], &P[i].c[other], &own);
        called_mul(&R[i].c[1], &P[i].c[1], &own);
    }
}

/* ---- The steps of the table methods ---- */

enum { TAU_STEPS = BEC_TAU_STEPS(M, PARTS), TAU_ENTRIES = 8 };
enum {
    BASE_WIDTH = BEC_BASE_WIDTH(M),
    BASE_STEPS = BEC_BASE_STEPS(M, PARTS),
    BASE_ENTRIES = 1 << (BASE_WIDTH - 1)
};

/* In each lane, Q = the point that digits[lane steps] names. Every entry is read. */
BEC_INLINE void look_up(affine_lanes *Q, const affine_lanes *table, uint32_t entries, const bec_digit *digits,
                        size_t steps, bool koblitz) {
    static const bec_fe zero_words = {{0}}, one_words = {{1}}; /* constants that the compiler can see */
    const fev zero = in_every_lane(loaded(zero_words.w)), one = in_every_lane(loaded(one_words.w));
    uint32_t index[LANES], negative[LANES];
    BEC_UNROLL for (size_t lane = 0; lane < LANES; lane++) {
        index[lane] = digits[lane * steps] & ((1U << BEC_DIGIT_SIGN_SHIFT) - 1);
        negative[lane] = digits[lane * steps] >> BEC_DIGIT_SIGN_SHIFT;
    }
    affine_lanes found = {{zero, zero}};
    BEC_UNROLL for (uint32_t i = 0; i < entries; i++) {
        const fev_mask wanted = fev_mask_equal(index, i);
        fev_add_masked(&found.c[0], &table[i].c[0], wanted);
        fev_add_masked(&found.c[1], &table[i].c[1], wanted);
    }
    const fev Z = koblitz ? found.c[0] : one;
    fev_add_masked(&found.c[1], &Z, fev_mask_equal(negative, 1));
    *Q = found;
}

static BEC_STEP void look_up_tau(affine_lanes *Q, const affine_lanes *table, const bec_digit *digits) {
    look_up(Q, table, TAU_ENTRIES, digits, TAU_STEPS, true);
}

static BEC_STEP void look_up_base(affine_lanes *Q, const affine_lanes *table, const bec_digit *digits,
                                  int mu) {
    look_up(Q, table, BASE_ENTRIES, digits, BASE_STEPS, mu != 0);
}

/* R = tau^4 R */
static BEC_STEP void tau4_step(projective_lanes *R) {
    for (int i = 0; i < BEC_TAU_SPACING; i++) {
        BEC_UNROLL for (int j = 0; j < 3; j++) {
            fev_sqr(&R->c[j], &R->c[j]);
        }
    }
}

/* R = R + Q */
static BEC_STEP void add_step_lambda(projective_lanes *R, const affine_lanes *Q) {
    inlined_lambda_add_mixed(R->c, R->c, Q->c);
}

static BEC_STEP void add_step_a0(projective_lanes *R, const affine_lanes *Q) {
    inlined_xs_add_mixed_a0(R->c, R->c, Q->c);
}

static BEC_STEP void add_step_a1(projective_lanes *R, const affine_lanes *Q) {
    inlined_xs_add_mixed_a1(R->c, R->c, Q->c);
}

BEC_INLINE void add_step(projective_lanes *R, const affine_lanes *Q, int mu) {
    if (mu == 0)
        add_step_lambda(R, Q);
    else if (mu < 0)
        add_step_a0(R, Q);
    else
        add_step_a1(R, Q);
}

BEC_INLINE projective_lanes from_entry(const affine_lanes *Q, int mu) {
    const fev one = in_every_lane(loaded(bec_fe_one.w));
    return mu != 0 ? (projective_lanes){{one, Q->c[1], Q->c[0]}}
                   : (projective_lanes){{Q->c[0], Q->c[1], one}};
}

/* sums[lane] = that lane of R, reduced. */
static BEC_STEP void store_sums(bec_lambda sums[LANES], const projective_lanes *R) {
    for (int i = 0; i < 3; i++) {
        fev coordinate = R->c[i];
        fe lanes[LANES];
        fev_normalize(&coordinate);
        fev_split(lanes, &coordinate);
        BEC_UNROLL for (int lane = 0; lane < LANES; lane++) {
            fe_store(sums[lane].c[i].w, &lanes[lane]);
        }
    }
}

/* The one loop of both table methods, from the top digit of each part down. At step i, group g of the parts
 * has its own entries for a fixed base, while the tau-adic method has one table. The groups take turns, so
 * that no call waits for the one before. */
BEC_INLINE void sum_parts(bec_lambda sums[PARTS], const bec_digit *digits, size_t steps,
                          const affine_lanes *table, bool with_tau, int mu) {
    projective_lanes R[PART_GROUPS];
    for (size_t i = steps; i-- > 0;) {
        const bool first = i == steps - 1;
        affine_lanes Q[PART_GROUPS];
        BEC_UNROLL for (size_t g = 0; g < PART_GROUPS; g++) {
            if (with_tau && !first)
                tau4_step(&R[g]);
            const bec_digit *digit = &digits[g * LANES * steps + i];
            if (with_tau)
                look_up_tau(&Q[g], table, digit);
            else
                look_up_base(&Q[g], table + (i * PART_GROUPS + g) * BASE_ENTRIES, digit, mu);
        }
        BEC_UNROLL for (size_t g = 0; g < PART_GROUPS; g++) {
            if (first)
                R[g] = from_entry(&Q[g], mu);
            else
                add_step(&R[g], &Q[g], mu);
        }
    }
    for (size_t g = 0; g < PART_GROUPS; g++) {
        if (mu != 0)
            called_xs_to_lambda(R[g].c, R[g].c);
        store_sums(&sums[g * LANES], &R[g]);
    }
}

/* ---- The tau-adic method ---- */

/* The eight alpha P of tau.h, each in every lane. */
static void tau_table(const bec_field *F, affine_lanes table[TAU_ENTRIES], const bec_fe affine[2], int mu) {
    const projective P = from_affine(affine), minus_P = negated(P), tau_P = frobenius(P);
    const projective sP = mu == 1 ? tau_P : negated(tau_P), ssP = frobenius(tau_P);
    projective alpha[TAU_ENTRIES];
    alpha[0] = P;
    const addition first[] = {
        {&alpha[3], &sP, &P},       /* s + 1 */
        {&alpha[2], &sP, &minus_P}, /* s - 1 */
    };
    const addition second[] = {
        {&alpha[6], &sP, &alpha[3]},  /* 2s + 1 */
        {&alpha[5], &sP, &alpha[2]},  /* 2s - 1 */
        {&alpha[1], &ssP, &minus_P},  /* s - 3 */
        {&alpha[4], &ssP, &alpha[2]}, /* 2s - 3 */
    };
    const addition third[] = {{&alpha[7], &sP, &alpha[5]}}; /* 3s - 1 */
    add_each(first, BEC_COUNT(first));
    add_each(second, BEC_COUNT(second));
    add_each(third, BEC_COUNT(third));
    alpha[7] = negated(alpha[7]);

    projective_lanes gathered[GROUPS(TAU_ENTRIES)];
    affine_lanes normal[GROUPS(TAU_ENTRIES)];
    gather_points(gathered, alpha, TAU_ENTRIES);
    normalize_points(F, normal, gathered, GROUPS(TAU_ENTRIES), mu);
    for (int g = 0; g < GROUPS(TAU_ENTRIES); g++) {
        BEC_UNROLL for (int j = 0; j < 2; j++) {
            fe lanes[LANES];
            fev_split(lanes, &normal[g].c[j]);
            BEC_UNROLL for (int lane = 0; lane < LANES; lane++) {
                table[g * LANES + lane].c[j] = in_every_lane(lanes[lane]);
            }
        }
    }
}

/* A part adds alpha P to tau^4 r P, where r is a sum of fewer than `steps` digits. The elements r and
 * tau^4 r +- alpha are odd, so not zero, and their norms are below (16/9) 16^steps < n, so they are not
 * multiples of delta either: no point is infinity, and no two are equal or opposite. The same holds in
 * tau_table. */
static void tau_loop(const bec_field *F, bec_lambda *sums, const bec_digit *digits, const bec_fe P[2],
                     int mu) {
    affine_lanes table[TAU_ENTRIES];
    tau_table(F, table, P, mu);
    sum_parts(sums, digits, TAU_STEPS, table, true, mu);
}

/* ---- The fixed-base method ---- */

enum { BASE_ROW = PART_GROUPS * BASE_ENTRIES }; /* the entries of one step */
_Static_assert(sizeof(affine_lanes) * BASE_STEPS * BASE_ROW <= sizeof(uint64_t) * BEC_BASE_TABLE_WORDS(M),
               "the fixed-base table does not fit");

/* Entry j of step i is (2j + 1) 2^(width (p steps + i)) G in the lane of part p. */
static void build_base(const bec_field *F, void *table, const bec_fe G[2], const bec_fe *a, int mu) {
    const fev a_lanes = in_every_lane(loaded(a->w));
    projective start[PARTS] = {from_affine(G)};
    projective_lanes twice;
    for (int i = 0; i < 3; i++)
        twice.c[i] = in_every_lane(start[0].c[i]);
    for (int part = 1; part < PARTS; part++) {
        for (int i = 0; i < BASE_WIDTH * BASE_STEPS; i++)
            double_points(&twice, &twice, &a_lanes);
        for (int i = 0; i < 3; i++)
            scatter(&start[part].c[i], &twice.c[i], 1);
    }

    projective_lanes place[PART_GROUPS], row[BASE_ROW]; /* entry 0 of a step, and all its entries */
    gather_points(place, start, PARTS);
    for (size_t i = 0; i < BASE_STEPS; i++) {
        for (size_t g = 0; g < PART_GROUPS; g++) {
            projective_lanes *odd = &row[g * BASE_ENTRIES];
            odd[0] = place[g];
            double_points(&twice, &odd[0], &a_lanes);
            for (int j = 1; j < BASE_ENTRIES; j++)
                add_points(&odd[j], &odd[j - 1], &twice);
            add_points(&place[g], &odd[BASE_ENTRIES - 1], &odd[0]);
        }
        normalize_points(F, (affine_lanes *)table + i * BASE_ROW, row, BASE_ROW, mu);
    }
}

/* Up to a power of 2, a part adds dG to 2^width r G, where the digit d is odd and r is odd. Then r and
 * 2^width r +- d are odd and below 2^(width steps) < n in magnitude: again no exceptional input. */
static void base_loop(bec_lambda *sums, const bec_digit *digits, const void *table, int mu) {
    sum_parts(sums, digits, BASE_STEPS, table, false, mu);
}

#endif

/* ---- The ladder ---- */

BEC_INLINE void swap_if(fe P[2], fe Q[2], uint32_t bit) {
    const fe_mask mask = fe_mask_equal(bit, 1);
    BEC_UNROLL for (int i = 0; i < 2; i++) {
        fe difference;
        fe_add(&difference, &P[i], &Q[i]);
        fe_add_masked(&P[i], &difference, mask);
        fe_add_masked(&Q[i], &difference, mask);
    }
}

#if LANES == 4
#include "ladder_lanes.h"
#endif

/* A call for each step would cost a twentieth of the ladder. */
enum { LADDER_BLOCK = 8 };

/* From the abscissas {X, Z} of jD and (j + 1)D to those for j 2^count + bits, where x is the abscissa of D,
 * c^4 = b and bits < 2^count. */
static BEC_STEP void ladder_steps(fe state[4], const fe *x, const fe *c, uint64_t bits, unsigned count) {
    fe P[2] = {state[0], state[1]}, Q[2] = {state[2], state[3]};
    const uint64_t changes = bits ^ (bits >> 1);
#if LANES == 4
    fev P_lanes[2] = {in_every_lane(P[0]), in_every_lane(P[1])},
        Q_lanes[2] = {in_every_lane(Q[0]), in_every_lane(Q[1])};
    const fev x_lanes = in_every_lane(*x), c_lanes = in_every_lane(*c);
    for (unsigned i = count; i-- > 0;)
        ladder_step_in_lanes(P_lanes, Q_lanes, &x_lanes, &c_lanes, (changes >> i) & 1);
    BEC_UNROLL for (int i = 0; i < 2; i++) {
        scatter(&P[i], &P_lanes[i], 1);
        scatter(&Q[i], &Q_lanes[i], 1);
    }
#else
    for (unsigned i = count; i-- > 0;) {
        swap_if(P, Q, (changes >> i) & 1);
        single_ladder_step(P, Q, x, c);
    }
#endif
    swap_if(P, Q, bits & 1);
    BEC_UNROLL for (int i = 0; i < 2; i++) {
        state[i] = P[i];
        state[2 + i] = Q[i];
    }
}

/* It starts from (infinity, P), so leading zeros are steps like any other, and the step has no exceptions. */
static void ladder_loop(bec_fe kP[2], bec_fe next[2], const uint64_t *k, unsigned bits, const bec_fe *x_words,
                        const bec_fe *c_words) {
    const fe x = loaded(x_words->w), c = loaded(c_words->w), one = loaded(bec_fe_one.w);
    fe state[4] = {one, loaded(bec_fe_zero.w), x, one};
    while (bits > 0) {
        const unsigned count = (bits - 1) % LADDER_BLOCK + 1;
        bits -= count;
        ladder_steps(state, &x, &c, (k[bits / 64] >> (bits % 64)) & ((1U << count) - 1), count);
    }
    BEC_UNROLL for (int i = 0; i < 2; i++) {
        store_reduced(kP[i].w, state[i]);
        store_reduced(next[i].w, state[2 + i]);
    }
}
