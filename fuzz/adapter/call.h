#ifndef FUZZ_CALL_H
#define FUZZ_CALL_H

#include "plan.h"

/* The adapter's reply to `OP CURVE` with these arguments, in a buffer of MAX_REPLY characters. */
text call_adapter(text head, text arguments, char *buffer);

#endif
