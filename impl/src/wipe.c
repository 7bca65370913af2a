#include <string.h>

#include "secret.h"

void bec_wipe(void *memory, size_t size) {
    static void *(*const volatile set)(void *, int, size_t) = memset;
    set(memory, 0, size);
}
