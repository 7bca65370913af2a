#include "values.h"

#include <string.h>

static const bec_kind kinds[] = {
    {"element", BEC_ATOM_ELEMENT, 1, 1, 1},
    {"elements", BEC_ATOM_ELEMENT, 0, BEC_MAX_BATCH, 1},
    {"wide", BEC_ATOM_WIDE, 1, 1, 1},
    {"count", BEC_ATOM_COUNT, 1, 1, 1},
    {"scalar", BEC_ATOM_SCALAR, 1, 1, 1},
    {"residue", BEC_ATOM_RESIDUE, 1, 1, 1},
    {"integer", BEC_ATOM_INTEGER, 1, 1, 1},
    {"digits", BEC_ATOM_DIGIT, 0, BEC_MAX_DIGITS, 1},
    {"point", BEC_ATOM_POINT, 1, 1, 1},
    {"points", BEC_ATOM_POINT, 0, BEC_MAX_BATCH, 1},
    {"octets", BEC_ATOM_OCTETS, 1, 1, 1},
    {"digest", BEC_ATOM_OCTETS, 1, 1, 1},
    {"ld", BEC_ATOM_ELEMENT, 3, 3, 1},
    {"lambda", BEC_ATOM_ELEMENT, 3, 3, 1},
    {"lambda_affine", BEC_ATOM_ELEMENT, 2, 2, 1},
    {"mu4", BEC_ATOM_ELEMENT, 4, 4, 1},
    {"xz", BEC_ATOM_ELEMENT, 2, 2, 1},
    {"lds", BEC_ATOM_ELEMENT, 0, (size_t)3 * BEC_MAX_BATCH, 3},
};

static const size_t atom_size[] = {
    [BEC_ATOM_ELEMENT] = sizeof(bec_fe),
    [BEC_ATOM_WIDE] = sizeof(bec_wide),
    [BEC_ATOM_COUNT] = sizeof(unsigned),
    [BEC_ATOM_SCALAR] = sizeof(bec_scalar),
    [BEC_ATOM_RESIDUE] = sizeof(bec_int),
    [BEC_ATOM_INTEGER] = sizeof(bec_int),
    [BEC_ATOM_DIGIT] = sizeof(int16_t),
    [BEC_ATOM_POINT] = sizeof(bec_affine),
    [BEC_ATOM_OCTETS] = sizeof(((bec_value *)NULL)->octets),
};

const bec_kind *bec_kind_named(bec_span name) {
    for (size_t i = 0; i < BEC_COUNT(kinds); i++) {
        if (bec_span_is(name, kinds[i].name))
            return &kinds[i];
    }
    return NULL;
}

static bool counted(const bec_kind *kind) {
    return kind->least != kind->most;
}

/* Where item i begins in a bec_value. */
static size_t offset(const bec_kind *kind, size_t i) {
    const size_t first =
        kind->atom == BEC_ATOM_DIGIT ? offsetof(bec_value, digits.item) : offsetof(bec_value, elements.item);
    return (counted(kind) ? first : 0) + i * atom_size[kind->atom];
}

size_t bec_kind_size(const bec_kind *kind) {
    return offset(kind, kind->most);
}

static size_t item_count(const bec_kind *kind, bec_span word) {
    if (kind->most == 1) /* a comma then makes its one item malformed */
        return 1;
    return counted(kind) && bec_span_is(word, "-") ? 0 : bec_span_count(word, ',') + 1;
}

static bec_span next_item(bec_span *word, size_t left) {
    return left == 1 ? *word : bec_span_cut(word, ',');
}

static bool take_minus(bec_span *item) {
    const bool minus = item->length > 0 && item->start[0] == '-';
    *item = (bec_span){item->start + minus, item->length - minus};
    return minus;
}

static bool item_well_formed(bec_atom atom, bec_span item) {
    const bool minus = take_minus(&item);
    if (!bec_span_is_hex(item))
        return false;
    if (atom == BEC_ATOM_POINT || atom == BEC_ATOM_OCTETS)
        return minus == (item.length == 0) && item.length % 2 == 0 && item.length / 2 <= BEC_MAX_OCTETS;
    return item.length > 0 && (!minus || atom == BEC_ATOM_INTEGER || atom == BEC_ATOM_DIGIT);
}

bool bec_value_well_formed(const bec_kind *kind, bec_span word) {
    const size_t count = item_count(kind, word);
    bool good = count >= kind->least && count <= kind->most && count % kind->group == 0;
    for (size_t i = 0; good && i < count; i++)
        good = item_well_formed(kind->atom, next_item(&word, count - i));
    return good;
}

/* A natural number of at most `bits` bits into n words. */
static bec_status parse_natural(uint64_t *words, size_t n, unsigned bits, bec_span item) {
    return bec_span_to_words(words, n, item) <= bits ? BEC_OK : BEC_ERR_RANGE;
}

static unsigned small_number(const char *digits, size_t length) {
    uint64_t value;
    bec_span_to_words(&value, 1, (bec_span){digits, length});
    return (unsigned)value;
}

static size_t parse_octets(uint8_t *octets, bec_span item) {
    for (size_t i = 0; i < item.length / 2; i++)
        octets[i] = (uint8_t)small_number(item.start + 2 * i, 2);
    return item.length / 2;
}

static bec_status parse_item(bec_atom atom, const bec_field *F, const bec_curve *C, void *to, bec_span item) {
    const bool minus = take_minus(&item);
    bec_status status = BEC_OK;
    switch (atom) {
    case BEC_ATOM_ELEMENT:
        return parse_natural(to, F->words, F->m, item);
    case BEC_ATOM_WIDE:
        return parse_natural(to, 2 * (size_t)F->words, 2 * F->m - 1, item);
    case BEC_ATOM_SCALAR:
        return parse_natural(to, F->words, 8 * F->bytes, item);
    case BEC_ATOM_COUNT: {
        unsigned count = 0;
        for (size_t i = 0; i < item.length; i++)
            count = (16 * count + small_number(item.start + i, 1)) % F->m;
        *(unsigned *)to = count;
        break;
    }
    case BEC_ATOM_RESIDUE:
    case BEC_ATOM_INTEGER:
        status = parse_natural(to, BEC_INT_WORDS, BEC_INT_BITS - 1, item);
        if (minus)
            bec_int_neg(to, to);
        break;
    case BEC_ATOM_DIGIT: {
        uint64_t size = 0;
        status = parse_natural(&size, 1, 15, item);
        *(int16_t *)to = (int16_t)(minus ? 0 - size : size);
        break;
    }
    case BEC_ATOM_POINT: {
        /* At the end of the buffer, so that AddressSanitizer sees a read past the length. */
        uint8_t buffer[BEC_MAX_OCTETS], *octets = buffer + sizeof buffer - item.length / 2;
        return bec_affine_decode(C, to, octets, parse_octets(octets, item));
    }
    case BEC_ATOM_OCTETS:
        ((bec_value *)to)->octets.count = parse_octets(((bec_value *)to)->octets.item, item);
        break;
    }
    return status;
}

bec_status bec_value_parse(const bec_kind *kind, const bec_field *F, const bec_curve *C, bec_value *value,
                           bec_span word) {
    const size_t count = item_count(kind, word);
    bec_status status = BEC_OK;
    if (counted(kind))
        value->elements.count = count;
    for (size_t i = 0; status == BEC_OK && i < count; i++)
        status = parse_item(kind->atom, F, C, (char *)value + offset(kind, i), next_item(&word, count - i));
    return status;
}

static void format_integer(bec_int a, size_t digits, bec_text *text) {
    if (bec_int_sign_vartime(&a) < 0) {
        bec_text_string(text, "-");
        bec_int_neg(&a, &a);
    }
    bec_text_words(text, a.w, BEC_INT_WORDS, digits);
}

static void format_point(const bec_curve *C, const bec_affine *P, bec_text *text) {
    const bec_field *F = C->field;
    const uint64_t stray = (P->x.w[F->words - 1] | P->y.w[F->words - 1]) >> (F->m % 64);
    uint8_t octets[BEC_MAX_POINT_BYTES];
    if (stray != 0 || P->infinity > (bec_fe_is_zero(F, &P->x) & bec_fe_is_zero(F, &P->y)))
        bec_text_string(text, "malformed-point");
    else
        bec_text_octets(text, octets, bec_affine_encode(C, octets, P, BEC_FORM_UNCOMPRESSED));
}

static void format_item(bec_atom atom, const bec_field *F, const bec_curve *C, const void *from,
                        bec_text *text) {
    bec_int small;
    switch (atom) {
    case BEC_ATOM_ELEMENT:
        bec_text_words(text, from, F->words, 2 * (size_t)F->bytes);
        break;
    case BEC_ATOM_WIDE:
        bec_text_words(text, from, 2 * (size_t)F->words, 1);
        break;
    case BEC_ATOM_SCALAR:
        bec_text_words(text, from, F->words, 1);
        break;
    case BEC_ATOM_COUNT:
    case BEC_ATOM_DIGIT:
        bec_int_set(&small,
                    atom == BEC_ATOM_COUNT ? (int64_t)*(const unsigned *)from : *(const int16_t *)from);
        format_integer(small, 1, text);
        break;
    case BEC_ATOM_RESIDUE:
    case BEC_ATOM_INTEGER:
        format_integer(*(const bec_int *)from, atom == BEC_ATOM_RESIDUE ? 2 * (size_t)C->order_bytes : 1,
                       text);
        break;
    case BEC_ATOM_POINT:
        format_point(C, from, text);
        break;
    case BEC_ATOM_OCTETS: {
        const bec_value *value = from;
        if (value->octets.count == 0 || value->octets.count > BEC_MAX_OCTETS)
            bec_text_string(text, value->octets.count == 0 ? "-" : "malformed-length");
        else
            bec_text_octets(text, value->octets.item, value->octets.count);
        break;
    }
    }
}

void bec_value_format(const bec_kind *kind, const bec_field *F, const bec_curve *C, const bec_value *value,
                      bec_text *text) {
    const size_t count = counted(kind) ? value->elements.count : kind->most;
    if (count == 0 || count > kind->most) {
        bec_text_string(text, count == 0 ? "-" : "malformed-length");
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            bec_text_string(text, ",");
        format_item(kind->atom, F, C, (const char *)value + offset(kind, i), text);
    }
}
