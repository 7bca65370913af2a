/* Field arithmetic on vectors, written once for every field and register width.
 *
 * The includer defines FE(name) and VEC(name), which name the element type with its functions and the vector
 * type with its primitives. No primitive crosses a 128-bit lane, so a wider vector is more elements at once.
 *
 * Vector i of an element holds its words 2i and 2i + 1. If N is odd, the last high word holds anything. */
#include "tuning.h"

#define VECTORS ((N + 1) / 2)

typedef struct {
    VEC() v[VECTORS];
} FE();

/* The sum of even[i] z^(128i) and odd[i] z^(128i + 64). Products and reduction both make terms at odd word
 * offsets; keeping those apart until a word is needed costs one shuffle a vector in all. */
typedef struct {
    VEC() even[N], odd[N];
} FE(_wide);

typedef VEC() FE(_mask);

BEC_INLINE void FE(_add)(FE() * c, const FE() * a, const FE() * b) {
    BEC_UNROLL for (int i = 0; i < VECTORS; i++) {
        c->v[i] = VEC(_xor)(a->v[i], b->v[i]);
    }
}

BEC_INLINE void FE(_add_masked)(FE() * c, const FE() * a, FE(_mask) mask) {
    BEC_UNROLL for (int i = 0; i < VECTORS; i++) {
        c->v[i] = VEC(_xor)(c->v[i], VEC(_and)(a->v[i], mask));
    }
}

BEC_INLINE void FE(_clear_wide)(FE(_wide) * c) {
    BEC_UNROLL for (int i = 0; i < N; i++) {
        c->even[i] = c->odd[i] = VEC(_zero)();
    }
}

BEC_INLINE void FE(_add_wide)(FE(_wide) * c, const FE(_wide) * a) {
    BEC_UNROLL for (int i = 0; i < N; i++) {
        c->even[i] = VEC(_xor)(c->even[i], a->even[i]);
        c->odd[i] = VEC(_xor)(c->odd[i], a->odd[i]);
    }
}

/* c += t z^(64 word) */
BEC_INLINE void FE(_add_at)(FE(_wide) * c, int word, VEC() t) {
    if (word % 2 == 0)
        c->even[word / 2] = VEC(_xor)(c->even[word / 2], t);
    else
        c->odd[word / 2] = VEC(_xor)(c->odd[word / 2], t);
}

/* Words 2i and 2i + 1 of a. */
BEC_INLINE VEC() FE(_vector)(const FE(_wide) * a, int i) {
    return VEC(_xor)(a->even[i], VEC(_straddle)(i > 0 ? a->odd[i - 1] : VEC(_zero)(), a->odd[i]));
}

#include "multiplication.h"
#include "reduction.h"

#include "template/products.h"
