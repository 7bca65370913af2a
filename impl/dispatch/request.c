/* From a request line to its reply. */
#include <string.h>

#include "dispatch.h"

static bool reply_with(bec_text *reply, const char *words) {
    bec_text_string(reply, words);
    return false;
}

static bool refuse(bec_text *reply, bec_status status) {
    if (status == BEC_ERR_UNSUPPORTED)
        return reply_with(reply, "unsupported");
    bec_text_string(reply, "refused ");
    return reply_with(reply, bec_status_message(status));
}

static bool find_domain(bec_call *call, bec_backend backend, bec_span word) {
    char name[128] = {0};
    memcpy(name, word.start, word.length < sizeof name ? word.length : 0);
    call->curve = NULL;
    call->field = bec_field_named(name, backend);
    if (call->field != NULL)
        return true;
    call->curve = bec_curve_named(name, backend);
    call->field = call->curve == NULL ? NULL : call->curve->field;
    return call->curve != NULL;
}

static bool parse_arguments(bec_request *request, bec_span rest, bec_text *reply) {
    const bec_entry *entry = request->entry;
    bec_call *call = &request->call;
    bec_span words[BEC_MAX_ARGS];
    for (size_t i = 0; i < entry->arg_count; i++) {
        words[i] = bec_span_word(&rest);
        if (!bec_value_well_formed(entry->args[i], words[i]))
            return reply_with(reply, "error an argument is missing or malformed");
    }
    if (bec_span_word(&rest).length > 0)
        return reply_with(reply, "error too many arguments");
    for (size_t i = 0; i < entry->arg_count; i++) {
        /* What a value leaves unused is junk, so that code which reads it gives a wrong answer. */
        memset(&request->args[i], 0xc3, bec_kind_size(entry->args[i]));
        call->in[i] = &request->args[i];
        const bec_status status =
            bec_value_parse(entry->args[i], call->field, call->curve, &request->args[i], words[i]);
        if (status != BEC_OK)
            return refuse(reply, status);
    }
    for (size_t i = 0; i < entry->result_count; i++)
        call->out[i] = &request->results[i];
    return true;
}

bool bec_request_parse_head(bec_request *request, bec_backend backend, bec_span *line, bec_text *reply) {
    bec_span settings = bec_span_word(line);
    const bec_span domain = bec_span_word(line), op = bec_span_cut(&settings, '/');
    const bec_span variant = bec_span_cut(&settings, ':');
    size_t choice;
    if (domain.length == 0)
        return reply_with(reply, "error the form is OP[/VARIANT] CURVE ARG...");
    const bec_entry *entry = request->entry = bec_entry_named(op, variant);
    if (entry == NULL || !bec_entry_find_choice(entry, settings, &choice) ||
        !find_domain(&request->call, backend, domain))
        return refuse(reply, BEC_ERR_UNSUPPORTED);
    bec_entry_choose(entry, choice, &request->call, NULL);
    return bec_entry_applies(entry, &request->call) || refuse(reply, BEC_ERR_UNSUPPORTED);
}

bool bec_request_parse_rest(bec_request *request, bec_span rest, bec_text *reply) {
    const bec_entry *entry = request->entry;
    if (!parse_arguments(request, rest, reply))
        return false;
    const bool unaided = entry->op->admit == NULL || entry->row->admits_itself;
    const bec_status status = unaided ? BEC_OK : entry->op->admit(&request->call);
    return status == BEC_OK || refuse(reply, status);
}

bool bec_request_parse(bec_request *request, bec_backend backend, bec_span line, bec_text *reply) {
    return bec_request_parse_head(request, backend, &line, reply) &&
           bec_request_parse_rest(request, line, reply);
}

static bec_status run(const bec_entry *entry, const bec_call *call) {
    return (entry->row->handler != NULL ? entry->row->handler : entry->op->handler)(call);
}

bec_status bec_request_run(const bec_request *request) {
    return run(request->entry, &request->call);
}

void bec_reply_format(const bec_entry *entry, const bec_call *call, bec_status status, bec_text *reply) {
    if (status != BEC_OK) {
        refuse(reply, status);
        return;
    }
    bec_text_string(reply, "ok");
    for (size_t i = 0; i < entry->result_count; i++) {
        bec_text_string(reply, " ");
        bec_value_format(entry->results[i], call->field, call->curve, call->out[i], reply);
    }
}

static void fill_results(bec_request *request, int junk) {
    for (size_t i = 0; i < request->entry->result_count; i++)
        memset(&request->results[i], junk, bec_kind_size(request->entry->results[i]));
}

/* Runs with argument `arg`, and those equal to it, in the memory of result `result`. */
static bool same_when_aliased(bec_request *request, size_t result, size_t arg, const char *expected) {
    const bec_entry *entry = request->entry;
    const size_t size = bec_kind_size(entry->args[arg]);
    char buffer[BEC_MAX_REPLY];
    bec_text reply = {buffer, sizeof buffer, 0};
    bec_call call = request->call;
    fill_results(request, 0x5a);
    memcpy(call.out[result], &request->args[arg], size);
    for (size_t i = 0; i < entry->arg_count; i++) {
        if (entry->args[i] == entry->args[arg] && memcmp(&request->args[i], &request->args[arg], size) == 0)
            call.in[i] = call.out[result];
    }
    bec_reply_format(entry, &call, run(entry, &call), &reply);
    return strcmp(buffer, expected) == 0;
}

void bec_request_answer(bec_request *request, bool aliasing, bec_text *reply) {
    const bec_entry *entry = request->entry;
    const size_t start = reply->length;
    fill_results(request, 0xa5);
    bec_reply_format(entry, &request->call, bec_request_run(request), reply);
    for (size_t result = 0; aliasing && result < entry->result_count; result++) {
        for (size_t arg = 0; arg < entry->arg_count; arg++) {
            if (entry->results[result] == entry->args[arg] &&
                !same_when_aliased(request, result, arg, reply->start + start)) {
                reply->length = start;
                reply_with(reply, "error the answer changes when a result shares memory with an argument");
                return;
            }
        }
    }
}
