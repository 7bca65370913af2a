/* The interface between taucheck's `--link` and your library. You define taucheck_answer. */
#ifndef TAUCHECK_ADAPTER_H
#define TAUCHECK_ADAPTER_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An element, a scalar or a count as a big-endian number, of any length and perhaps with zeros in front; a
 * point in its SEC 1 or X9.62 encoding; or a digest. Each has a heap block of exactly its length, so that
 * AddressSanitizer sees a read past either end. The block is gone after the call. */
typedef struct taucheck_bytes {
    const unsigned char *data;
    size_t length;
} taucheck_bytes;

typedef enum taucheck_status {
    TAUCHECK_UNSUPPORTED, /* the library lacks this operation, this curve, or this form of input */
    TAUCHECK_OK,          /* after one call of taucheck_result for each result, in order */
    TAUCHECK_REFUSED      /* the library rejects the input */
} taucheck_status;

/* Answers one core operation of the line protocol, such as "point.mul" on "sect283k1". `args` has that
 * operation's arguments, in order. Calls come from one thread, and an answer must not depend on earlier ones.
 * Only convert and call: a check that is added here hides the library's lack of it. */
taucheck_status taucheck_answer(const char *op, const char *curve, const taucheck_bytes *args);

/* Copies the next result: a big-endian number, or a point (uncompressed, but for point.compress). */
void taucheck_result(const void *data, size_t length);

/* For the constant-time check of `taucheck gate`; elsewhere they do nothing. No branch or address may depend
 * on memory that is marked secret, or on anything computed from it, until that is marked public. Results and
 * the status become public by themselves. */
void taucheck_secret(const void *data, size_t length);
void taucheck_public(const void *data, size_t length);

#ifdef __cplusplus
}
#endif

#endif
