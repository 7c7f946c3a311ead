/* The circuit that a design becomes, and the working memory of the flow rules.
 *
 * A flow first decides how each region and array is built. The passes after it, which both flows
 * share, work out cycles and area. A region whose loops are all completely unrolled *dissolves*
 * into its parent; the nearest region that does not is its *scope*, scheduled as one body. */
#ifndef PROGSG__CIRCUIT_H
#define PROGSG__CIRCUIT_H

#include "plan.h"
#include "profile.h"
#include "steps.h"

typedef struct progsg__part {
    /* Decided by the flow */
    progsg__style style;
    double unroll;
    double tiles, iterations, rest; /* tiles x iterations of the unrolled body, then rest of one */
    int32_t in_pipeline;            /* an ancestor's pipeline dissolved it */
    int32_t in_attempt;   /* an ancestor was to be pipelined, but holds a loop of variable length */
    double spread;        /* the most copies of a statement in its unrolled body */
    int32_t is_automatic; /* its style was the tool's choice */
    int32_t is_concurrent; /* its copies run side by side although they hold loops */
    int32_t is_unhinted;   /* pipelined without knowledge of its independent accesses */
    int32_t reorders;      /* its floating-point sums become trees */
    int32_t is_cut;        /* each of its tiles has transfers of its own */
    int32_t is_stripped;   /* its tiles are parallel copies that had to take turns */
    int32_t overlaps_tiles;
    int32_t unrolls_rest;
    int32_t wants_stages, wants_copies; /* a coarse pipeline, or coarse parallelism, is tried */
    int32_t is_jammed;                  /* its copies sank into the pipeline that it holds */
    int32_t is_entangled;   /* it updates elements at an offset that a loop outside it moves */
    int32_t has_factor;     /* the scheduler sees an unroll directive on it */
    double open_trips;      /* its own, times those that the scheduler unrolled for it */
    double callee_interval; /* the largest II asked of a function that it calls */
    int32_t is_uneven;      /* exit tests stand between its copies */
    int32_t divides;        /* to find the bank of some access */
    int32_t uses_shared_bus, has_dynamic_store, updates_bus;
    double turns;       /* how many of its copies run one after another */
    int32_t is_dropped; /* the run goes on without its pragma */

    /* Worked out */
    int32_t scope;
    int32_t cut; /* the innermost loop that is cut, among it and those around; or 0 */
    int32_t run_first, run_last; /* the siblings between which its transfers are free to move */
    int32_t port_culprit, stamp;
    int32_t is_chained;   /* a recurrence of its own is no tree */
    int32_t stays_rolled; /* it is, or holds, a loop that no tool unrolls unasked */
    double least_steps;   /* runs of its body that are sure to start one after another */
    double runs, copies;  /* times that it starts; instances in hardware */
    double chain;         /* cycles that its unrolled copies add to the critical path */
    double pressure[2];   /* working sums for one memory: of loads, and of stores on a bus */

    double port_cycles, hoisted_cycles, update_cycles, recurrence, single_recurrence,
        blind_port_cycles;
    double path, depth, interval;
    double own, reads, writes, total; /* cycles over all runs, before overlap with its siblings */
    double exposure, read_exposure, write_exposure; /* the share that shows in the kernel's */
    double operations;
} progsg__part;

typedef struct progsg__memory {
    int32_t partition[PROGSG__MAX_DIMS];
    double factor[PROGSG__MAX_DIMS];
    int32_t is_external; /* no storage in the kernel */
    int32_t is_bus;      /* reached through AXI without a buffer */
    uint32_t disputed;   /* a bit a dimension: its users would split it differently */
    int32_t has_window;  /* a matrix whose rows or columns are read at several offsets */
    int32_t is_lopsided; /* one of its users takes a column at a time */
    int32_t is_paired;   /* two of the indices that are used at once share a bank */
    int32_t is_reshaped; /* its copies have a bank each, whatever the counters are */
    int32_t is_registers, is_dynamic, is_misaligned, is_ragged, divides;
    double copies, elements; /* of its buffers */
    double lanes;            /* elements in a word of its bus */
    double bursts, burst_length, worst_pressure, replicas;
} progsg__memory;

/* The indices that a group touches along one dimension in one iteration of its scope. */
typedef struct progsg__touch {
    double count, span;
    int64_t step;   /* divides the distances between them */
    int64_t moving; /* divides what rolled loops add to them; 0: they are constants */
    int32_t is_scattered;
    int32_t is_wider; /* concurrent copies of the scope touch more */
} progsg__touch;

/* What one iteration of its scope asks of a group; all zero where a twin stands for it. */
typedef struct progsg__use {
    double accesses;
    double choices; /* the banks that one access may go to */
} progsg__use;

typedef struct progsg__transfer {
    int32_t array, home, is_write;
    int32_t beside; /* the child of home that it precedes or follows */
    double cycles;  /* over all runs */
} progsg__transfer;

/* Things that run at once. Those nearly as slow as the slowest share its cycles with it, since
 * after the model's correction any of them may be the slowest. */
typedef struct progsg__race {
    double slowest, weighted; /* weighted: the sum of the fourth powers */
} progsg__race;

typedef struct progsg__planner {
    const progsg__rules *rules;
    const progsg__design *design;
    progsg__plan plan;
    progsg__part *parts;
    progsg__memory *memories;
    double *waits; /* a group: the cycles that each access waits for the bus or for its bank */
    progsg__transfer *transfers;
    int32_t transfer_count;
    progsg__steps steps;
    double *ready; /* two a step: when its result is there, with and without unrolled chains */
    progsg__race *races;           /* two a region */
    progsg__use *uses;             /* a group */
    progsg__touch *touches;        /* PROGSG__MAX_DIMS a group */
    struct progsg__floor *floor;   /* area.h's */
    struct progsg__review *review; /* refusals.h's */
    double totals[PROGSG__COSTS];
} progsg__planner;

/* Sets the unroll factor. A remainder is a loop of its own, or one more guarded iteration. */
PROGSG__FN void progsg__part_unroll(progsg__part *part, double trips, double factor,
                                    int keeps_rest) {
    part->unroll = progsg__max(1, progsg__min(factor, trips));
    part->iterations = keeps_rest ? floor(trips / part->unroll) : ceil(trips / part->unroll);
    part->rest = keeps_rest ? trips - part->iterations * part->unroll : 0;
    part->tiles = 1;
    part->turns = part->unroll;
    part->is_uneven = part->iterations * part->unroll > trips;
}

PROGSG__FN void progsg__part_dissolve(progsg__part *part, const progsg__region *region) {
    progsg__part_unroll(part, region->trips, region->trips, 0);
    part->style = PROGSG__STYLE_UNROLLED;
}

/* Whether every region inside r has dissolved. */
PROGSG__FN int progsg__is_straight(const progsg__planner *planner, int32_t r) {
    const progsg__region *regions = planner->rules->facts->regions;
    for (int32_t child = r + 1; child < regions[r].end; child = regions[child].end)
        if (planner->parts[child].style != PROGSG__STYLE_UNROLLED) return 0;
    return 1;
}

/* Newer tools make a function of each pipeline, and functions can run side by side. */
PROGSG__FN int progsg__is_function(const progsg__planner *planner, int32_t r) {
    progsg__style style = planner->parts[r].style;
    /* Merlin puts code around a parallel reduction. */
    if (planner->design->regions[r].reduction == PROGSG__ON && planner->parts[r].unroll > 1 &&
        planner->rules->makeups[r].reductions)
        return 0;
    return planner->rules->facts->regions[r].kind != PROGSG__REGION_LOOP ||
           (planner->rules->traits.does_outline > 0 &&
            (style == PROGSG__STYLE_PIPELINED || style == PROGSG__STYLE_FLATTENED));
}

/* The unroll factor of the loop at a level around a region, as seen from its scope. */
PROGSG__FN double progsg__width_at(const progsg__planner *planner, int32_t r, int32_t level) {
    int32_t loop = planner->rules->makeups[r].around[level];
    return loop >= planner->parts[r].scope ? planner->parts[loop].unroll : 1;
}

/* How many copies one iteration of its scope holds of something that varies with these loops. */
PROGSG__FN double progsg__copies_of(const progsg__planner *planner, int32_t r, uint32_t varies) {
    double copies = 1;
    for (int32_t level = 0; varies >> level; level++)
        if (varies >> level & 1) copies *= progsg__width_at(planner, r, level);
    return copies;
}

/* Times that a region's body runs, one after another. */
PROGSG__FN double progsg__body_runs(const progsg__part *part) {
    return part->runs * (part->tiles * part->iterations * part->turns + part->rest);
}

/* Finds scopes, runs and copies, once the styles are decided. */
PROGSG__FN void progsg__circuit_link(progsg__planner *planner) {
    const progsg__facts *facts = planner->rules->facts;
    progsg__part *parts = planner->parts;
    parts[0].runs = parts[0].copies = 1;
    for (int32_t r = 1; r < facts->region_count; r++) {
        progsg__part *part = &parts[r];
        const progsg__part *parent = &parts[facts->regions[r].parent];
        part->scope = part->style == PROGSG__STYLE_UNROLLED ? parent->scope : r;
        part->cut = part->is_cut ? r : parent->cut;
        part->runs = progsg__body_runs(parent);
        part->copies = parent->copies * (parent->unroll + (parent->rest > 0));
    }
}

#endif
