/* A user's adapter behind the line protocol, for all but the fuzzer itself. As `bec-ct` it runs under
 * valgrind, and supports only the requests in which the adapter marks a secret. */
#define _POSIX_C_SOURCE 200809L /* NOLINT */
#include "call.h"
#include "secrets.h"

#include <stdio.h>
#include <unistd.h>

#ifndef ONLY_SECRETS
#define ONLY_SECRETS 0
#endif

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "control") == 0)
        leak_a_secret();
    static char line[(1 << 20) + 2], buffer[MAX_REPLY];
    /* What the library prints must not pass for a reply. */
    const int output = dup(STDOUT_FILENO);
    FILE *replies = output < 0 ? NULL : fdopen(output, "w");
    bool good = replies && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0;
    while (good && fgets(line, sizeof line, stdin)) {
        text arguments = {line, strcspn(line, "\n")};
        const text op = text_cut(&arguments, ' '), curve = text_cut(&arguments, ' ');
        text reply = call_adapter((text){line, op.length + 1 + curve.length}, arguments, buffer);
        if (ONLY_SECRETS && secret_bytes == 0)
            reply = TEXT("unsupported");
        good = fprintf(replies, "%.*s\n", SHOWN(reply)) > 0 && fflush(replies) == 0;
    }
    return !replies || fclose(replies) != 0 || !good;
}
