/* Times what the chain optimiser's cost model needs (Maitin-Shepard 2015, section 5), and whole inversions.
 *
 *   PROGRAM BACKEND FIELD steps K...             for each K, K squarings and a multiplication
 *   PROGRAM BACKEND FIELD tables B N             for n = 1 to N, a lookup and a multiplication, over n tables
 * in turn PROGRAM BACKEND FIELD invert B [A K T]...    an inversion: each step reaches A by K squarings, a
 * table's if T is 1
 *
 * B is the block size, or 0 for a bit matrix. Prints the backend, then "huge" or "small" for the pages under
 * the tables, then each time in nanoseconds. Each operation waits for the one before, as in an inversion. */
#define _DEFAULT_SOURCE /* NOLINT: the C library's own switch, for the flags of mmap */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "bec_backends.h"
#include "field/multisqr.h"
#include "field/table.h"

#define HUGE_PAGE ((size_t)2 << 20)
#define MAX_BLOCK 16
#define MAX_TABLES 20
#define MAX_RUNS 32
#define MAX_TABLE_BYTES ((size_t)256 << 20)
#define SAMPLES 31
#define SAMPLE_NS 5e4 /* so that reading the clock is a thousandth of a sample */
#define WARM_UP 2000

typedef struct step {
    unsigned reached, raised, other, squarings;
    const uint64_t *table; /* or NULL */
} step;

typedef struct workload {
    const bec_field *F;
    unsigned block, length;
    step steps[BEC_MAX_DEGREE];
    bec_fe terms[BEC_MAX_DEGREE];
    uint64_t counter;
} workload;

static _Noreturn void fail(const char *cause) {
    (void)fprintf(stderr, "%s\n", cause);
    exit(EXIT_FAILURE);
}

static unsigned number(const char *text, unsigned least, unsigned most) {
    char *end;
    const unsigned long value = strtoul(text, &end, 10);
    if (end == text || *end != '\0' || value < least || value > most)
        fail("an argument is out of range");
    return (unsigned)value;
}

static int has_transparent_huge_pages(size_t bytes) {
    static const char key[] = "AnonHugePages:";
    FILE *file = fopen("/proc/self/smaps_rollup", "r");
    if (file == NULL)
        return 0;
    char line[128];
    size_t huge = 0;
    while (fgets(line, sizeof line, file) != NULL) {
        if (strncmp(line, key, sizeof key - 1) == 0)
            huge = (size_t)strtoul(line + sizeof key - 1, NULL, 10) * 1024;
    }
    (void)fclose(file);
    return huge >= bytes;
}

/* Zeroed memory in reserved huge pages, else in transparent ones, else in small ones. Prints which it got. */
static uint64_t *map_tables(size_t bytes) {
    if (bytes > MAX_TABLE_BYTES)
        fail("the tables are too large");
    bytes = (bytes / HUGE_PAGE + 1) * HUGE_PAGE;
    const int access = PROT_READ | PROT_WRITE, flags = MAP_PRIVATE | MAP_ANONYMOUS;
#ifdef MAP_HUGETLB
    void *reserved = mmap(NULL, bytes, access, flags | MAP_HUGETLB, -1, 0);
    if (reserved != MAP_FAILED) {
        puts("huge");
        return reserved;
    }
#endif
    char *start = mmap(NULL, bytes + HUGE_PAGE, access, flags, -1, 0);
    if (start == MAP_FAILED)
        fail("no memory for the tables");
    void *aligned = start + (HUGE_PAGE - (uintptr_t)start % HUGE_PAGE);
#ifdef MADV_HUGEPAGE
    (void)madvise(aligned, bytes, MADV_HUGEPAGE);
#endif
    memset(aligned, 0, bytes);
    puts(has_transparent_huge_pages(bytes) ? "huge" : "small");
    return aligned;
}

static size_t table_words(const workload *w) {
    if (w->block == 0)
        return (BEC_MATRIX_WORDS(w->F->m) + 7) / 8 * 8;
    return bec_table_words(w->F, w->F->m, w->block);
}

/* The table of a -> a^(2^k), in the given memory: the library's own store has no say over its pages. */
static void build_table(const workload *w, uint64_t *table, unsigned k) {
    const bec_field *F = w->F;
    if (w->block == 0) {
        bec_build_power_matrix(F, table, k);
        return;
    }
    bec_fe of_z = {{2}}, image = bec_fe_one;
    bec_fe_multisqr_repeated(F, &of_z, &of_z, k);
    for (unsigned i = 0; i < F->m; i++) {
        bec_table_append(F, table, w->block, i, &image);
        bec_fe_mul(F, &image, &image, &of_z);
    }
}

static void run_steps(workload *w) {
    for (unsigned i = 0; i < w->length; i++) {
        const step *s = &w->steps[i];
        bec_fe raised;
        if (s->table == NULL)
            bec_fe_multisqr_repeated(w->F, &raised, &w->terms[s->raised], s->squarings);
        else if (w->block == 0)
            w->F->kernels->linear(raised.w, s->table, w->terms[s->raised].w);
        else
            bec_table_apply_vartime(w->F, &raised, s->table, w->block, &w->terms[s->raised], w->F->m);
        bec_fe_mul(w->F, &w->terms[s->reached], &raised, &w->terms[s->other]);
    }
}

/* Inversion alone would swing between two values, which touch few table entries; the counter breaks the
 * cycle. */
static void run_inversion(workload *w) {
    run_steps(w);
    bec_fe_sqr(w->F, &w->terms[0], &w->terms[w->F->m - 1]);
    w->terms[0].w[0] ^= ++w->counter & 0xffff;
}

static double now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static double sample(void (*run)(workload *), workload *w, unsigned repeats) {
    const double start = now_ns();
    for (unsigned i = 0; i < repeats; i++)
        run(w);
    return now_ns() - start;
}

static int compare(const void *a, const void *b) {
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double median(double samples[SAMPLES]) {
    qsort(samples, SAMPLES, sizeof *samples, compare);
    return samples[SAMPLES / 2];
}

/* Warms the caches, and gives the number of runs that fill a sample. */
static unsigned calibrate(void (*run)(workload *), workload *w) {
    return 1 + (unsigned)(SAMPLE_NS * WARM_UP / (sample(run, w, WARM_UP) + 1));
}

static double median_ns(void (*run)(workload *), workload *w) {
    const unsigned repeats = calibrate(run, w);
    double samples[SAMPLES];
    for (unsigned i = 0; i < SAMPLES; i++)
        samples[i] = sample(run, w, repeats) / repeats;
    return median(samples);
}

/* Here and in time_tables a step is x -> x^(2^k + 1), whose long orbit reads the tables uniformly. The values
 * of k take turns, so that a drift in the machine's speed does not tilt the line through their times. */
static void time_steps(workload *w, int count, char **arguments) {
    static double samples[MAX_RUNS][SAMPLES];
    unsigned squarings[MAX_RUNS], repeats[MAX_RUNS];
    if (count > MAX_RUNS)
        fail("too many values of K");
    map_tables(0);
    w->length = 1;
    for (int i = 0; i < count; i++) {
        w->steps[0].squarings = squarings[i] = number(arguments[i], 1, w->F->m - 1);
        repeats[i] = calibrate(run_steps, w);
    }
    for (unsigned j = 0; j < SAMPLES; j++) {
        for (int i = 0; i < count; i++) {
            w->steps[0].squarings = squarings[i];
            samples[i][j] = sample(run_steps, w, repeats[i]) / repeats[i];
        }
    }
    for (int i = 0; i < count; i++)
        printf("%.3f\n", median(samples[i]));
}

static void time_tables(workload *w, unsigned count) {
    uint64_t *tables = map_tables(count * table_words(w) * sizeof *tables);
    for (unsigned n = 1; n <= count; n++) {
        uint64_t *table = tables + (n - 1) * table_words(w);
        build_table(w, table, n + 1);
        w->steps[n - 1].table = table;
        w->length = n;
        printf("%.3f\n", median_ns(run_steps, w) / n);
    }
}

/* terms[a] = x^(2^a - 1), and terms[0] = x as the first step reads it. */
static void time_inversion(workload *w, int count, char **arguments) {
    const bec_field *F = w->F;
    unsigned powers[MAX_TABLES], which[BEC_MAX_DEGREE] = {0}, table_count = 0;
    if (count % 3 != 0 || count / 3 >= (int)F->m)
        fail("a step takes three numbers");
    for (; count > 0; count -= 3, arguments += 3) {
        const unsigned a = number(arguments[0], 2, F->m - 1), b = number(arguments[1], 1, a - 1);
        unsigned t = MAX_TABLES;
        if (number(arguments[2], 0, 1) == 1) {
            for (t = 0; t < table_count && powers[t] != b;)
                t++;
            if (t == MAX_TABLES)
                fail("too many tables");
            powers[t] = b;
            table_count += t == table_count;
        }
        which[w->length] = t;
        w->steps[w->length++] = (step){a, a - b == 1 ? 0 : a - b, b == 1 ? 0 : b, b, NULL};
    }
    uint64_t *tables = map_tables(table_count * table_words(w) * sizeof *tables);
    for (unsigned t = 0; t < table_count; t++)
        build_table(w, tables + t * table_words(w), powers[t]);
    for (unsigned i = 0; i < w->length; i++)
        w->steps[i].table = which[i] < MAX_TABLES ? tables + which[i] * table_words(w) : NULL;

    bec_fe product;
    run_steps(w);
    bec_fe_sqr(F, &product, &w->terms[F->m - 1]);
    bec_fe_mul(F, &product, &product, &w->terms[0]);
    if (!bec_fe_equal(F, &product, &bec_fe_one))
        fail("the chain does not invert");
    printf("%.3f\n", median_ns(run_inversion, w));
}

static const bec_field *find_field(const char *label, const char *name) {
    const bec_field *F = strcmp(label, "auto") == 0 ? bec_field_named(name, BEC_BACKEND_AUTO) : NULL;
    for (int backend = 1; backend <= BEC_BACKEND_COUNT; backend++) {
        if (strcmp(label, bec_backend_label((bec_backend)backend)) == 0)
            F = bec_field_named(name, (bec_backend)backend);
    }
    if (F == NULL)
        fail("this processor or this build lacks the backend or the field");
    return F;
}

int main(int argc, char **argv) {
    static workload w;
    if (argc < 5)
        fail("usage: BACKEND FIELD steps K... | tables B N | invert B [A K T]...");
    w.F = find_field(argv[1], argv[2]);
    puts(bec_backend_label(w.F->backend));

    bec_fe seed = {{UINT64_C(0x9e3779b97f4a7c15)}};
    bec_fe_multisqr_repeated(w.F, &w.terms[0], &seed, w.F->m / 3); /* any dense element */
    if (strcmp(argv[3], "steps") == 0) {
        time_steps(&w, argc - 4, argv + 4);
        return EXIT_SUCCESS;
    }
    w.block = number(argv[4], 0, MAX_BLOCK);
    if (strcmp(argv[3], "tables") == 0 && argc == 6)
        time_tables(&w, number(argv[5], 1, MAX_TABLES));
    else if (strcmp(argv[3], "invert") == 0)
        time_inversion(&w, argc - 5, argv + 5);
    else
        fail("unknown request");
    return EXIT_SUCCESS;
}
