#include "system_random.h"

#if defined(__linux__) || defined(__APPLE__)
#include <sys/random.h>

int bec_system_random(void *context, uint8_t *out, size_t length) {
    (void)context;
    return getentropy(out, length);
}
#else
int bec_system_random(void *context, uint8_t *out, size_t length) {
    (void)context;
    (void)out;
    (void)length;
    return -1;
}
#endif
