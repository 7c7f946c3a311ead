/* The shared library: the public API for progsg.py, and the trainer's exports. */
#define PROGSG_IMPLEMENTATION
#include "../src/library.h"

#include "../train/exports.c"
#include "../train/tuning.c"
