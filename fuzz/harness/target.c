/* The libFuzzer target. An input is a request line. Every backend answers it, and so does the default
 * implementation if the request names a variant. Answers that differ, and in some modes all answers, go down
 * a pipe to the judge, which is Sage. The target does not wait for the verdict: the request line identifies
 * it. */
#include "plan.h"

#include "dispatch.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { KEEP = 0, DISCARD = -1 };
enum { OVERHEAD_NANOSECONDS = 3000 }; /* of libFuzzer and the mutator, for each input */

static bec_backend backends[MAX_BACKENDS];

/* The different replies to one request, each with the set of backends that gave it. */
typedef struct {
    const form *form;
    size_t count;
    text replies[MAX_BACKENDS];
    unsigned givers[MAX_BACKENDS];
    char buffers[MAX_BACKENDS][BEC_MAX_REPLY];
} answers;

/* Cheap cases go to the judge in batches. */
enum { BATCH_BYTES = 3500, BATCH_NANOSECONDS = 2000000 };
static char batch[BATCH_BYTES + 2 * (2 * MAX_INPUT + MAX_BACKENDS * BEC_MAX_REPLY)];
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
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    plan_load();
    if (atexit(flush) != 0)
        give_up("out of memory");
    for (size_t i = 0; i < the_plan.backend_count; i++) {
        const bec_span name = {the_plan.backends[i].at, the_plan.backends[i].length};
        if (!bec_backend_named(&backends[i], name) || bec_backend_resolve(backends[i]) != backends[i])
            give_up("a backend of the plan cannot run");
    }
    return 0;
}

static int64_t now(void) {
    struct timespec time = {0};
    if (the_plan.timed)
        clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static bool begins(text reply, text word) {
    return text_equal(text_cut(&reply, ' '), word);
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

/* Decoding the arguments of a field operation takes no arithmetic, so one backend's request serves the next.
 */
static bool move_to(bec_request *request, bec_backend backend) {
    const bec_entry *entry = request->entry;
    if (request->call.curve || entry->op->admit)
        return false;
    request->call.field = bec_field_of_degree(request->call.field->m, backend);
    return request->call.field && bec_entry_applies(entry, &request->call);
}

static void ask(answers *a, size_t backend, text line, bool aliasing) {
    static bec_request request;
    static bool decoded;
    const size_t index = (size_t)(a->form - the_plan.forms) * MAX_BACKENDS + backend;
    if (!(a->form->backends >> backend & 1) || the_plan.lanes[index].muted)
        return;
    bec_text reply = {a->buffers[a->count], BEC_MAX_REPLY, 0};
    the_plan.state->busy = 1 + index;
    decoded = (a->count > 0 && decoded && move_to(&request, backends[backend])) ||
              bec_request_parse(&request, backends[backend], (bec_span){line.at, line.length}, &reply);
    if (decoded)
        bec_request_answer(&request, aliasing, &reply);
    the_plan.state->busy = 0;
    the_plan.lanes[index].runs++;

    size_t i = 0;
    a->replies[a->count] =
        (text){reply.start, reply.length < BEC_MAX_REPLY ? reply.length : BEC_MAX_REPLY - 1};
    a->givers[a->count] = 0;
    while (!same(a->replies[i], a->replies[a->count]))
        i++;
    a->givers[i] |= 1U << backend;
    a->count += i == a->count;
}

/* The default's answer on the last backend, which is the fastest. */
static void ask_default(answers *a, const question *q, text arguments) {
    static char buffer[2 * MAX_INPUT];
    writer line = {buffer, 0, sizeof buffer};
    a->form = &q->forms[0];
    put(&line, a->form->head);
    put_char(&line, ' ');
    put(&line, arguments);
    ask(a, the_plan.backend_count - 1, written(&line), false);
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
        put_decimal(&unsent, a->givers[i]);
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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static answers given, reference;
    const text line = {(const char *)data, size};
    text arguments = line;
    given.form = size > 0 && size <= MAX_INPUT ? plan_find(&arguments) : NULL;
    if (!given.form)
        return DISCARD;
    question *q = given.form->question;
    const int64_t start = now();
    const bool judged =
        the_plan.mode == JUDGE_ALL || (the_plan.mode == JUDGE_HALF_THE_TIME && q->judging <= q->running);
    const uint64_t execution = the_plan.state->executions++;
    memcpy(the_plan.arguments, arguments.at, arguments.length);
    the_plan.state->length = arguments.length;

    /* Running again with aliased arguments triples the cost, so it is done now and then, on one backend. */
    given.count = reference.count = 0;
    for (size_t i = 0; i < the_plan.backend_count; i++)
        ask(&given, i, line, execution % 16 == i);
    if (given.count > 0 && !judged && q->unique && given.form != q->forms)
        ask_default(&reference, q, arguments);

    const text reply = given.replies[0];
    const bool differs = reference.count > 0 && conflict(q, reply, reference.replies[0]);
    const bool disputed =
        given.count > 1 || differs || (given.count == 1 && !is_ok(reply) && !is_refusal(reply));
    const int64_t running = now() - start + OVERHEAD_NANOSECONDS;
    const int64_t judging = judged || disputed ? the_plan.costs[q - the_plan.questions] : 0;
    q->running += running;
    q->judging += judging;
    q->credit -= running + judging;

    if (given.count == 0)
        return DISCARD;
    if (judged || disputed)
        send_to_judge(&given, arguments);
    if (differs)
        send_to_judge(&reference, arguments);
    unsent_cost += running + judging;
    if (disputed || unsent.length > BATCH_BYTES || unsent_cost > BATCH_NANOSECONDS)
        flush();
    if (!disputed && is_ok(reply))
        remember(q, arguments, reply);
    return KEEP;
}
