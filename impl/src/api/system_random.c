#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): getentropy is
                        // beyond C11
#include "system_random.h"

#if defined(__linux__) || defined(__APPLE__) || defined(__FreeBSD__)
#include <unistd.h>
#ifdef __APPLE__
#include <sys/random.h>
#endif

int bec_system_random(void *context, uint8_t *out, size_t length) {
    (void)context;
    return getentropy(out, length);
}
#elif defined(_WIN32)
#include <windows.h>

#include <bcrypt.h>

int bec_system_random(void *context, uint8_t *out, size_t length) {
    (void)context;
    return BCRYPT_SUCCESS(BCryptGenRandom(NULL, out, (ULONG)length, BCRYPT_USE_SYSTEM_PREFERRED_RNG)) ? 0
                                                                                                      : -1;
}
#else
int bec_system_random(void *context, uint8_t *out, size_t length) {
    (void)context;
    (void)out;
    (void)length;
    return -1;
}
#endif
