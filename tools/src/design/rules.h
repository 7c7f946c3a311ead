/* The flow rules as a whole: a design goes in and its plan comes out, with no allocation, in time
 * linear in the kernel's operations. */
#ifndef PROGSG__RULES_H
#define PROGSG__RULES_H

#include "least_area.h"
#include "bounds.h"
#include "merlin.h"
#include "overlap.h"
#include "refusals.h"
#include "schedule.h"
#include "vitis.h"

PROGSG__FN progsg__planner *progsg__planner_create(progsg__job *job, const progsg__rules *rules) {
    const progsg__facts *facts = rules->facts;
    progsg__planner *planner = PROGSG__KEEP(job, progsg__planner, 1);
    planner->rules = rules;
    planner->plan.rows = PROGSG__KEEP(job, progsg__row, progsg__row_count(facts));
    planner->parts = PROGSG__KEEP(job, progsg__part, facts->region_count);
    planner->memories = PROGSG__KEEP(job, progsg__memory, facts->array_count);
    planner->transfers = PROGSG__KEEP(job, progsg__transfer, 2 * rules->group_count);
    planner->waits = PROGSG__KEEP(job, double, rules->group_count);
    planner->steps = progsg__steps_create(job, rules);
    planner->ready = PROGSG__KEEP(job, double, 2 * planner->steps.before[facts->op_count]);
    planner->races = PROGSG__KEEP(job, progsg__race, 2 * facts->region_count);
    planner->uses = PROGSG__KEEP(job, progsg__use, rules->group_count);
    planner->touches = PROGSG__KEEP(job, progsg__touch, PROGSG__MAX_DIMS * rules->group_count);
    planner->floor = progsg__floor_create(job, rules);
    planner->review = progsg__review_create(job, rules);
    return planner;
}

static void progsg__planner_reset(progsg__planner *planner, const progsg__design *design) {
    const progsg__facts *facts = planner->rules->facts;
    progsg__plan *plan = &planner->plan;
    planner->design = design;
    planner->transfer_count = plan->extrapolated = plan->refusals = 0;
    memset(plan->rows, 0, (size_t)progsg__row_count(facts) * sizeof *plan->rows);
    memset(plan->least, 0, sizeof plan->least);
    memset(planner->totals, 0, sizeof planner->totals);
    memset(planner->parts, 0, (size_t)facts->region_count * sizeof *planner->parts);
    memset(planner->memories, 0, (size_t)facts->array_count * sizeof *planner->memories);
    memset(planner->waits, 0, (size_t)planner->rules->group_count * sizeof *planner->waits);
    memset(planner->uses, 0, (size_t)planner->rules->group_count * sizeof *planner->uses);
    for (int32_t row = 0; row < progsg__row_count(facts); row++) plan->rows[row].home = -1;
}

static void progsg__planner_report(progsg__planner *planner) {
    const progsg__facts *facts = planner->rules->facts;
    for (int32_t r = 0; r < progsg__row_count(facts); r++) {
        progsg__row *row = &planner->plan.rows[r];
        for (int i = 0; i < PROGSG__COSTS; i++) {
            row->cost[i] = PROGSG__MIN(row->cost[i], 1e30); /* the model works in floats */
            planner->totals[i] += row->cost[i];
        }
        if (r >= facts->region_count) continue;
        const progsg__part *part = &planner->parts[r];
        row->style = part->style;
        row->unroll = part->unroll;
        row->iterations = part->tiles * part->iterations;
        row->tile = part->tiles > 1 ? part->iterations : 1;
        row->interval = part->interval;
        row->depth = part->depth;
    }
}

/* The plan lasts until the planner's next run. */
PROGSG__FN const progsg__plan *progsg__planner_run(progsg__planner *planner,
                                                   const progsg__design *design) {
    progsg__planner_reset(planner, design);
    if (planner->rules->target.flow == PROGSG__FLOW_MERLIN)
        progsg__merlin_build(planner);
    else
        progsg__vitis_build(planner);
    progsg__ports_count(planner);
    progsg__schedule(planner);
    progsg__overlap(planner);
    progsg__area(planner);
    progsg__least_area(planner);
    progsg__review_design(planner);
    progsg__planner_report(planner);
    progsg__bounds(planner);
    return &planner->plan;
}

#endif
