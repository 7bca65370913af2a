#include "arguments.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

enum { MAX_BYTES = 1024, WORD = 8, COMPRESSED = 2, HYBRID = 6 };

static uint64_t generator;

void seed_choices(uint64_t seed) {
    generator = seed;
}

/* SplitMix64 (Steele, Lea and Flood, 2014). */
static uint64_t random_word(void) {
    uint64_t z = generator += UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ (z >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ (z >> 27)) * UINT64_C(0x94d049bb133111eb);
    return z ^ (z >> 31);
}

size_t below(size_t bound) {
    return (size_t)(((random_word() >> 32) * bound) >> 32);
}

text boundary_value(const kind *k) {
    return k->values[below(one_in(8) ? k->value_count : k->sound_count)];
}

/* A number or a string of octets. The last byte of its text comes first, as in the library's words. */
typedef struct {
    uint8_t at[MAX_BYTES];
    size_t length;
} bytes;

static void resize(bytes *x, size_t length) {
    length = length < MAX_BYTES ? length : MAX_BYTES;
    for (size_t i = x->length; i < length; i++)
        x->at[i] = 0;
    x->length = length;
}

/* Skips a minus sign, which also stands for the empty string. */
static void read_hex(bytes *x, text digits) {
    const size_t sign = digits.length > 0 && digits.at[0] == '-';
    const size_t length = (digits.length - sign + 1) / 2;
    x->length = length < MAX_BYTES ? length : MAX_BYTES;
    for (size_t i = 0, end = digits.length; i < x->length; i++, end -= 2) {
        const unsigned high = end - sign > 1 ? digit_value(digits.at[end - 2]) : 0;
        x->at[i] = (uint8_t)(high << 4 | digit_value(digits.at[end - 1]));
    }
}

static void put_hex(writer *out, const bytes *x) {
    char digits[2 * MAX_BYTES], *next = digits;
    for (size_t i = x->length; i-- > 0;) {
        *next++ = HEX_DIGITS[x->at[i] >> 4];
        *next++ = HEX_DIGITS[x->at[i] & 15];
    }
    put(out, (text){digits, 2 * x->length});
}

static void keep_bits(bytes *x, size_t bits) {
    resize(x, (bits + 7) / 8);
    if (bits % 8)
        x->at[x->length - 1] &= (uint8_t)((1U << (bits % 8)) - 1);
}

typedef enum { XOR, ADD, SUBTRACT, SUBTRACT_FROM } operation;

static void combine(bytes *x, operation op, text operand) {
    bytes y;
    read_hex(&y, operand);
    resize(&y, x->length);
    int carry = 0;
    for (size_t i = 0; i < x->length; i++) {
        const int a = x->at[i], b = y.at[i];
        const int sum = op == XOR ? a ^ b : carry + (op == ADD ? a + b : op == SUBTRACT ? a - b : b - a);
        x->at[i] = (uint8_t)sum;
        carry = sum < 0 ? -1 : sum / 256;
    }
}

static void randomise(uint8_t *at, size_t length) {
    for (size_t i = 0; i < length; i++)
        at[i] = (uint8_t)random_word();
}

/* Runs of equal bits are where carries travel, and where the columns of a product fill up. */
static void set_run(bytes *x, size_t start, size_t count, bool bit) {
    for (size_t i = start; i < start + count && i / 8 < x->length; i++)
        x->at[i / 8] = (uint8_t)((x->at[i / 8] & ~(1U << (i % 8))) | (unsigned)bit << (i % 8));
}

static void scramble(bytes *x, const kind *k, text other) {
    if (x->length == 0)
        return;
    const size_t bits = 8 * x->length, start = WORD * below((x->length + WORD - 1) / WORD);
    const size_t span = x->length - start < WORD ? x->length - start : WORD;
    switch (below(16)) {
    case 0:
        randomise(x->at, x->length);
        break;
    case 1:
        randomise(x->at + start, span);
        break;
    case 2:
        set_run(x, 8 * start, 64, one_in(2));
        break;
    case 3: {
        const size_t first = below(bits), count = 1 + below(bits);
        set_run(x, first, count, one_in(2));
        break;
    }
    case 4:
        memset(x->at + start, (int)below(256), one_in(2) ? span : x->length - start);
        break;
    case 5: {
        const operation op = (operation)below(4);
        combine(x, op, one_in(2) ? other : one_in(4) ? k->modulus : k->order);
        break;
    }
    case 6: {
        const operation op = one_in(2) ? ADD : SUBTRACT;
        combine(x, op, (text){&"1112348f"[below(8)], 1});
        break;
    }
    case 7:
    case 8:
    case 9: {
        const size_t bit = below(bits);
        if (bit / 8 < x->length)
            x->at[bit / 8] ^= (uint8_t)(1U << (bit % 8));
        break;
    }
    case 10:
        LLVMFuzzerMutate(x->at, x->length, x->length);
        break;
    case 11:
    case 12: {
        const uint64_t constant = compared_constant();
        for (size_t i = 0; i < span; i++)
            x->at[start + i] = (uint8_t)(constant >> (8 * i));
        break;
    }
    default: /* libFuzzer knows what the library has compared its words with */
        LLVMFuzzerMutate(x->at + start, span, span);
    }
}

static void put_number(writer *out, const kind *k, text value, text other) {
    const bool negative = value.length > 0 && value.at[0] == '-';
    const size_t bits = k->bits + (one_in(32) ? 1 + below(one_in(2) ? 8 : 128) : 0);
    bytes x;
    read_hex(&x, value);
    keep_bits(&x, bits);
    if (k->atom == INTEGER && one_in(8)) {
        put(out, negative ? TEXT("") : TEXT("-"));
    } else {
        put(out, negative ? TEXT("-") : TEXT(""));
        scramble(&x, k, other);
    }
    keep_bits(&x, bits);
    put_hex(out, &x);
}

static void put_octets(writer *out, const kind *k, text value, text other) {
    bytes x;
    read_hex(&x, value);
    if (x.length > 0 && !one_in(4)) {
        if (one_in(8))
            x.at[x.length - 1] = (uint8_t)below(one_in(4) ? 256 : 8); /* a prefix or a tag */
        else
            scramble(&x, k, other);
    } else if (x.length > 0 && one_in(2)) {
        x.length =
            LLVMFuzzerMutate(x.at, x.length, x.length + WORD < MAX_BYTES ? x.length + WORD : MAX_BYTES);
    } else { /* lengthen or shorten it at the end of its text */
        const size_t length = one_in(2) ? below(x.length + 2) : x.length + 1;
        put(out, length == 0 ? TEXT("-") : (text){value.at, 2 * (length < x.length ? length : x.length)});
        x.length = length > x.length && length <= MAX_BYTES;
        randomise(x.at, x.length);
    }
    put_hex(out, &x);
}

/* Nearly every change to x or y leaves the curve. But every second x is the abscissa of two points, in any
 * coset, and the others belong to the twist; so most changes are made to the compressed form. */
static void put_point(writer *out, const kind *k, text value, text other) {
    const size_t digits = 2 * ((k->bits + 7) / 8);
    if (value.length < 2 + digits || one_in(6)) {
        put_octets(out, k, value, other);
        return;
    }
    const text x = {value.at + 2, digits}, y = {x.at + digits, value.length - 2 - digits};
    const bool hybrid = y.length > 0 && one_in(6);
    put_char(out, '0');
    put_char(out, (char)('0' + (hybrid ? HYBRID : COMPRESSED) + below(2)));
    if (hybrid || one_in(4))
        put(out, x);
    else
        put_number(out, k, x, other.length < 2 + digits ? x : (text){other.at + 2, digits});
    if (hybrid)
        put(out, y);
}

static void put_atom(writer *out, const kind *k, text value, text other) {
    (k->atom == POINT ? put_point : k->atom == OCTETS ? put_octets : put_number)(out, k, value, other);
}

static size_t count_atoms(text list) {
    size_t count = 0;
    if (!text_equal(list, TEXT("-")))
        for (; list.length > 0; count++)
            text_cut(&list, ',');
    return count;
}

static text atom_at(text list, size_t index) {
    while (index-- > 0)
        text_cut(&list, ',');
    return text_cut(&list, ',');
}

static void put_atoms(writer *out, text list, size_t first, size_t count) {
    for (size_t i = 0; i < first + count; i++) {
        const text item = text_cut(&list, ',');
        if (i >= first) {
            put(out, item);
            put_char(out, ',');
        }
    }
}

/* Changes one atom; or inserts, removes or replaces one item, of `step` atoms. */
static void put_list(writer *out, const kind *k, text list, text other) {
    const text donor = one_in(3) ? boundary_value(k) : one_in(2) ? other : list;
    const size_t count = count_atoms(list), offered = count_atoms(donor) / k->step, start = out->length;
    if (count > 0 && (k->step == k->most || one_in(2))) {
        const size_t i = below(count);
        put_atoms(out, list, 0, i);
        put_atom(out, k, atom_at(list, i), atom_at(list, below(count)));
        put_char(out, ',');
        put_atoms(out, list, i + 1, count - i - 1);
    } else {
        const size_t i = k->step * below(count / k->step + 1);
        const size_t removed = i < count && one_in(2) ? k->step : 0;
        put_atoms(out, list, 0, i);
        if (offered > 0 && count - removed < k->most && (!removed || one_in(2)))
            put_atoms(out, donor, k->step * below(offered), k->step);
        put_atoms(out, list, i + removed, count - i - removed);
    }
    if (out->length == start)
        put_char(out, '-');
    else
        out->length--; /* the last comma */
}

void put_mutated(writer *out, const kind *k, text value, text other) {
    (k->step ? put_list : put_atom)(out, k, value, other);
}
