/* A little arithmetic in GF(2^163), which stands in for your library. */
#ifndef GF163_H
#define GF163_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { GF163_BYTES = 21 };

typedef struct {
    uint64_t w[3];
} gf163;

/* From a big-endian number of any length. False if bit 163 or a higher one is set. */
bool gf163_decode(gf163 *a, const unsigned char *bytes, size_t length);
void gf163_encode(unsigned char bytes[GF163_BYTES], gf163 a);
gf163 gf163_add(gf163 a, gf163 b);
void gf163_product(gf163 *c, const gf163 *a, const gf163 *b);

#endif
