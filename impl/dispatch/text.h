/* Reading and writing lines, without a heap. */
#ifndef BEC_DISPATCH_TEXT_H
#define BEC_DISPATCH_TEXT_H

#include "compiler.h"

/* Characters to read, with no terminator. */
typedef struct bec_span {
    const char *start;
    size_t length;
} bec_span;

bec_span bec_span_of(const char *string); /* empty for NULL */
bool bec_span_equal(bec_span a, bec_span b);
bool bec_span_is(bec_span a, const char *string);
size_t bec_span_count(bec_span a, char c);

/* Takes from `rest` what stands before the first separator, and drops the separator. */
bec_span bec_span_cut(bec_span *rest, char separator);

/* Takes the next word; empty at the end. */
bec_span bec_span_word(bec_span *rest);

bool bec_span_is_hex(bec_span a);

/* Reads hexadecimal digits into n words, and returns the number's length in bits. If that is more than they
 * hold, they get its low bits. */
size_t bec_span_to_words(uint64_t *words, size_t n, bec_span digits);

/* Room to write in: {buffer, sizeof buffer, 0}. It is kept terminated, and aborts rather than overflow. */
typedef struct bec_text {
    char *start;
    size_t capacity, length;
} bec_text;

void bec_text_span(bec_text *text, bec_span span);
void bec_text_string(bec_text *text, const char *string);
void bec_text_octets(bec_text *text, const uint8_t *octets, size_t length);

/* n words in hexadecimal, with zeros in front to make at least `digits` digits. */
void bec_text_words(bec_text *text, const uint64_t *words, size_t n, size_t digits);

#endif
