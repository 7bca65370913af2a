#ifndef FUZZ_SECRETS_H
#define FUZZ_SECRETS_H

#include <stdbool.h>
#include <stddef.h>

/* How many the adapter has marked. */
extern size_t secret_bytes;

/* The control of the constant-time check, which must report it. */
void leak_a_secret(void);

#endif
