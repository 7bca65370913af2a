#include "lazy.h"

void bec_fe_sqr_add_mul_eager(const bec_field *F, bec_fe *r, const bec_fe *a, const bec_fe *c,
                              const bec_fe *d) {
    bec_fe square, product;
    bec_fe_sqr(F, &square, a);
    bec_fe_mul(F, &product, c, d);
    bec_fe_add(F, r, &square, &product);
}

void bec_fe_sqr_add_mul(const bec_field *F, bec_fe *r, const bec_fe *a, const bec_fe *c, const bec_fe *d) {
    bec_wide square, product;
    bec_fe_sqr_wide(F, &square, a);
    bec_fe_mul_wide(F, &product, c, d);
    bec_wide_add(F, &product, &square, &product);
    bec_fe_reduce(F, r, &product);
}

void bec_fe_reduce_loose(const bec_field *F, bec_fe *c, const bec_wide *a) {
    F->kernels->reduce_loose(c->w, a->w);
}

void bec_fe_mul_loose(const bec_field *F, bec_fe *c, const bec_wide *a, const bec_wide *b) {
    bec_fe x, y;
    bec_fe_reduce_loose(F, &x, a);
    bec_fe_reduce_loose(F, &y, b);
    F->kernels->mul(c->w, x.w, y.w);
}

void bec_fe_reduce_lr2(const bec_field *F, bec_fe *c, const bec_wide *a) {
    bec_fe_reduce_loose(F, c, a);
    F->kernels->normalize(c->w, c->w);
}

void bec_fe_reduce_shift(const bec_field *F, bec_fe *c, const bec_wide *a) {
    F->kernels->reduce_shift(c->w, a->w);
}

void bec_fe_reduce_clmul(const bec_field *F, bec_fe *c, const bec_wide *a) {
    F->kernels->reduce_clmul(c->w, a->w);
}

void bec_fe_reduce_factored(const bec_field *F, bec_fe *c, const bec_wide *a) {
    F->kernels->reduce_factored(c->w, a->w);
}
