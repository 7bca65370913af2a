/* The HMAC that tests hand to libbec, which holds no hash. */
#ifndef BEC_DISPATCH_HMAC_H
#define BEC_DISPATCH_HMAC_H

#include "bec.h"

/* A bec_hmac's `compute`, over SHA-1, SHA-224, SHA-256, SHA-384 or SHA-512: the one whose digest is as long
 * as the key. It fails for any other length. */
int bec_hmac_sha(void *context, uint8_t *out, const uint8_t *key, size_t key_length, const uint8_t *message,
                 size_t message_length);

#endif
