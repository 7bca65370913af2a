#include "euclid.h"

#include "words.h"

/* A polynomial that knows its length, so that work shrinks with u and v and grows with g1 and g2. The length
 * is exact for u and v, and an upper bound for g1 and g2. Each step keeps bits(g1) + deg v and bits(g2) + deg
 * u at most m + bits(b), so 2N words hold any of them; a shift may touch one more. */
typedef struct poly {
    uint64_t w[2 * BEC_MAX_WORDS + 1];
    unsigned bits;
} poly;

/* Invariants: a g1 = b u and a g2 = b v modulo f, times z^k in the almost-inverse algorithm. */
typedef struct state {
    poly *u, *v, *g1, *g2;
    poly memory[4];
} state;

/* Makes the length exact, if it was an upper bound. */
static inline void trim(poly *p) {
    unsigned n = BEC_WORDS(p->bits);
    while (n > 0 && p->w[n - 1] == 0)
        n--;
    p->bits = n == 0 ? 0 : 64 * (n - 1) + bec_highest_bit_vartime(p->w[n - 1]) + 1;
}

static inline void load(const bec_field *F, poly *p, const bec_fe *a) {
    for (unsigned i = 0; i < F->words; i++)
        p->w[i] = a->w[i];
    p->bits = F->m;
    trim(p);
}

/* Step 1. For a = 0 it takes 0/1 instead, since the loops would not end. */
static inline void start(const bec_field *F, state *s, const bec_fe *b, const bec_fe *a) {
    *s = (state){.u = &s->memory[0], .v = &s->memory[1], .g1 = &s->memory[2], .g2 = &s->memory[3]};
    load(F, s->u, a);
    if (s->u->bits == 0)
        load(F, s->u, &bec_fe_one);
    else
        load(F, s->g1, b);
    bec_poly_flip(s->v->w, F->m);
    bec_poly_add_r(F, s->v->w, 0);
    s->v->bits = F->m + 1;
}

static inline void swap(state *s) {
    poly *u = s->u, *g1 = s->g1;
    s->u = s->v;
    s->v = u;
    s->g1 = s->g2;
    s->g2 = g1;
}

/* p += q z^j */
static inline void add_shifted(poly *p, const poly *q, unsigned j) {
    if (q->bits == 0)
        return;
    bec_poly_add_shifted(p->w, q->w, BEC_WORDS(q->bits), j);
    p->bits = p->bits > q->bits + j ? p->bits : q->bits + j;
}

/* p = p / z^t and p = p z^t, for 0 < t < 64. */
static inline void shift_down(poly *p, unsigned t) {
    for (unsigned i = 0, n = BEC_WORDS(p->bits); i < n; i++)
        p->w[i] = (p->w[i] >> t) | (p->w[i + 1] << (64 - t));
    p->bits -= t;
}

static inline void shift_up(poly *p, unsigned t) {
    if (p->bits == 0)
        return;
    p->bits += t;
    for (unsigned i = BEC_WORDS(p->bits) - 1; i > 0; i--)
        p->w[i] = (p->w[i] << t) | (p->w[i - 1] >> (64 - t));
    p->w[0] <<= t;
}

/* How often z divides u, up to 63. */
static inline unsigned factors_z(const poly *u) {
    return bec_lowest_bit_vartime(u->w[0] | UINT64_C(1) << 63);
}

/* Steps 4 and 5 of Algorithms 3.2 and 3.3. */
static inline void subtract(state *s) {
    if (s->u->bits < s->v->bits)
        swap(s);
    add_shifted(s->u, s->v, 0);
    add_shifted(s->g1, s->g2, 0);
    trim(s->u);
}

/* Only for b = 1 does g1 stay below degree m, so it is reduced at the end. */
void bec_fe_div_eea_vartime(const bec_field *F, bec_fe *c, const bec_fe *b, const bec_fe *a) {
    state s;
    start(F, &s, b, a);
    while (s.u->bits != 1) {
        if (s.u->bits < s.v->bits)
            swap(&s);
        const unsigned j = s.u->bits - s.v->bits;
        add_shifted(s.u, s.v, j);
        add_shifted(s.g1, s.g2, j);
        trim(s.u);
    }
    F->kernels->reduce(c->w, s.g1->w);
}

void bec_fe_div_bea_vartime(const bec_field *F, bec_fe *c, const bec_fe *b, const bec_fe *a) {
    state s;
    start(F, &s, b, a);
    const poly f = *s.v;
    for (;; subtract(&s)) {
        for (unsigned t = factors_z(s.u); t > 0; t = factors_z(s.u)) {
            shift_down(s.u, t);
            for (uint64_t *g1 = s.g1->w; t > 0; t--) {
                const uint64_t odd = 0 - (g1[0] & 1);
                for (unsigned i = 0; i < F->words; i++)
                    g1[i] = ((g1[i] ^ (f.w[i] & odd)) >> 1) | ((g1[i + 1] ^ (f.w[i + 1] & odd)) << 63);
            }
            s.g1->bits = F->m;
        }
        if (s.u->bits == 1)
            break;
    }
    F->kernels->normalize(c->w, s.g1->w);
}

/* Algorithm 3.3 without its last step: returns k < 2m, with a g = b z^k. */
static unsigned almost_inverse(const bec_field *F, bec_fe *g, const bec_fe *b, const bec_fe *a) {
    state s;
    start(F, &s, b, a);
    unsigned k = 0;
    for (;; subtract(&s)) {
        for (unsigned t = factors_z(s.u); t > 0; t = factors_z(s.u)) {
            shift_down(s.u, t);
            shift_up(s.g2, t);
            k += t;
        }
        if (s.u->bits == 1)
            break;
    }
    F->kernels->reduce(g->w, s.g1->w);
    return k;
}

/* s Q mod z^64 for Q = 1/f. As f^64 = 1 mod z^64, Q is f^63 = f(z) f(z^2) ... f(z^32), whose factors are
 * sparse. */
static uint64_t times_q(const bec_field *F, uint64_t s) {
    for (unsigned power = 1; power < 64; power *= 2) {
        uint64_t product = F->m * power < 64 ? s << (F->m * power) : 0;
        for (unsigned term = 0; term < bec_r_terms(F); term++) {
            const unsigned e = bec_r_exponent(F, term) * power;
            product ^= e < 64 ? s << e : 0;
        }
        s = product;
    }
    return s;
}

/* g = g / z^k, l bits at a time. If Q f = 1 and S = g Q modulo z^l, then z^l divides S f + g. Up to the
 * lowest middle term of f, Q is 1. */
static void divide_out(const bec_field *F, bec_fe *g, unsigned k, unsigned l) {
    const unsigned lowest = bec_r_exponent(F, bec_r_terms(F) - 2);
    poly p = {{0}, 0};
    load(F, &p, g);
    for (; k > 0; k -= l) {
        l = l < k ? l : k;
        const uint64_t S = (l <= lowest ? p.w[0] : times_q(F, p.w[0])) & (UINT64_MAX >> (64 - l));
        bec_poly_add_shifted(p.w, &S, 1, F->m);
        for (unsigned term = 0; term < bec_r_terms(F); term++)
            bec_poly_add_shifted(p.w, &S, 1, bec_r_exponent(F, term));
        for (unsigned i = 0; i <= F->words; i++)
            p.w[i] = (p.w[i] >> (l - 1) >> 1) | (p.w[i + 1] << (64 - l));
    }
    F->kernels->normalize(g->w, p.w);
}

/* c = a z^e, for e <= 2m. */
static void times_power_of_z(const bec_field *F, bec_fe *c, const bec_fe *a, unsigned e) {
    bec_wide monomial = {{0}};
    bec_fe power;
    bec_poly_flip(monomial.w, e);
    bec_fe_reduce(F, &power, &monomial);
    bec_fe_mul(F, c, a, &power);
}

void bec_fe_div_aia_vartime(const bec_field *F, bec_fe *c, const bec_fe *b, const bec_fe *a,
                            bec_correction correction) {
    if (correction == BEC_CORRECT_BY_MULTIPLY) { /* the almost inverse of z^(2m) a is z^(k-2m) / a */
        bec_fe scaled;
        times_power_of_z(F, &scaled, a, 2 * F->m);
        const unsigned k = almost_inverse(F, c, b, &scaled);
        times_power_of_z(F, c, c, 2 * F->m - k);
        return;
    }
    const unsigned lowest = bec_r_exponent(F, bec_r_terms(F) - 2), k = almost_inverse(F, c, b, a);
    divide_out(F, c, k, correction == BEC_CORRECT_BY_TERMS && lowest < 64 ? lowest : 64);
}

void bec_fe_inv_eea_vartime(const bec_field *F, bec_fe *c, const bec_fe *a) {
    bec_fe_div_eea_vartime(F, c, &bec_fe_one, a);
}

void bec_fe_inv_bea_vartime(const bec_field *F, bec_fe *c, const bec_fe *a) {
    bec_fe_div_bea_vartime(F, c, &bec_fe_one, a);
}

void bec_fe_inv_aia_vartime(const bec_field *F, bec_fe *c, const bec_fe *a, bec_correction correction) {
    bec_fe_div_aia_vartime(F, c, &bec_fe_one, a, correction);
}
