/* The shared library: the public API for progsg.py, and the exports for the trainer and the
 * benchmarks. */
#define PROGSG_IMPLEMENTATION
#include "../src/library.h"

#include "../bench/exports.c"
#include "../train/bridge/exports.c"
#include "../train/bridge/tuning.c"
