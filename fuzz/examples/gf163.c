#include "gf163.h"

bool gf163_decode(gf163 *a, const unsigned char *bytes, size_t length) {
    while (length > 0 && bytes[0] == 0) {
        bytes++;
        length--;
    }
    if (length > GF163_BYTES)
        return false;
    *a = (gf163){{0}};
    for (size_t i = 0; i < length; i++)
        a->w[i / 8] |= (uint64_t)bytes[length - 1 - i] << (i % 8 * 8);
    return a->w[2] >> 35 == 0;
}

void gf163_encode(unsigned char bytes[GF163_BYTES], gf163 a) {
    for (size_t i = 0; i < GF163_BYTES; i++)
        bytes[GF163_BYTES - 1 - i] = (unsigned char)(a.w[i / 8] >> (i % 8 * 8));
}

gf163 gf163_add(gf163 a, gf163 b) {
    return (gf163){{a.w[0] ^ b.w[0], a.w[1] ^ b.w[1], a.w[2] ^ b.w[2]}};
}

/* Modulo z^163 + z^7 + z^6 + z^3 + 1. */
static gf163 times_z(gf163 a) {
    const uint64_t top = a.w[2] >> 34 & 1, f = top << 7 | top << 6 | top << 3 | top;
    return (gf163){{a.w[0] << 1 ^ f, a.w[1] << 1 | a.w[0] >> 63, (a.w[2] << 1 | a.w[1] >> 63) ^ top << 35}};
}

static gf163 gf163_mul(gf163 a, gf163 b) {
    gf163 c = {{0}};
    for (int bit = 162; bit >= 0; bit--) {
        c = times_z(c);
        const volatile uint64_t hidden = 0 - (b.w[bit / 64] >> (bit % 64) & 1); /* or it becomes a branch */
        const uint64_t mask = hidden;
        c = gf163_add(c, (gf163){{a.w[0] & mask, a.w[1] & mask, a.w[2] & mask}});
    }
    return c;
}

void gf163_product(gf163 *c, const gf163 *a, const gf163 *b) {
    *c = gf163_mul(*a, *b);
}
