/* The shared library: the public API, and the exports for progsg.py, the trainer and the
 * benchmarks. */
#define PROGSG_IMPLEMENTATION
#include "../src/library.h"

#include "../bench/exports.c"
#include "../train/bridge/exports.c"
#include "../train/bridge/tuning.c"
#include "exports.c"

/* For progsg.py in a forked process, where OpenMP would wait for ever for its parent's threads. */
PROGSG_API void progsg_python_use_one_thread(progsg_estimator *estimator) {
    estimator->worker_count = 1;
}
