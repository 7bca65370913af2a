/* Stretches of text that are not terminated. These loops stand in for <string.h>, whose comparisons libFuzzer
 * would take for the library's own, and whose copies AddressSanitizer would check at great cost. */
#ifndef FUZZ_SLICE_H
#define FUZZ_SLICE_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef struct {
    const char *at;
    size_t length;
} text;

#define TEXT(literal) ((text){literal, sizeof(literal) - 1})

/* The arguments of printf's `%.*s`. */
#define SHOWN(t) (int)(t).length, (t).at

/* Removes from `rest` all up to the first separator, and returns it without the separator. */
static inline text text_cut(text *rest, char separator) {
    const char *end = memchr(rest->at, separator, rest->length);
    const text first = {rest->at, end ? (size_t)(end - rest->at) : rest->length};
    const size_t taken = first.length + (end != NULL);
    *rest = (text){rest->at + taken, rest->length - taken};
    return first;
}

static inline bool text_equal(text a, text b) {
    if (a.length != b.length)
        return false;
    unsigned char difference = 0;
    for (size_t i = 0; i < a.length; i++)
        difference |= (unsigned char)(a.at[i] ^ b.at[i]);
    return difference == 0;
}

#define HEX_DIGITS "0123456789abcdef"

static inline unsigned digit_value(char digit) {
    return (((unsigned)digit & 15) + 9 * ((unsigned)digit >> 6)) & 15;
}

/* Text being written. Past its capacity it only counts, so that one test at the end finds an overflow. */
typedef struct {
    char *at;
    size_t length, capacity;
} writer;

static inline void put(writer *w, text t) {
    if (w->length + t.length <= w->capacity) {
        char *to = w->at + w->length;
        for (size_t i = 0; i < t.length; i++)
            to[i] = t.at[i];
    }
    w->length += t.length;
}

static inline void put_char(writer *w, char c) {
    if (w->length < w->capacity)
        w->at[w->length] = c;
    w->length++;
}

/* What was written, or nothing if it did not fit. */
static inline text written(const writer *w) {
    return (text){w->at, w->length <= w->capacity ? w->length : 0};
}

#endif
