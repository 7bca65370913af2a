/* Threads race to be the first to use each curve and each of its tables. Meant for ThreadSanitizer, but a
 * table that is read half built also shows in the results. */
#include <pthread.h>

#include "check.h"

enum { THREADS = 4 };

static pthread_barrier_t start;

static void use(const bec_curve *C) {
    const size_t size = bec_scalar_size(C);
    uint8_t key[BEC_MAX_SCALAR_SIZE], signature[BEC_MAX_SIGNATURE_SIZE], octets[BEC_MAX_POINT_SIZE];
    size_t length = sizeof octets;
    bec_point Q;
    CHECK(C->name, bec_generate_key(C, key, size, &Q, NULL) == BEC_OK);
    CHECK(C->name, bec_point_encode(C, octets, &length, &Q, BEC_FORM_COMPRESSED) == BEC_OK);
    pthread_barrier_wait(&start);
    CHECK(C->name, bec_point_decode(C, &Q, octets, length) == BEC_OK);
    CHECK(C->name, bec_ecdsa_sign(C, signature, 2 * size, key, size, octets, length, NULL) == BEC_OK);
    CHECK(C->name, bec_ecdsa_verify(C, &Q, octets, length, signature, 2 * size) == BEC_OK);
    pthread_barrier_wait(&start);
}

static void *race(void *unused) {
    pthread_barrier_wait(&start);
    CHECK("all curves", on_every_curve(use) > 0);
    return unused;
}

int main(void) {
    pthread_t threads[THREADS];
    if (pthread_barrier_init(&start, NULL, THREADS) != 0)
        return 1;
    for (int i = 0; i < THREADS; i++) {
        if (pthread_create(&threads[i], NULL, race, NULL) != 0)
            return 1;
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return failures != 0;
}
