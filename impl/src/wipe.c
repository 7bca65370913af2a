#include <string.h>

#include "backend.h"
#include "secret.h"

void bec_wipe(void *memory, size_t size) {
#ifdef __GNUC__
    memset(memory, 0, size);
    __asm__ volatile("" : : "r"(memory) : "memory");
#else
    static void *(*const volatile set)(void *, int, size_t) = memset;
    set(memory, 0, size);
#endif
}

BEC_STEP void bec_wipe_stack(size_t bytes) {
    unsigned char stack[BEC_STACK_BYTES(BEC_MAX_WORDS, BEC_MAX_PARTS, true)];
    bec_wipe(stack + sizeof stack - bytes, bytes); /* the stack grows down */
}
