/* Times a backend of libbec: any row of the dispatcher, with its arguments already decoded and admitted. */
#include <stdio.h>
#include <stdlib.h>

#include "public.h"
#include "timer.h"

struct timer_case {
    bec_request request;
    bec_status status;
    bool signs;
};

static bec_backend backend;
static char buffer[BEC_MAX_REPLY];

bool timer_start(const char *name) {
    return bec_backend_named(&backend, bec_span_of(name)) && bec_backend_resolve(backend) != BEC_BACKEND_AUTO;
}

timer_case *timer_prepare(const char *request) {
    timer_case *input = calloc(1, sizeof *input);
    if (input != NULL && bec_request_parse(&input->request, backend, bec_span_of(request),
                                           &(bec_text){buffer, sizeof buffer, 0})) {
        input->signs = bec_span_is(bec_span_of(input->request.entry->row->op), "ecdsa.sign");
        return input;
    }
    free(input);
    return NULL;
}

void timer_run(timer_case *input) {
    input->status =
        input->signs ? bec_sign_with_system_nonce(&input->request.call) : bec_request_run(&input->request);
}

void timer_print_result(timer_case *input) {
    bec_reply_format(input->request.entry, &input->request.call, input->status,
                     &(bec_text){buffer, sizeof buffer, 0});
    printf("%s", buffer);
}

void timer_free(timer_case *input) {
    free(input);
}
