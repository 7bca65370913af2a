#include "rehearsal.h"

#include "target.h"

/* NOLINTBEGIN: the linker's names for the ends of the section that holds a counter for each edge */
extern uint8_t __start___sancov_cntrs[] __attribute__((weak)), __stop___sancov_cntrs[] __attribute__((weak));
static uint8_t *const counters = __start___sancov_cntrs, *const counters_end = __stop___sancov_cntrs;
/* NOLINTEND */

enum { SERIES_NANOSECONDS = 400000, CHEAP_NANOSECONDS = 100000 };

bool rehearsing;

static char lines[2 * MAX_INPUT];
static writer series = {lines, 0, sizeof lines};
static int64_t series_cost;
static text promising = {lines, 0};

static bool reached_new_edge(void) {
    static uint8_t *reached; /* all ones where one was */
    const size_t count = (size_t)(counters_end - counters);
    if (!reached)
        reached = allocate(count, 1);
    uint8_t *restrict known = reached, news = 0;
    for (size_t i = 0; i < count; i++)
        news |= counters[i] & (uint8_t)~known[i];
    for (size_t i = 0; news && i < count; i++)
        known[i] |= counters[i] ? UINT8_MAX : 0;
    return news != 0;
}

bool rehearse(const form *f, text line) {
    /* Without a supervisor, only an input that libFuzzer knows of can be saved after a crash. */
    const bool allowed = the_plan.timed && the_plan.mode != NO_JUDGE;
    const question *q = f->question;
    if (!allowed || q->typical > CHEAP_NANOSECONDS || series_cost > SERIES_NANOSECONDS ||
        series.length + line.length >= series.capacity) {
        if (series.length > 0 && reached_new_edge())
            promising = written(&series);
        series.length = 0;
        series_cost = 0;
        return false;
    }
    put(&series, line);
    put_char(&series, '\n');
    const size_t head = f->head.length + (line.length > f->head.length);
    const int64_t credit = q->credit;
    rehearsing = true;
    check_case(f, (text){line.at + head, line.length - head});
    rehearsing = false;
    series_cost += credit - q->credit;
    return true;
}

text next_promising(void) {
    return text_cut(&promising, '\n');
}
