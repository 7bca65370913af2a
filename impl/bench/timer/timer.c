#include "timer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_ROWS = 2048, MAX_INPUTS = 32, MAX_LINE = 1 << 17, COULD_NOT_CHECK = 3 };

typedef struct {
    size_t count;
    timer_case *inputs[MAX_INPUTS];
} row;

static row rows[MAX_ROWS];

static double now(clockid_t clock) {
    struct timespec t;
    clock_gettime(clock, &t);
    return (double)t.tv_sec * 1e9 + (double)t.tv_nsec;
}

static void run_all(const row *r, unsigned long passes) {
    for (; passes > 0; passes--) {
        for (size_t i = 0; i < r->count; i++)
            timer_run(r->inputs[i]);
    }
}

/* Processor time leaves out the turns of other programs, which would weigh most on the slowest rows. The wall
 * clock gives less only for a variant with two threads, or by the cost of reading the other clock. */
static void time_row(const row *r, unsigned long passes) {
    timer_run(r->inputs[0]); /* another row or program has had the caches since this one last ran */
    const double processor_start = now(CLOCK_PROCESS_CPUTIME_ID), wall_start = now(CLOCK_MONOTONIC);
    run_all(r, passes);
    const double wall = now(CLOCK_MONOTONIC) - wall_start;
    const double processor = now(CLOCK_PROCESS_CPUTIME_ID) - processor_start;
    printf("ok %.3f", (wall < processor ? wall : processor) / (double)(passes * r->count));
}

static void clear(void) {
    for (row *r = rows; r < rows + MAX_ROWS; r++) {
        while (r->count > 0)
            timer_free(r->inputs[--r->count]);
    }
}

static bool answer(const char *command, row *r, const char *rest) {
    const unsigned long number = strtoul(rest, NULL, 10);
    if (strcmp(command, "add") == 0 && r->count < MAX_INPUTS) {
        r->inputs[r->count] = timer_prepare(rest);
        printf(r->inputs[r->count] == NULL ? "unsupported" : "ok");
        r->count += r->inputs[r->count] != NULL;
    } else if (strcmp(command, "time") == 0 && r->count > 0 && number > 0) {
        time_row(r, number);
    } else if (strcmp(command, "result") == 0 && number < r->count) {
        timer_print_result(r->inputs[number]);
    } else if (strcmp(command, "clear") == 0) {
        clear();
        printf("ok");
    } else {
        return false;
    }
    return true;
}

int main(int argc, char **argv) {
    static char line[MAX_LINE];
    if (!timer_start(argc > 1 ? argv[1] : ""))
        return COULD_NOT_CHECK;
    while (fgets(line, sizeof line, stdin) != NULL) {
        char *rest, *command = strtok_r(line, "\n", &rest);
        command = command == NULL ? NULL : strtok_r(command, " ", &rest);
        if (command == NULL)
            continue;
        const unsigned long index = strtoul(rest, &rest, 10);
        if (index >= MAX_ROWS || !answer(command, &rows[index], rest + strspn(rest, " ")))
            printf("error bad command");
        if (puts("") == EOF || fflush(stdout) == EOF)
            break;
    }
    clear();
    return 0;
}
