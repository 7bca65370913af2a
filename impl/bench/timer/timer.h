/* A program that times one implementation. It answers these lines, each with one line:
 *
 *   add ROW REQUEST     prepare a line-protocol request as one more input of the row: `ok`, or why not
 *   time ROW PASSES     run every input of the row, PASSES times over: `ok NANOSECONDS` for one call
 *   result ROW INDEX    the line-protocol reply that the last timed run of that input left
 *   clear               forget all rows
 *
 * timer.c is the program; an implementation supplies these functions. Only timer_run is timed. */
#ifndef BEC_BENCH_TIMER_H
#define BEC_BENCH_TIMER_H

#include <stdbool.h>

typedef struct timer_case timer_case;

/* `name` is the program's argument. False if this machine cannot run it. */
bool timer_start(const char *name);

/* NULL if the request cannot be timed. */
timer_case *timer_prepare(const char *request);
void timer_run(timer_case *input);
void timer_print_result(timer_case *input);
void timer_free(timer_case *input);

#endif
