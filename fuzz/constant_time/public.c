/* The functions of bec.h. */
#include "checks.h"

const check public_checks[] = {{0}};
