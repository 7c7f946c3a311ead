/* What differs between tool versions, as numbers that the flow rules read. They are fitted to
 * the training designs of the published results; none describes a kernel. */
#ifndef PROGSG__TRAITS_H
#define PROGSG__TRAITS_H

#include "design.h"

typedef struct progsg__traits {
    double float_scale;     /* on the latency of floating-point cores */
    double logic_scale;     /* on the delay of combinational logic */
    double load_cycles;     /* from a block RAM */
    double memory_cycles;   /* added to a recurrence that passes through memory */
    double promoted_cycles; /* added to one on a single array element */
    double tree_interval;   /* a reordered sum's II, as a share of its adder's latency */
    double entry_cycles;    /* to start and drain a pipeline */
    double step_cycles;     /* of control in each iteration of a sequential loop */
    double read_ports;      /* of a local bank in a pipeline, which the tool may replicate */
    double auto_trips;      /* loops this short dissolve into an automatic pipeline; 0: none */
    double loose_nests;     /* 1: nests with statements between their loops flatten too */
    double always_trees;    /* 1: unrolled floating-point sums are reordered unasked */
    double rest_share;      /* of a remainder loop's iterations that do not overlap */
    double burst_cycles;    /* before a burst's first word */
    double row_cycles;      /* between the rows of a strided transfer */
    double ultra_depth;     /* deeper banks go to UltraRAM */
    double core_scale, logic_luts, mux_luts, stage_ffs; /* area */
    double does_outline; /* 1: each pipeline is a function, which can run beside others */
} progsg__traits;

static const progsg__traits progsg__tool_traits[PROGSG__TOOLS] = {
    {1.7, 1, 2, 4, 4, 1, 2, 1, 2, 0, 0, 0, 0.3, 100, 2, 1e9, 1, 1, 0.3, 1, 0},
    {1, 1, 2, 2, 0, 0.8, 2, 1, 2, 64, 0, 1, 0.3, 100, 2, 1e9, 1, 1, 0.3, 1, 0},
    {1, 1, 2, 2, 0, 1, 3, 1, 2, 64, 0, 1, 0.3, 150, 2, 1e9, 1, 1, 0.3, 1, 1},
    {1, 1, 1, 2, 0, 1, 3, 1, 8, 64, 1, 0, 0, 70, 2, 1e9, 1, 1, 0.3, 1, 1},
    {1, 1, 1, 2, 0, 1, 3, 1, 8, 64, 1, 0, 0, 70, 2, 1500, 1, 1, 0.3, 1, 1},
};

#endif
