/* The table of everything that libbec answers, and the line protocol over it. bec-eval, the fuzzers and the
 * benchmark all go through here. This is test code: it is no part of the product library. */
#ifndef BEC_DISPATCH_H
#define BEC_DISPATCH_H

#include "values.h"

#define BEC_MAX_ARGS 8
#define BEC_MAX_RESULTS 4
#define BEC_MAX_PARAMETERS 6

typedef void bec_function(void);

/* What a handler gets. An `out` may be the same pointer as an `in` of its kind, and else holds junk. */
typedef struct bec_call {
    const bec_field *field;
    const bec_curve *curve; /* NULL if the request named a field */
    /* In the order of the row's `parameters`: the value if it is a number, else its place in the list. */
    int parameter[BEC_MAX_PARAMETERS];
    bec_function *function;
    const bec_value *in[BEC_MAX_ARGS];
    bec_value *out[BEC_MAX_RESULTS];
} bec_call;

/* BEC_OK, BEC_ERR_UNSUPPORTED, or the reason to refuse. */
typedef bec_status bec_handler(const bec_call *call);

/* An operation's row has no `variant`, and answers requests that name none. */
typedef struct bec_row {
    const char *op, *variant;

    /* Operations only. */
    bool on_curve;
    const char *args, *results; /* names of kinds, separated by spaces */
    bec_handler *admit;         /* optional: the refusals that all variants share */

    /* Variants only: "w=5|4|6,table=affine|projective". The first value is the default. */
    const char *parameters;

    /* Optional: whether the row exists for call->field, call->curve and call->parameter. A variant exists
     * only where its operation does. */
    bool (*applies)(const bec_call *call);
    bool admits_itself;     /* it calls a public function, which must refuse without the help of `admit` */
    bec_handler *handler;   /* a variant that has none uses its operation's */
    bec_function *function; /* for a handler that several rows share; it casts this back to its true type */
} bec_row;

/* A file ops/.../NAME.c defines `const bec_row bec_rows_NAME[] = {..., {0}};`, and the build finds it. */
#define BEC_ROWS(name)                      \
    extern const bec_row bec_rows_##name[]; \
    const bec_row bec_rows_##name[]

/* A row's `function`. The compiler checks that it has the type that the handler expects. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): a type cannot stand in parentheses
#define BEC_FUNCTION(type, name) ((bec_function *)_Generic(name, type *: name))

/* What the handlers of the core operations expect: variants without parameters need only a function. */
typedef void bec_fe_unary(const bec_field *F, bec_fe *c, const bec_fe *a); /* sqr sqrt inv halftrace solve */
typedef void bec_fe_binary(const bec_field *F, bec_fe *c, const bec_fe *a, const bec_fe *b); /* add mul div */
typedef uint64_t bec_fe_test(const bec_field *F, const bec_fe *a);                           /* trace */
typedef void bec_fe_power(const bec_field *F, bec_fe *c, const bec_fe *a, unsigned k);       /* multisqr */
typedef void bec_fe_reduction(const bec_field *F, bec_fe *c, const bec_wide *a);             /* reduce */
typedef void bec_point_unary(const bec_curve *C, bec_affine *R,
                             const bec_affine *P); /* neg double halve ... */
typedef void bec_point_binary(const bec_curve *C, bec_affine *R, const bec_affine *P, const bec_affine *Q);
typedef bec_status bec_point_test(const bec_curve *C, const bec_affine *Q); /* validate */
typedef void bec_point_multiply(const bec_curve *C, bec_affine *R, const bec_scalar *k, const bec_affine *P);
typedef void bec_point_multiply_g(const bec_curve *C, bec_affine *R, const bec_scalar *k);
typedef void bec_point_multiply_2(const bec_curve *C, bec_affine *R, const bec_scalar *k, const bec_scalar *l,
                                  const bec_affine *Q);

/* For `applies`. */
bool bec_on_koblitz(const bec_call *call);
bool bec_with_least_cofactor(const bec_call *call); /* 2 or 4, as the papers assume */
bool bec_on_papers_koblitz(const bec_call *call);   /* both of these */
bool bec_with_clmul(const bec_call *call);

/* A row, with what it inherits filled in and its kinds looked up. */
typedef struct bec_entry {
    const bec_row *row, *op;
    size_t op_length, arg_count, result_count, parameter_count;
    const bec_kind *args[BEC_MAX_ARGS], *results[BEC_MAX_RESULTS];
} bec_entry;

/* Every row of every table, by index; NULL past the last. */
const bec_entry *bec_entry_at(size_t index);
const bec_entry *bec_entry_named(bec_span op, bec_span variant);

/* The combinations of an entry's parameter values are numbered from 0, which is the defaults. Choosing one
 * sets call->parameter and call->function, and appends `OP[/VARIANT[:NAME=VALUE,...]]` to `name` unless that
 * is NULL. */
size_t bec_entry_choices(const bec_entry *entry);
void bec_entry_choose(const bec_entry *entry, size_t choice, bec_call *call, bec_text *name);

/* The number of the combination `NAME=VALUE,...`; false if there is none. */
bool bec_entry_find_choice(const bec_entry *entry, bec_span settings, size_t *choice);

/* Whether the entry exists for the call's field, curve and parameters. */
bool bec_entry_applies(const bec_entry *entry, const bec_call *call);

bool bec_backend_named(bec_backend *backend, bec_span name);

/* A request, decoded. It is large, and its call points into it. */
typedef struct bec_request {
    const bec_entry *entry;
    bec_call call;
    bec_value args[BEC_MAX_ARGS], results[BEC_MAX_RESULTS];
} bec_request;

#define BEC_MAX_LINE (1 << 20)
#define BEC_MAX_REPLY (1 << 16)

/* Decodes a line and runs the operation's `admit`. On false, the reply has been appended. */
bool bec_request_parse(bec_request *request, bec_backend backend, bec_span line, bec_text *reply);

/* The same in two steps, for a caller that meets one `OP[/VARIANT] CURVE` again and again. */
bool bec_request_parse_head(bec_request *request, bec_backend backend, bec_span *line, bec_text *reply);
bool bec_request_parse_rest(bec_request *request, bec_span rest, bec_text *reply);

/* Runs the handler once. */
bec_status bec_request_run(const bec_request *request);

/* Appends the reply for a call that has run and returned `status`. */
void bec_reply_format(const bec_entry *entry, const bec_call *call, bec_status status, bec_text *reply);

/* Runs it into junk-filled outputs and appends the reply. With `aliasing` it runs again for each way that an
 * output or an equal input can share memory with an input; if the replies differ, the reply is an `error`. */
void bec_request_answer(bec_request *request, bool aliasing, bec_text *reply);

#endif
