#include "text.h"

#include <stdlib.h>
#include <string.h>

static const char hex[] = "0123456789abcdef";

bec_span bec_span_of(const char *string) {
    return string == NULL ? (bec_span){"", 0} : (bec_span){string, strlen(string)};
}

bool bec_span_equal(bec_span a, bec_span b) {
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

bool bec_span_is(bec_span a, const char *string) {
    return bec_span_equal(a, bec_span_of(string));
}

size_t bec_span_count(bec_span a, char c) {
    size_t count = 0;
    for (size_t i = 0; i < a.length; i++)
        count += a.start[i] == c;
    return count;
}

static bec_span take(bec_span *rest, size_t length) {
    const bec_span taken = {rest->start, length};
    *rest = (bec_span){rest->start + length, rest->length - length};
    return taken;
}

bec_span bec_span_cut(bec_span *rest, char separator) {
    const char *found = memchr(rest->start, separator, rest->length);
    const bec_span before = take(rest, found == NULL ? rest->length : (size_t)(found - rest->start));
    take(rest, found != NULL);
    return before;
}

bec_span bec_span_word(bec_span *rest) {
    while (rest->length > 0 && rest->start[0] == ' ')
        take(rest, 1);
    return bec_span_cut(rest, ' ');
}

bool bec_span_is_hex(bec_span a) {
    uint8_t strays = 0;
    for (size_t i = 0; i < a.length; i++)
        strays |= (uint8_t)((uint8_t)(a.start[i] - '0') > 9) & ((uint8_t)((a.start[i] | 0x20) - 'a') > 5);
    return strays == 0;
}

static unsigned digit_value(char digit) {
    return ((unsigned)digit & 15) + 9 * ((unsigned)digit >> 6);
}

size_t bec_span_to_words(uint64_t *words, size_t n, bec_span digits) {
    while (digits.length > 0 && digits.start[0] == '0')
        take(&digits, 1);
    for (size_t i = 0, end = digits.length; i < n; i++) {
        const size_t start = end > 16 ? end - 16 : 0;
        uint64_t word = 0;
        for (size_t j = start; j < end; j++)
            word = word << 4 | digit_value(digits.start[j]);
        words[i] = word;
        end = start;
    }
    if (digits.length == 0)
        return 0;
    const unsigned top = digit_value(digits.start[0]);
    return 4 * digits.length - (top < 8) - (top < 4) - (top < 2);
}

static char *extend(bec_text *text, size_t length) {
    if (length >= text->capacity - text->length)
        abort();
    text->length += length;
    text->start[text->length] = '\0';
    return text->start + text->length - length;
}

void bec_text_span(bec_text *text, bec_span span) {
    memcpy(extend(text, span.length), span.start, span.length);
}

void bec_text_string(bec_text *text, const char *string) {
    bec_text_span(text, bec_span_of(string));
}

void bec_text_octets(bec_text *text, const uint8_t *octets, size_t length) {
    char *out = extend(text, 2 * length);
    for (size_t i = 0; i < length; i++) {
        out[2 * i] = hex[octets[i] >> 4];
        out[2 * i + 1] = hex[octets[i] & 15];
    }
}

static unsigned nibble(const uint64_t *words, size_t i) {
    return (words[i / 16] >> (i % 16 * 4)) & 15;
}

void bec_text_words(bec_text *text, const uint64_t *words, size_t n, size_t digits) {
    size_t length = 16 * n;
    while (length > digits && nibble(words, length - 1) == 0)
        length--;
    char *out = extend(text, length);
    for (; length >= 16; length -= 16, words++) {
        const uint64_t word = *words;
        for (size_t i = 0; i < 16; i++)
            out[length - 1 - i] = hex[(word >> (4 * i)) & 15];
    }
    for (size_t i = 0; i < length; i++)
        out[length - 1 - i] = hex[nibble(words, i)];
}
