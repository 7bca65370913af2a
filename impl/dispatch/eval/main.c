/* bec-eval: libbec behind the line protocol. */
#include <stdio.h>
#include <string.h>

#include "bec_backends.h"
#include "describe.h"
#include "dispatch.h"

enum { BAD_USAGE = 2, COULD_NOT_CHECK = 3 };

/* Reads a line of any length, and keeps the first `capacity` characters. False at the end of the input. */
static bool read_line(char *line, size_t capacity, size_t *length) {
    int c;
    for (*length = 0; (c = getchar()) != EOF && c != '\n'; (*length)++) {
        if (*length < capacity)
            line[*length] = (char)(c == '\t' || c == '\r' ? ' ' : c);
    }
    return c != EOF || *length > 0;
}

static void serve(bec_backend backend) {
    static char line[BEC_MAX_LINE], buffer[BEC_MAX_REPLY];
    static bec_request request;
    for (size_t length; read_line(line, sizeof line, &length);) {
        bec_text reply = {buffer, sizeof buffer, 0};
        if (length > sizeof line)
            bec_text_string(&reply, "error the line is too long");
        else if (bec_request_parse(&request, backend, (bec_span){line, length}, &reply))
            bec_request_answer(&request, true, &reply);
        if (puts(buffer) == EOF || fflush(stdout) == EOF)
            return;
    }
}

static void print_backends(BEC_MAYBE_UNUSED bec_backend chosen) {
    for (int backend = BEC_BACKEND_PORTABLE; backend <= BEC_BACKEND_COUNT; backend++) {
        if (bec_backend_resolve((bec_backend)backend) != BEC_BACKEND_AUTO)
            puts(bec_backend_label((bec_backend)backend));
    }
}

static int usage(void) {
    (void)fputs("usage: bec-eval [--backend NAME] [--backends | --list | --constants | --tables]\n", stderr);
    return BAD_USAGE;
}

int main(int argc, char **argv) {
    bec_backend backend = BEC_BACKEND_AUTO;
    void (*action)(bec_backend) = serve;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--backend") == 0 && i + 1 < argc) {
            if (!bec_backend_named(&backend, bec_span_of(argv[++i])))
                return usage();
        } else if (strcmp(argv[i], "--backends") == 0) {
            action = print_backends;
        } else if (strcmp(argv[i], "--list") == 0) {
            action = bec_print_rows;
        } else if (strcmp(argv[i], "--constants") == 0) {
            action = bec_print_constants;
        } else if (strcmp(argv[i], "--tables") == 0) {
            action = bec_print_tables;
        } else {
            return usage();
        }
    }
    if (bec_backend_resolve(backend) == BEC_BACKEND_AUTO) {
        (void)fprintf(stderr, "bec-eval: this machine cannot run %s\n", bec_backend_label(backend));
        return COULD_NOT_CHECK;
    }
    action(bec_backend_resolve(backend));
    return 0;
}
