/* The libFuzzer target. An input is a request line. Every backend answers it, and so does the default
 * implementation if the request names a variant. Answers that differ, and in some modes all answers, go down
 * a pipe to the judge, which is Sage. The target does not wait for the verdict: the request line identifies
 * it. Where there is no judge, answers that differ are a crash. */
#include "target.h"

#include "subject.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Before clang 15, libFuzzer aborts on any result but 0, and so may keep an input that is of no use. */
#if defined(__clang_major__) && __clang_major__ < 15
enum { KEEP = 0, DISCARD = 0 };
#else
enum { KEEP = 0, DISCARD = -1 };
#endif
enum { OVERHEAD_NANOSECONDS = 2000 }; /* of the mutator and libFuzzer, for each case */

static unsigned runnable; /* a bit for each backend that this processor runs */
static size_t fastest;    /* the last of them */

/* The different replies to one request, each with the set of backends that gave it. */
typedef struct {
    const form *form;
    size_t count;
    text replies[MAX_BACKENDS];
    unsigned backends_of[MAX_BACKENDS];
    char buffers[MAX_BACKENDS][MAX_REPLY];
} answers;

/* Cheap cases go to the judge in batches. */
enum { BATCH_BYTES = 30000, BATCH_NANOSECONDS = 4000000 };
static char batch[BATCH_BYTES + 2 * (2 * MAX_INPUT + MAX_BACKENDS * MAX_REPLY)];
static writer unsent = {batch, 0, sizeof batch};
static int64_t unsent_cost;

static void flush(void) {
    for (size_t sent = 0; sent < unsent.length;) {
        const ssize_t count = write(the_plan.judge, batch + sent, unsent.length - sent);
        if (count < 0 && errno != EINTR)
            give_up("the judge has gone");
        sent += count > 0 ? (size_t)count : 0;
    }
    unsent.length = 0;
    unsent_cost = 0;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is libFuzzer's */
int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc;
    (void)argv;
    plan_load(plan_text());
    if (atexit(flush) != 0)
        give_up("out of memory");
    for (size_t i = 0; i < the_plan.backend_count; i++) {
        if (subject_open(i)) {
            runnable |= 1U << i;
            fastest = i;
        } else if (the_plan.mode != NO_JUDGE) {
            give_up("a backend of the plan cannot run");
        }
    }
    return 0;
}

static int64_t now(void) {
    struct timespec time = {0};
    if (the_plan.timed)
        clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static bool begins(text reply, text start) {
    return reply.length >= start.length && text_equal((text){reply.at, start.length}, start);
}

static bool is_ok(text reply) {
    return begins(reply, TEXT("ok"));
}

static bool is_refusal(text reply) {
    return begins(reply, TEXT("refused"));
}

static bool same(text a, text b) {
    return text_equal(a, b) || (is_refusal(a) && is_refusal(b));
}

static void ask(answers *a, size_t backend, text arguments, bool aliasing) {
    const size_t index = (size_t)(a->form - the_plan.forms) * MAX_BACKENDS + backend;
    if (!((a->form->backends & runnable) >> backend & 1) || the_plan.lanes[index].muted)
        return;
    const subject_call call = {a->form, backend, arguments, .repeated = a->count > 0, .aliasing = aliasing};
    the_plan.state->busy = 1 + index;
    a->replies[a->count] = subject_answer(&call, a->buffers[a->count]);
    the_plan.state->busy = 0;
    the_plan.lanes[index].runs++;

    size_t i = 0;
    a->backends_of[a->count] = 0;
    while (i < a->count && !same(a->replies[i], a->replies[a->count]))
        i++;
    a->backends_of[i] |= 1U << backend;
    a->count += i == a->count;
}

static void put_decimal(writer *out, size_t value) {
    char digits[20];
    size_t start = sizeof digits;
    do {
        digits[--start] = (char)('0' + value % 10);
    } while ((value /= 10) != 0);
    put(out, (text){digits + start, sizeof digits - start});
}

/* One line, with tabs between: the form's number, the arguments, then each set of backends and its reply. */
static void send_to_judge(const answers *a, text arguments) {
    put_decimal(&unsent, (size_t)(a->form - the_plan.forms));
    put_char(&unsent, '\t');
    put(&unsent, arguments);
    for (size_t i = 0; i < a->count; i++) {
        put_char(&unsent, '\t');
        put_decimal(&unsent, a->backends_of[i]);
        put_char(&unsent, '\t');
        put(&unsent, a->replies[i]);
    }
    put_char(&unsent, '\n');
}

static void remember(question *q, text arguments, text reply) {
    text_cut(&reply, ' ');
    writer out = memo_writer(&q->answered, arguments.length + (q->args.count > 0) + reply.length);
    put(&out, arguments);
    put(&out, q->args.count > 0 ? TEXT(" ") : TEXT(""));
    put(&out, reply);
}

static bool conflict(const question *q, text variant, text reference) {
    return !same(variant, reference) && !(q->optional && is_refusal(variant) != is_refusal(reference));
}

static void show(const answers *a, text arguments) {
    if (a->count > 0)
        (void)fprintf(stderr, "%.*s %.*s\n", SHOWN(a->form->head), SHOWN(arguments));
    for (size_t i = 0; i < a->count; i++)
        for (size_t j = 0; j < the_plan.backend_count; j++)
            if (a->backends_of[i] >> j & 1)
                (void)fprintf(stderr, "  %.*s: %.*s\n", SHOWN(the_plan.backends[j]), SHOWN(a->replies[i]));
}

static _Noreturn void crash_on_dispute(const answers *given, const answers *reference, text arguments) {
    (void)fputs("bec-fuzz: these answers cannot all be right; `taucheck eval --target sage` settles it\n",
                stderr);
    show(given, arguments);
    show(reference, arguments);
    abort();
}

bool check_case(const form *f, text arguments) {
    static answers given, reference;
    question *q = f->question;
    const bool alone = the_plan.mode == NO_JUDGE;
    const int64_t start = now();
    const bool judged =
        the_plan.mode == JUDGE_ALL || (the_plan.mode == JUDGE_HALF_THE_TIME && q->judging <= q->running);
    const uint64_t execution = the_plan.state->executions++;
    put(&(writer){the_plan.arguments, 0, MAX_INPUT}, arguments);
    the_plan.state->length = arguments.length;

    /* Running again with aliased arguments triples the cost, so it is done now and then, on one backend.
     * Alone, the input must settle all that happens, or a crash could not be reproduced. */
    given.form = f;
    reference.form = q->forms;
    given.count = reference.count = 0;
    for (size_t i = 0; i < the_plan.backend_count; i++)
        ask(&given, i, arguments, alone || execution % 16 == i);
    if (given.count > 0 && !judged && q->unique && f != q->forms)
        ask(&reference, fastest, arguments, false);

    const text reply = given.replies[0];
    const bool differs = reference.count > 0 && conflict(q, reply, reference.replies[0]);
    const bool disputed =
        given.count > 1 || differs || (given.count == 1 && !is_ok(reply) && !is_refusal(reply));
    const int64_t running = now() - start + OVERHEAD_NANOSECONDS;
    const int64_t judging = judged || disputed ? the_plan.costs[q - the_plan.questions] : 0;
    q->running += running;
    q->judging += judging;
    q->typical = (3 * q->typical + running + judging) / 4;
    q->credit -= running + judging;

    if (given.count == 0)
        return false;
    if (alone && (begins(reply, TEXT("error an argument")) || begins(reply, TEXT("error too many"))))
        return false; /* another mutator than ours made it */
    if (alone && disputed)
        crash_on_dispute(&given, &reference, arguments);
    if (judged || disputed)
        send_to_judge(&given, arguments);
    if (differs)
        send_to_judge(&reference, arguments);
    unsent_cost += running + judging;
    if (disputed || unsent.length > BATCH_BYTES || unsent_cost > BATCH_NANOSECONDS)
        flush();
    if (!disputed && is_ok(reply))
        remember(q, arguments, reply);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    text arguments = {(const char *)data, size};
    const form *f = size > 0 && size <= MAX_INPUT ? plan_find(&arguments) : NULL;
    return f && check_case(f, arguments) ? KEEP : DISCARD;
}
