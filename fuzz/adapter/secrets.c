/* Secrets are what valgrind's memcheck calls undefined: it reports a branch or an address that depends on
 * them. Outside valgrind these functions do nothing. */
#include "secrets.h"

#include "taucheck_adapter.h"

#include <stdint.h>

size_t secret_bytes;

static void mark(const void *data, size_t length, bool secret) {
#ifdef __x86_64__
    enum { MAKE_UNDEFINED = 0x4d430001, MAKE_DEFINED = 0x4d430002 };
    const uint64_t request[6] = {secret ? MAKE_UNDEFINED : MAKE_DEFINED, (uintptr_t)data, length};
    uint64_t reply = 0;
    __asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi; xchgq %%rbx, %%rbx"
                     : "+d"(reply)
                     : "a"(request)
                     : "cc", "memory");
#else
    (void)data;
    (void)length;
    (void)secret;
#endif
}

void taucheck_secret(const void *data, size_t length) {
    secret_bytes += length;
    mark(data, length, true);
}

void taucheck_public(const void *data, size_t length) {
    mark(data, length, false);
}

void leak_a_secret(void) {
    static volatile unsigned char table[256];
    static unsigned char index;
    taucheck_secret(&index, 1);
    table[index] = 1;
}
