#include <string.h>

#include "fields.h"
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

/* The deepest call takes less than this, as a test checks for each compiler that it is built with. */
#define STACK_BYTES(words) (4096 + 2048 * (size_t)(words))

BEC_STEP void bec_wipe_stack(size_t words) {
    unsigned char stack[STACK_BYTES(BEC_MAX_WORDS)];
    bec_wipe(stack + sizeof stack - STACK_BYTES(words), STACK_BYTES(words)); /* the stack grows down */
}
