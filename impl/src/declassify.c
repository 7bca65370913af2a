#include "secret.h"

void bec_declassify(const void *memory, size_t size) {
    (void)memory;
    (void)size;
}
