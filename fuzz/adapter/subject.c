/* A user's adapter as the subject of the fuzz target. */
#include "subject.h"

#include "call.h"

bool subject_open(size_t backend) {
    return backend == 0;
}

text subject_answer(const subject_call *call, char *buffer) {
    return call_adapter(call->form->head, call->arguments, buffer);
}
