/* The working memory of area: how many instances of each region the hardware holds, and which
 * regions share their cores. It reads the circuit and never changes it. */
#ifndef PROGSG__FLOOR_H
#define PROGSG__FLOOR_H

#include "batches.h"
#include "refusals.h"

typedef struct progsg__logic {
    int32_t module, owner;   /* the region whose cores it shares; a module's largest user of one */
    int32_t holds_loops;     /* so its unrolled copies are modules, or take turns in one */
    double width, instances; /* of its body: within its scope, and as modules */
    double core_copies, logic_copies; /* its instances, times those of its ancestors */
    double waves; /* into which recurrences order its copies, and those around it in its scope */

    /* Scopes: sums over one instance */
    int32_t is_guarded, reads_table;
    double operations, accesses, access_bits, mux_inputs, selectors, luts, ffs, slices;
    double bank_cycles[2];       /* of its loads and of its stores, were all banks used evenly */
    double cores[PROGSG__CORES]; /* operations at first, and then the units that serve them */
    double peaks[PROGSG__CORES]; /* the most operations that are ready at once */
} progsg__logic;

typedef struct progsg__store {
    int32_t is_scalars;          /* unrolled code updates its elements by constant indices */
    int32_t is_ultra, is_deep;   /* one of its buffers is in UltraRAM, or too deep for it */
    double banks, smallest_bank; /* of all its buffers; in words */
} progsg__store;

typedef struct progsg__floor {
    progsg__logic *regions;
    progsg__batches batches;
    progsg__store *stores; /* an array */
    double banks;          /* of all arrays */
} progsg__floor;

PROGSG__FN progsg__floor *progsg__floor_create(progsg__job *job, const progsg__rules *rules) {
    const progsg__facts *facts = rules->facts;
    progsg__floor *plan = PROGSG__KEEP(job, progsg__floor, 1);
    plan->regions = PROGSG__KEEP(job, progsg__logic, facts->region_count);
    plan->stores = PROGSG__KEEP(job, progsg__store, facts->array_count);
    plan->batches = progsg__batches_create(job, rules);
    return plan;
}

/* The copies of a loop that holds loops are separate hardware when they run side by side, or sink
 * into a fine-grained loop. Otherwise they mostly take turns on one body. */
static double progsg__floor_instances(const progsg__planner *planner, int32_t r) {
    const progsg__traits *traits = &planner->rules->traits;
    const progsg__part *part = &planner->parts[r];
    int32_t inner = planner->rules->makeups[r].only_child;
    int is_sunk =
        planner->rules->target.flow == PROGSG__FLOW_MERLIN &&
        (progsg__review_sinks(planner, r) ||
         (part->is_jammed && (planner->rules->facts->regions[inner].end == inner + 1 ||
                              planner->design->regions[inner].pipeline == PROGSG__FLATTEN)));
    if (is_sunk)
        return progsg__blend(1, part->unroll,
                             planner->review->hazards[r].overwrites ? traits->colliding_share
                                                                    : traits->sunk_share);
    if (part->is_jammed) return progsg__blend(1, part->unroll, traits->turn_share);
    double share = part->is_concurrent ? traits->parallel_share : traits->turn_share;
    return progsg__max(part->unroll / part->turns, progsg__blend(1, part->unroll, share));
}

static void progsg__floor_region(progsg__planner *planner, int32_t r) {
    int32_t up = planner->rules->facts->regions[r].parent;
    const progsg__makeup *makeup = &planner->rules->makeups[r];
    const progsg__part *part = &planner->parts[r];
    progsg__logic *own = &planner->floor->regions[r], *parent = &planner->floor->regions[up];
    own->width = own->holds_loops ? 1 : part->unroll;
    own->instances = 1;
    own->logic_copies = parent->logic_copies;
    /* Copies that take turns all call one module. */
    if (planner->rules->facts->regions[r].kind == PROGSG__REGION_CALL && part->scope == r &&
        planner->design->regions[r].inlined != PROGSG__ON)
        own->logic_copies = progsg__blend(parent->core_copies, parent->logic_copies,
                                          planner->rules->traits.callee_share);
    if (own->holds_loops && (part->unroll > 1 || part->rest > 0)) {
        own->instances = progsg__floor_instances(planner, r);
        own->logic_copies *= progsg__blend(own->instances, part->unroll + (part->rest > 0),
                                           planner->rules->traits.control_share);
    }
    own->core_copies = parent->core_copies * own->instances;
    own->waves = part->scope == r ? 1 : parent->waves;
    if (makeup->array_flow + makeup->scalar_flow > makeup->reductions) own->waves *= own->width;
    int is_apart = planner->parts[up].style == PROGSG__STYLE_STAGED || part->overlaps_tiles ||
                   own->instances * own->instances > part->unroll ||
                   planner->design->regions[r].inlined == PROGSG__OFF;
    own->module = is_apart ? r : parent->module;
}

PROGSG__FN void progsg__floor_link(progsg__planner *planner) {
    const progsg__facts *facts = planner->rules->facts;
    progsg__floor *plan = planner->floor;
    progsg__logic *kernel = plan->regions;
    memset(plan->regions, 0, (size_t)facts->region_count * sizeof *plan->regions);
    memset(plan->stores, 0, (size_t)facts->array_count * sizeof *plan->stores);
    plan->banks = 0;
    kernel->width = kernel->instances = kernel->waves = 1;
    kernel->core_copies = kernel->logic_copies = 1;
    for (int32_t r = 1; r < facts->region_count; r++)
        plan->regions[facts->regions[r].parent].holds_loops |= planner->parts[r].scope == r;
    for (int32_t r = 1; r < facts->region_count; r++) progsg__floor_region(planner, r);
}

/* The copies, in one instance of a region's scope, of something that varies with these loops. */
PROGSG__FN double progsg__floor_copies(const progsg__planner *planner, int32_t r, uint32_t varies) {
    const int32_t *around = planner->rules->makeups[r].around;
    double copies = 1;
    for (int32_t level = 0; varies >> level; level++)
        if (varies >> level & 1) copies *= planner->floor->regions[around[level]].width;
    return copies;
}

#endif
