/* Where the plan comes from. Defining EMBEDDED_PLAN as the name of a file makes that part of the program. */
#include "plan.h"

#ifdef EMBEDDED_PLAN

extern const char plan_start[];
__asm__(".pushsection .rodata\nplan_start: .incbin \"" EMBEDDED_PLAN "\"\n.byte 0\n.popsection");

text plan_text(void) {
    return (text){plan_start, strlen(plan_start)};
}

#else

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>

text plan_text(void) {
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* the plan is its supervisor's, and must not outlive it */
    const char *path = getenv("TAUCHECK_FUZZ_PLAN");
    text lines;
    lines.at = map(path ? open(path, O_RDONLY) : -1, PROT_READ, &lines.length);
    return lines;
}

#endif
