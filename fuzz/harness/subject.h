/* What is fuzzed: libbec (libbec.c), or a user's library (../adapter/subject.c). */
#ifndef FUZZ_SUBJECT_H
#define FUZZ_SUBJECT_H

#include "plan.h"

typedef struct {
    const form *form;
    size_t backend; /* its place in the plan */
    text arguments;
    bool repeated; /* the call before was the same but for its backend */
    bool aliasing; /* also try it with results in the memory of arguments */
} subject_call;

/* False if this processor cannot run the backend. */
bool subject_open(size_t backend);

/* The reply of the line protocol, in a buffer of MAX_REPLY characters. */
text subject_answer(const subject_call *call, char *buffer);

#endif
