#ifndef BEC_API_SYSTEM_RANDOM_H
#define BEC_API_SYSTEM_RANDOM_H

#include <stddef.h>
#include <stdint.h>

/* A bec_random's `fill` for at most 256 bytes. It fails where there is no operating system to ask. */
int bec_system_random(void *context, uint8_t *out, size_t length);

#endif
