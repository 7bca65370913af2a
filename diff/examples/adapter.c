/* An adapter in C:
 *
 *     cc -O2 -o adapter diff/examples/adapter.c
 *     taucheck diff --curve sect163k1 --target cmd:./adapter
 *
 * The `lib_` functions stand in for your library: a little arithmetic in GF(2^163). */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { BYTES = 21, LINE = 1 << 20 };

typedef struct {
    unsigned char byte[BYTES]; /* least significant first */
} element;

/* Big-endian hex of any length. False if bit 163 or a higher one is set. */
static bool lib_from_hex(element *a, const char *hex) {
    static const char digits[] = "0123456789abcdef";
    hex += strspn(hex, "0");
    size_t length = strlen(hex);
    if (length > (size_t)2 * BYTES || strspn(hex, digits) != length) {
        return false;
    }
    *a = (element){{0}};
    for (size_t i = 0; i < length; i++) {
        a->byte[i / 2] |= (unsigned char)((strchr(digits, hex[length - 1 - i]) - digits) << 4 * (i % 2));
    }
    return a->byte[BYTES - 1] < 8;
}

static element lib_add(element a, element b) {
    for (int i = 0; i < BYTES; i++) {
        a.byte[i] ^= b.byte[i];
    }
    return a;
}

static element lib_mul(element a, element b) {
    static const element f = {{[0] = 0xc9, [BYTES - 1] = 8}}; /* z^163 + z^7 + z^6 + z^3 + 1 */
    element c = {{0}};
    for (int bit = 162; bit >= 0; bit--) {
        for (int i = BYTES - 1; i >= 0; i--) {
            c.byte[i] = (unsigned char)(c.byte[i] << 1 | (i ? c.byte[i - 1] >> 7 : 0));
        }
        c = c.byte[BYTES - 1] & 8 ? lib_add(c, f) : c;
        c = b.byte[bit / 8] >> bit % 8 & 1 ? lib_add(c, a) : c;
    }
    return c;
}

/* The adapter. It converts and calls; a check added here would hide the library's lack of it. */
static void answer(char *line) {
    const char *word[4];
    for (int i = 0; i < 4; i++) {
        word[i] = strtok(i ? NULL : line, " \n");
    }
    bool add = word[3] && !strcmp(word[0], "field.add");
    bool mul = word[3] && !strcmp(word[0], "field.mul");
    element a;
    element b;
    if (!(add || mul) || (strncmp(word[1], "sect163", 7) != 0 && strcmp(word[1], "gf163") != 0)) {
        puts("unsupported");
    } else if (!lib_from_hex(&a, word[2]) || !lib_from_hex(&b, word[3])) {
        puts("refused not an element");
    } else {
        element c = add ? lib_add(a, b) : lib_mul(a, b);
        printf("ok ");
        for (int i = BYTES - 1; i >= 0; i--) {
            printf("%02x", c.byte[i]);
        }
        printf("\n");
    }
}

int main(void) {
    static char line[LINE + 2];
    while (fgets(line, sizeof line, stdin)) {
        answer(line);
        if (fflush(stdout) != 0) { /* taucheck waits for each reply */
            return 1;
        }
    }
    return 0;
}
