/* Runs the constant-time checks against a build of libbec.
 *
 *   bec-ct list                                 each check's name and flags
 *   bec-ct backends                             those that run here, which under valgrind are fewer
 *   bec-ct taint SEED {BACKEND/DOMAIN/CHECK}    marks the secrets for MemorySanitizer or valgrind, and calls
 *   bec-ct step SEED {BACKEND/DOMAIN/CHECK}     calls with each set of secrets, between two traps
 *
 * After each check it writes `bec-ct: ITEM VERDICT` to standard error, where the tools' reports go too. */
#include "checks.h"

#include "bec_backends.h"
#include "multiword.h"
#include "secret.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if BEC_HAS_FEATURE(memory_sanitizer)
#include <sanitizer/msan_interface.h>
#endif

/* Secret is what the tools call uninitialised: they report a branch or an address that depends on it. */
static void mark(const void *memory, size_t size, bool secret) {
#if BEC_HAS_FEATURE(memory_sanitizer)
    (secret ? __msan_poison : __msan_unpoison)(memory, size);
#elif defined(__x86_64__)
    /* A client request to memcheck. Outside valgrind these instructions do nothing. */
    enum { MAKE_UNDEFINED = 0x4d430001, MAKE_DEFINED = 0x4d430002 };
    const uint64_t request[6] = {secret ? MAKE_UNDEFINED : MAKE_DEFINED, (uintptr_t)memory, size};
    uint64_t reply = 0;
    __asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi; xchgq %%rbx, %%rbx"
                     : "+d"(reply)
                     : "a"(request)
                     : "cc", "memory");
#else
    (void)memory;
    (void)size;
    (void)secret;
#endif
}

/* In place of the library's, which does nothing. */
void bec_declassify(const void *memory, size_t size) {
    mark(memory, size, false);
}

/* Stretches count from 1, and 0 ends one. */
static void trap(BEC_MAYBE_UNUSED uint64_t stretch) {
#ifdef __x86_64__
    __asm__ volatile("int3" ::: "memory");
#elif defined(__aarch64__)
    /* A system call that Linux does not have, for qemu/trace.c. */
    __asm__ volatile("mov x0, %0; mov x8, 0xbec; svc 0" : : "r"(stretch) : "x0", "x8", "memory");
#endif
}

/* The sets of secrets. The first two differ as much as secrets can, and the last meets the exceptional cases.
 */
typedef enum { RANDOM, SMALLEST, LARGEST, SETS } secret_set;

static uint64_t generator;

/* A number below 2^bits, in words that are zero to begin with. */
static void choose(uint64_t *words, unsigned bits, secret_set set) {
    for (unsigned i = 0; i < bits; i++) {
        generator = generator * UINT64_C(6364136223846793005) + 1; /* Knuth's multiplier */
        words[i / 64] |= (set == RANDOM ? generator >> 63 : set == LARGEST || i == 0) << (i % 64);
    }
}

static void choose_on_curve(secrets *s, const bec_curve *C, secret_set set) {
    static const bec_form forms[] = {BEC_FORM_COMPRESSED, BEC_FORM_UNCOMPRESSED, BEC_FORM_HYBRID};
    choose(s->k.w, C->order_bits - 1, set);
    choose(s->l.w, C->order_bits - 1, set);
    if (set == LARGEST) {
        s->k = s->l = C->n;
        s->k.w[0] ^= 1;
        s->l.w[0] ^= 1;
    }
    s->P = s->Q = C->G;
    if (set == RANDOM) {
        bec_affine_mulgen(C, &s->P, &s->l);
        bec_affine_double(C, &s->Q, &s->P);
    } else if (set == LARGEST) {
        bec_affine_neg(C, &s->P, &s->Q);
    }
    bec_mw_encode(s->key[0], C->order_bytes, s->k.w);
    bec_mw_encode(s->key[1], C->order_bytes, s->l.w);
    for (size_t i = 0; i < BEC_COUNT(forms); i++)
        bec_affine_encode(C, s->point[i], &s->P, forms[i]);
    uint64_t digest[sizeof s->digest / 8] = {0};
    choose(digest, 8 * sizeof s->digest, set);
    bec_mw_encode(s->digest, sizeof s->digest, digest);
}

static bec_status choose_secrets(secrets *s, const bec_field *F, const bec_curve *C, secret_set set) {
    memset(s, 0, sizeof *s);
    for (size_t i = 0; i < BEC_COUNT(s->a); i++) {
        choose(s->a[i].w, F->m, set);
        choose(s->pairs[i], 128 * F->words, set);
    }
    choose(s->wide.w, 2 * F->m - 1, set);
    s->bit = set == SMALLEST;
    bec_fe solvable;
    bec_fe_sqr(F, &solvable, &s->a[0]);
    bec_fe_add(F, &solvable, &solvable, &s->a[0]);
    bec_fe_encode(F, s->element[0], &s->a[0]);
    bec_fe_encode(F, s->element[1], &s->a[1]);
    bec_fe_encode(F, s->element[2], &solvable);
    if (!C)
        return BEC_OK;
    choose_on_curve(s, C, set);
    return complete_secrets(C, s);
}

typedef struct {
    const bec_field *F;
    const bec_curve *C;
    const check *check;
} item;

static const check *const tables[] = {internal_checks, public_checks, control_checks};

/* There is no falling back on another backend: one that cannot run has no fields and no curves. */
static bool find_item(item *it, const char *text) {
    char backend_name[16], domain[128], name[64];
    if (sscanf(text, "%15[^/]/%127[^/]/%63s", backend_name, domain, name) != 3)
        return false;
    *it = (item){0};
    for (bec_backend backend = BEC_BACKEND_PORTABLE; backend <= BEC_BACKEND_COUNT; backend++) {
        if (strcmp(backend_name, bec_backend_label(backend)) != 0)
            continue;
        it->C = bec_curve_named(domain, backend);
        it->F = it->C ? it->C->field : bec_field_named(domain, backend);
        if (it->F && it->F->backend != backend)
            return false;
    }
    for (size_t i = 0; i < BEC_COUNT(tables); i++)
        for (const check *c = tables[i]; c->name; c++)
            it->check = strcmp(c->name, name) == 0 ? c : it->check;
    return it->F && it->check && !it->C == !(it->check->flags & ON_CURVE);
}

/* Every call takes its secrets from the same address, so that traces can be compared. */
static bec_status run(const item *it, bool step, uint64_t seed) {
    static secrets sets[SETS], s;
    static item chosen;
    const secret_set count = step ? SETS : 1;
    if (chosen.F != it->F || chosen.C != it->C) {
        generator = seed;
        for (secret_set set = 0; set < count; set++) {
            const bec_status status = choose_secrets(&sets[set], it->F, it->C, set);
            if (status != BEC_OK)
                return status;
        }
        chosen = *it;
    }
    s = sets[RANDOM];
    if (!step) {
        mark(&s, sizeof s, true);
        for (size_t i = 0; i < BEC_COUNT(s.point); i++)
            mark(s.point[i], 1, false);
    }
    /* Before stepping, this builds the tables, which happens once and for no secret. */
    bec_status status = it->check->run(it->F, it->C, &s);
    for (secret_set set = 0; step && set < count && status == BEC_OK; set++) {
        s = sets[set];
        trap(1 + (uint64_t)set);
        status = it->check->run(it->F, it->C, &s);
        trap(0);
    }
    return status;
}

int main(int argc, char **argv) {
    const char *command = argc > 1 ? argv[1] : "";
    if (strcmp(command, "list") == 0) {
        for (size_t i = 0; i < BEC_COUNT(tables); i++)
            for (const check *c = tables[i]; c->name; c++)
                printf("%s %u\n", c->name, c->flags);
    } else if (strcmp(command, "backends") == 0) {
        for (bec_backend backend = BEC_BACKEND_PORTABLE; backend <= BEC_BACKEND_COUNT; backend++)
            if (bec_backend_resolve(backend) == backend)
                puts(bec_backend_label(backend));
    } else if (argc < 3 || (strcmp(command, "taint") != 0 && strcmp(command, "step") != 0)) {
        (void)fputs("usage: bec-ct list | backends | taint SEED ITEM... | step SEED ITEM...\n", stderr);
        return 2;
    }
    for (int i = 3; i < argc; i++) {
        item it;
        const char *verdict = "cannot run";
        if (find_item(&it, argv[i])) {
            const bec_status status = run(&it, strcmp(command, "step") == 0, strtoull(argv[2], NULL, 10));
            verdict = status == BEC_OK                ? "ran"
                      : status == BEC_ERR_UNSUPPORTED ? "absent"
                                                      : bec_status_message(status);
        }
        (void)fprintf(stderr, "bec-ct: %s %s\n", argv[i], verdict);
    }
    return 0;
}
