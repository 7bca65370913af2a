/* Between the text of the line protocol and the bytes of an adapter. */
#include "call.h"

#include "secrets.h"
#include "taucheck_adapter.h"

#include <stdlib.h>

static writer reply;

void taucheck_result(const void *data, size_t length) {
    const unsigned char *bytes = data;
    put(&reply, length > 0 ? TEXT(" ") : TEXT(" -"));
    for (size_t i = 0; i < length && reply.length <= reply.capacity; i++) {
        unsigned char byte;
        memcpy(&byte, &bytes[i], 1); /* AddressSanitizer checks this, though not the rest of the file */
        taucheck_public(&byte, 1);
        put_char(&reply, HEX_DIGITS[byte >> 4]);
        put_char(&reply, HEX_DIGITS[byte & 15]);
    }
}

/* Returns the block to free. The sanitizer rounds an empty block up, so no bytes are the end of one byte. */
static void *read_bytes(taucheck_bytes *bytes, text digits) {
    const size_t length = text_equal(digits, TEXT("-")) ? 0 : (digits.length + 1) / 2;
    unsigned char *block = calloc(length + (length == 0), 1);
    if (!block)
        abort();
    for (size_t i = 0; length > 0 && i < digits.length; i++)
        block[length - 1 - i / 2] |=
            (unsigned char)(digit_value(digits.at[digits.length - 1 - i]) << (i % 2 * 4));
    *bytes = (taucheck_bytes){block + (length == 0), length};
    return block;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is written through `reply` */
text call_adapter(text head, text arguments, char *buffer) {
    char op[64] = {0}, curve[64] = {0};
    put(&(writer){op, 0, sizeof op - 1}, text_cut(&head, ' '));
    put(&(writer){curve, 0, sizeof curve - 1}, head);
    taucheck_bytes args[MAX_SLOTS] = {{0}};
    void *blocks[MAX_SLOTS];
    size_t count = 0;
    for (; count < MAX_SLOTS && arguments.length > 0; count++)
        blocks[count] = read_bytes(&args[count], text_cut(&arguments, ' '));

    reply = (writer){buffer, 0, MAX_REPLY};
    put(&reply, TEXT("ok"));
    secret_bytes = 0;
    taucheck_status status = taucheck_answer(op, curve, args);
    taucheck_public(&status, sizeof status);
    while (count > 0)
        free(blocks[--count]);

    switch (status) {
    case TAUCHECK_OK:
        return reply.length <= reply.capacity ? written(&reply) : TEXT("error the results are too long");
    case TAUCHECK_REFUSED:
        return TEXT("refused by the adapter");
    case TAUCHECK_UNSUPPORTED:
        return TEXT("unsupported");
    }
    return TEXT("error taucheck_answer returned no taucheck_status");
}
