/* libbec as the subject, through its dispatcher. */
#include "subject.h"

#include "dispatch.h"

_Static_assert(MAX_REPLY == BEC_MAX_REPLY, "the buffers must hold the dispatcher's replies");

/* What the head of a form means on one backend. Looking it up takes longer than a field operation. */
typedef struct {
    const bec_entry *entry;
    bec_call call;
} meaning;

static bec_backend backends[MAX_BACKENDS];
static meaning *meanings[MAX_BACKENDS];
static bec_request request;

static bec_span span(text t) {
    return (bec_span){t.at, t.length};
}

bool subject_open(size_t backend) {
    bec_backend *named = &backends[backend];
    meanings[backend] = allocate(the_plan.form_count, sizeof(meaning));
    return bec_backend_named(named, span(the_plan.backends[backend])) &&
           bec_backend_resolve(*named) == *named;
}

static bool decode(const subject_call *call, bool have_arguments, bec_text *reply) {
    meaning *m = &meanings[call->backend][call->form - the_plan.forms];
    if (!m->entry) {
        bec_span head = span(call->form->head);
        if (!bec_request_parse_head(&request, backends[call->backend], &head, reply))
            return false;
        *m = (meaning){request.entry, request.call};
    }
    /* Decoding the arguments of a field operation takes no arithmetic, so one backend's serve the next. */
    if (have_arguments && !m->call.curve && !m->entry->op->admit) {
        request.call.field = m->call.field;
        return true;
    }
    request.entry = m->entry;
    request.call = m->call;
    return bec_request_parse_rest(&request, span(call->arguments), reply);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is written through `reply` */
text subject_answer(const subject_call *call, char *buffer) {
    static bool decoded;
    bec_text reply = {buffer, MAX_REPLY, 0};
    decoded = decode(call, decoded && call->repeated, &reply);
    if (decoded)
        bec_request_answer(&request, call->aliasing, &reply);
    return (text){reply.start, reply.length};
}
