/* What to fuzz. taucheck/fuzz/plan.py derives it from the catalogue, so nothing here names an operation. */
#ifndef FUZZ_PLAN_H
#define FUZZ_PLAN_H

#include "slice.h"

#include <stdint.h>

enum { MAX_INPUT = 1 << 15, MAX_REPLY = 1 << 16, MAX_SLOTS = 8, MAX_BACKENDS = 4 };

typedef enum { NATURAL = 'n', INTEGER = 'i', OCTETS = 'o', POINT = 'p' } atom;

/* A kind of argument, on one field or curve. */
typedef struct {
    text name;
    atom atom;
    size_t bits;         /* of a well-formed number or coordinate */
    size_t step, most;   /* a list has a multiple of `step` atoms, and at most `most`; 0 for a lone atom */
    text modulus, order; /* f and n */
    text *values;        /* boundary values: first those that are well formed */
    size_t value_count, sound_count;
} kind;

typedef struct {
    const kind *kinds[MAX_SLOTS];
    size_t count;
} signature;

/* Text that outlives the input that it came from. */
typedef struct {
    char *at;
    size_t length, capacity;
} memo;

typedef struct question question;

/* The default implementation of an operation, or one choice of one of its variants. */
typedef struct {
    text head; /* `OP[/VARIANT] CURVE`, with which its requests begin */
    question *question;
    unsigned backends; /* a bit for each that has it */
} form;

/* An operation on one field or curve. */
struct question {
    signature args, results;
    bool unique;   /* every variant has the same result */
    bool optional; /* the contract leaves some refusals to the implementation */
    form *forms;   /* the default comes first */
    size_t form_count;
    text *cases; /* boundary arguments: the typical ones come first */
    size_t case_count;
    question *siblings; /* the questions on the same field or curve */
    size_t sibling_count;

    int64_t share, credit;    /* nanoseconds */
    int64_t running, judging; /* how they were spent */
    int64_t typical;          /* for one of the recent cases */
    size_t forms_tried, cases_tried;
    memo parent;   /* the latest corpus entry that libFuzzer picked */
    memo answered; /* the arguments and then the results of a recent case */
};

/* A form on one backend. */
typedef struct {
    uint64_t runs, muted;
} lane;

/* Memory shared with the supervisor, which can read it after a crash. */
typedef struct {
    uint64_t executions;
    uint64_t busy;   /* 1 + the lane in which the library is running, or 0 */
    uint64_t length; /* of its arguments */
    /* Then MAX_INPUT bytes for those, a lane for each form and each of MAX_BACKENDS, and each question's
     * cost. */
} state;

typedef enum { JUDGE_DISPUTES, JUDGE_HALF_THE_TIME, JUDGE_ALL, NO_JUDGE } mode;

typedef struct {
    mode mode;
    bool timed; /* whether the clock may steer the run, which then cannot be repeated */
    int judge;  /* the pipe to it */
    text backends[MAX_BACKENDS];
    size_t backend_count;
    question *questions;
    size_t question_count;
    form *forms;
    size_t form_count;
    volatile state *state;
    char *arguments;
    volatile lane *lanes;
    volatile int64_t *costs; /* nanoseconds for the judge to weigh one answer */
} plan;

extern plan the_plan;

/* The text of the plan: the file that $TAUCHECK_FUZZ_PLAN names, or one that is part of the program. */
text plan_text(void);

void plan_load(text plan_lines);

/* All of a file. */
char *map(int descriptor, int protection, size_t *length);

/* Zeroed, and never NULL. */
void *allocate(size_t count, size_t size);

/* The form that a request line asks, leaving its arguments in `line`; NULL if it is not in the plan. */
form *plan_find(text *line);

/* Ends the process for a fault of the harness, which says nothing about the library. */
_Noreturn void give_up(const char *reason);

writer memo_writer(memo *m, size_t length);

static inline text memo_text(const memo *m) {
    return (text){m->at ? m->at : "", m->length};
}

#endif
