/* Two measurements that the line protocol cannot make: each kernel against the bare carry-less multiplier,
 * and the first call on each curve in a new process. */
#include <immintrin.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "bec_backends.h"
#include "curve.h"

enum { CALLS = 2000, SAMPLES = 101, CHAINS = 8 };

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec * 1e9 + (double)t.tv_nsec;
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Nanoseconds for one carry-less product, among enough independent ones to keep the multiplier full. */
static double time_product(void) {
    __m128i x[CHAINS];
    for (int j = 0; j < CHAINS; j++)
        x[j] = _mm_set1_epi32(j + 1);
    const double start = now();
    for (int i = 0; i < CALLS; i++) {
        BEC_UNROLL for (int j = 0; j < CHAINS; j++) {
            __asm__ volatile("vpclmulqdq $0, %0, %0, %0" : "+x"(x[j]));
        }
    }
    return (now() - start) / (CALLS * CHAINS);
}

/* The median time of independent calls of one of the kernels, in carry-less products. */
static double in_products(bec_binary_kernel *binary, bec_unary_kernel *unary) {
    static const bec_wide a = {{3}}, b = {{5}};
    double ratios[SAMPLES];
    bec_wide c;
    for (int sample = 0; sample < SAMPLES; sample++) {
        const double start = now();
        for (int i = 0; binary != NULL && i < CALLS; i++)
            binary(c.w, a.w, b.w);
        for (int i = 0; unary != NULL && i < CALLS; i++)
            unary(c.w, a.w);
        const double call = (now() - start) / (double)CALLS;
        ratios[sample] = call / time_product();
    }
    qsort(ratios, SAMPLES, sizeof ratios[0], compare);
    return ratios[SAMPLES / 2];
}

/* Generating a key and decompressing it builds every table. */
static int first_use(size_t index, bec_backend backend) {
    uint8_t key[BEC_MAX_SCALAR_SIZE], octets[BEC_MAX_POINT_SIZE];
    size_t length = sizeof octets;
    bec_point Q;
    const double start = now();
    const bec_curve *C = bec_curve_at(index, backend);
    if (C == NULL || bec_generate_key(C, key, bec_scalar_size(C), &Q, NULL) != BEC_OK ||
        bec_point_encode(C, octets, &length, &Q, BEC_FORM_COMPRESSED) != BEC_OK ||
        bec_point_decode(C, &Q, octets, length) != BEC_OK)
        return 1;
    printf("first use %s %s: %.1f ms\n", C->name, bec_backend_label(backend), (now() - start) / 1e6);
    return 0;
}

int main(void) {
    for (int backend = BEC_BACKEND_PORTABLE; backend <= BEC_BACKEND_COUNT; backend++) {
        int status = 0;
        for (size_t i = 0; status == 0; i++) {
            const pid_t child = fork();
            if (child == 0)
                return first_use(i, (bec_backend)backend);
            if (child < 0 || waitpid(child, &status, 0) < 0)
                return 1;
        }
    }
    for (int backend = BEC_BACKEND_PCLMUL; backend <= BEC_BACKEND_COUNT; backend++) {
        const bec_field *F;
        for (size_t i = 0; (F = bec_field_at(i, (bec_backend)backend)) != NULL; i++) {
            const bec_kernels *k = F->kernels;
            printf("products %s %s: mul %.1f sqr %.1f mul_pair %.1f sqr_pair %.1f\n", F->name,
                   bec_backend_label(F->backend), in_products(k->mul, NULL), in_products(NULL, k->sqr),
                   in_products(k->mul_pair, NULL), in_products(NULL, k->sqr_pair));
        }
    }
    return 0;
}
