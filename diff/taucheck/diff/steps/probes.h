/* What the probes of probes.py expand to. Each writes a line to the file that $BEC_TRACE names: the kind of
 * event, its place in the source, and its values, with tabs between them. trace.py reads these.
 *
 * They are macros, since the types that they show are declared after this header. */
#ifndef BEC_PROBES_H
#define BEC_PROBES_H

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* The library then does both shares of a parallel multiplication in turn, so the trace has one order. */
#define pthread_create(...) 1

enum { TRACE_MAX_BYTES = 1 << 27 };

__attribute__((weak)) FILE *bec_trace_file;
__attribute__((weak)) size_t bec_trace_words;

#define TRACE_PRINT(...) fprintf(bec_trace_file, __VA_ARGS__)

static inline void trace_begin(const char *kind, const char *file, int line) {
    if (bec_trace_file == NULL) {
        bec_trace_file = fopen(getenv("BEC_TRACE"), "w");
        bec_trace_words = strtoul(getenv("BEC_TRACE_WORDS"), NULL, 10);
        setvbuf(bec_trace_file, NULL, _IOLBF, 1 << 16); /* a crash keeps what came before it */
    }
    if (ftell(bec_trace_file) > TRACE_MAX_BYTES)
        exit(EXIT_FAILURE);
    TRACE_PRINT("%s\t%s:%d", kind, file, line);
}

static inline void trace_words(const char *before, const uint64_t *words, size_t count) {
    TRACE_PRINT("%s", before);
    while (count-- > 0)
        TRACE_PRINT("%016" PRIx64, words[count]);
}

#define TRACE(kind, ...)                       \
    ({                                         \
        trace_begin(kind, __FILE__, __LINE__); \
        __VA_ARGS__;                           \
        TRACE_PRINT("\n");                     \
    })
#define TRACE_EACH(i, count, ...)                \
    for (size_t i = 0; i < (size_t)(count); i++) \
    __VA_ARGS__

/* A value is a word, a number, or elements. An element is ` ADDRESS:HEX`, with a `:HEX` for each lane. */
#define TRACE_WORD(word) TRACE_PRINT("\t%s", word)
#define TRACE_INT(n) TRACE_PRINT("\t%lld", (long long)(n))
#define TRACE_NUMBER(words, count) trace_words("\t", words, count)
#define TRACE_SCALAR(words) TRACE_NUMBER(words, bec_trace_words)

#ifdef BEC_FIELD /* in a backend, where an element is an fe or an fev */
#define TRACE_LANES(p)                                                 \
    ({                                                                 \
        fe lane_[LANES];                                               \
        uint64_t words_[BEC_MAX_WORDS + 1];                            \
        const int several_ = _Generic(*(p), fev: 1, default: 0);       \
        if (several_)                                                  \
            fev_split(lane_, (const fev *)(p));                        \
        TRACE_EACH(l_, several_ ? LANES : 1, {                         \
            fe_store(words_, several_ ? &lane_[l_] : (const fe *)(p)); \
            trace_words(":", words_, bec_trace_words);                 \
        })                                                             \
    })
#else
#define TRACE_LANES(p) trace_words(":", (p)->w, bec_trace_words)
#endif

#define TRACE_ELEMENT(p) (TRACE_PRINT(" %p", (const void *)(p)), TRACE_LANES(p))
#define TRACE_ELEMENTS(name, p, count)                  \
    ({                                                  \
        TRACE_WORD(name);                               \
        TRACE_EACH(e_, count, TRACE_ELEMENT(&(p)[e_])); \
    })
#define TRACE_AFFINE(name, P) (TRACE_ELEMENTS(name, (P)->xy, 2), TRACE_PRINT(" -:%" PRIx64, (P)->infinity))
#define TRACE_POINT(S, P) TRACE_ELEMENTS((S)->name, (P)->c, 4)
#define TRACE_HALVABLE(S, P) TRACE_ELEMENTS((P)->halved ? "x_lambda" : (S)->name, (P)->point.c, 4)

/* Field operations: the results and then the operands are listed. Two results are two operations. */
#define TRACE_OP(op, call, results, c, ...)                                               \
    TRACE(op, {                                                                           \
        const __typeof__(*(c)) *all_[] = {c, __VA_ARGS__};                                \
        TRACE_WORD("operands");                                                           \
        TRACE_EACH(o_, BEC_COUNT(all_) - (results), TRACE_ELEMENT(all_[(results) + o_])); \
        call;                                                                             \
        TRACE_WORD("results");                                                            \
        TRACE_EACH(o_, results, TRACE_ELEMENT(all_[o_]));                                 \
    })
#define TRACED_ADD(...) TRACE_OP("a+b", ADD(__VA_ARGS__), 1, __VA_ARGS__)
#define TRACED_MUL(...) TRACE_OP("ab", MUL(__VA_ARGS__), 1, __VA_ARGS__)
#define TRACED_SQR(...) TRACE_OP("aa", SQR(__VA_ARGS__), 1, __VA_ARGS__)
#define TRACED_INV(...) TRACE_OP("1/a", INV(__VA_ARGS__), 1, __VA_ARGS__)
#define TRACED_MUL_AB_CD(...) TRACE_OP("ab+cd", MUL_AB_CD(__VA_ARGS__), 1, __VA_ARGS__)
#define TRACED_SQR_ADD_MUL(...) TRACE_OP("aa+bc", SQR_ADD_MUL(__VA_ARGS__), 1, __VA_ARGS__)
#define TRACED_MUL_PAIR(r, a, b, s, c, d) TRACE_OP("ab", MUL_PAIR(r, a, b, s, c, d), 2, r, s, a, b, c, d)
#define TRACED_SQR_PAIR(r, a, s, b) TRACE_OP("aa", SQR_PAIR(r, a, s, b), 2, r, s, a, b)
#define TRACED_add_multiple(F, c, k, x) TRACE_OP("a+bc", add_multiple(F, c, k, x), 1, c, c, k, x)
#define TRACED_sum_of_products(F, f, ...) \
    TRACE_OP("ab+cd", sum_of_products(F, f, __VA_ARGS__), 1, __VA_ARGS__)
#define TRACED_square_plus_product(F, f, ...) \
    TRACE_OP("aa+bc", square_plus_product(F, f, __VA_ARGS__), 1, __VA_ARGS__)
#define TRACED_two_products(F, f, r, s, a, b, c) \
    TRACE_OP("ab", two_products(F, f, r, s, a, b, c), 2, r, s, a, b, a, c)
#define TRACED_bec_fe_add(F, ...) TRACE_OP("a+b", bec_fe_add(F, __VA_ARGS__), 1, __VA_ARGS__)
#define TRACED_bec_fe_mul(F, ...) TRACE_OP("ab", bec_fe_mul(F, __VA_ARGS__), 1, __VA_ARGS__)
#define TRACED_bec_fe_sqr(F, ...) TRACE_OP("aa", bec_fe_sqr(F, __VA_ARGS__), 1, __VA_ARGS__)
#define TRACED_bec_fe_inv(F, ...) TRACE_OP("1/a", bec_fe_inv(F, __VA_ARGS__), 1, __VA_ARGS__)
#define TRACED_bec_fe_div(F, ...) TRACE_OP("a/b", bec_fe_div(F, __VA_ARGS__), 1, __VA_ARGS__)
#define TRACED_bec_fe_sqrt(F, ...) TRACE_OP("sqrt", bec_fe_sqrt(F, __VA_ARGS__), 1, __VA_ARGS__)
#define TRACED_bec_fe_halftrace(F, ...) \
    TRACE_OP("halftrace", bec_fe_halftrace(F, __VA_ARGS__), 1, __VA_ARGS__)

#define TRACE_DIVISION(eta, state, words)                               \
    TRACE("batch", {                                                    \
        TRACE_NUMBER((const uint64_t *)&(eta), 1);                      \
        TRACE_EACH(i_, 4, TRACE_NUMBER((state) + i_ * (words), words)); \
    })

/* The steps of scalar multiplications. */
#define TRACE_DIGITS(digits, count) TRACE("digits", TRACE_EACH(d_, count, TRACE_INT((digits)[d_])))
#define TRACE_TABLE(S, table, count) TRACE("table", TRACE_EACH(u_, count, TRACE_POINT(S, &(table)[u_])))
#define TRACE_ITERATION(i, ...) TRACE("iteration", TRACE_INT(i); __VA_ARGS__)

/* A term does not say how long its table is, so this shows it as far as the digits reach. */
#define TRACE_TERMS(S, terms, terms_count)                                        \
    TRACE_EACH(t_, terms_count, {                                                 \
        const bec_term *term_ = &(terms)[t_];                                     \
        size_t used_ = 0;                                                         \
        TRACE_EACH(i_, term_->digits.count, {                                     \
            const size_t digit_ = (size_t)abs(term_->digits.digit[i_]);           \
            const size_t reach_ = term_->columns ? digit_ + 1 : (digit_ + 1) / 2; \
            used_ = reach_ > used_ ? reach_ : used_;                              \
        })                                                                        \
        TRACE_DIGITS(term_->digits.digit, term_->digits.count);                   \
        TRACE_TABLE(S, term_->table, used_);                                      \
    })

/* A point for each part of the constant-time loop, shown as lanes. Those of group g are at P + g stride. */
#define TRACE_PARTS(name, P, stride)                                             \
    ({                                                                           \
        TRACE_WORD(name);                                                        \
        TRACE_EACH(e_, BEC_COUNT((P)->c), {                                      \
            TRACE_PRINT(" %p", (const void *)&(P)->c[e_]);                       \
            TRACE_EACH(g_, PART_GROUPS, TRACE_LANES(&(P)[g_ * (stride)].c[e_])); \
        })                                                                       \
    })

/* The digits and the table of that loop. The fixed base has a table for each step. */
#define TRACE_SUM_PARTS(digits, steps, table, stride, mu)                                                 \
    ({                                                                                                    \
        TRACE("digits", TRACE_EACH(d_, PARTS * (steps), {                                                 \
                  const int odd_ = 2 * ((digits)[d_] % (1 << BEC_DIGIT_SIGN_SHIFT)) + 1;                  \
                  TRACE_INT((digits)[d_] >> BEC_DIGIT_SIGN_SHIFT ? -odd_ : odd_);                         \
              }));                                                                                        \
        TRACE_EACH(                                                                                       \
            i_, (stride) ? (steps) : 1,                                                                   \
            TRACE("table", TRACE_EACH(u_, (stride) ? (stride) : TAU_ENTRIES,                              \
                                      TRACE_PARTS((mu) ? "zs" : "x_lambda",                               \
                                                  &(table)[i_ * PART_GROUPS * (stride) + u_], stride)))); \
    })

#endif
