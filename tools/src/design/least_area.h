/* Lower bounds on area, from the parts of a circuit that the pragmas alone decide. No correction
 * goes under them, so search cannot feed on the model's errors. Each has a margin for what a tool
 * folds away. */
#ifndef PROGSG__LEAST_AREA_H
#define PROGSG__LEAST_AREA_H

#include "area.h"

/* Whether a scope is a pipeline that the scheduler is told to build, at an II that nothing is
 * likely to raise. */
static int progsg__least_is_certain(const progsg__planner *planner, int32_t s) {
    const progsg__part *scope = &planner->parts[s];
    const progsg__logic *logic = &planner->floor->regions[s];
    int is_merlin = planner->rules->target.flow == PROGSG__FLOW_MERLIN;
    return scope->style == PROGSG__STYLE_PIPELINED && !scope->is_cut &&
           (is_merlin || !scope->is_automatic) && !scope->is_unhinted &&
           (scope->interval <= 1 || planner->plan.rows[s].limit == PROGSG__LIMIT_REQUEST) &&
           !logic->is_guarded &&
           (scope->update_cycles <= 0 || planner->rules->target.tool != PROGSG__MERLIN_2018_3);
}

/* Scopes may share all their cores, so only the largest counts. An operation that shares one still
 * needs a way in. */
static void progsg__least_scope(const progsg__planner *planner, int32_t s, double *least) {
    const progsg__rules *rules = planner->rules;
    const progsg__logic *logic = &planner->floor->regions[s];
    double luts = 0, ffs = 0, slices = 0, margin = rules->traits.certain_cores;
    int is_certain = progsg__least_is_certain(planner, s);
    if (logic->reads_table) return; /* its constants may fold any operation away */
    if (is_certain || rules->target.no_auto)
        slices = logic->slices / progsg__min(progsg__area_reuse(planner, s), 4);
    for (int core = 0; is_certain && planner->floor->batches.cores >> core; core++) {
        luts += logic->cores[core] * progsg__cores[core].lut;
        ffs += logic->cores[core] * progsg__cores[core].ff;
        slices += logic->cores[core] * progsg__core_slices(&rules->target, core);
    }
    least[PROGSG__LUT] = PROGSG__MAX(least[PROGSG__LUT], margin * luts / 2 + logic->operations);
    least[PROGSG__FF] = PROGSG__MAX(least[PROGSG__FF], margin * ffs / 2 + logic->operations / 2);
    least[PROGSG__DSP] = PROGSG__MAX(least[PROGSG__DSP], margin * slices);
}

/* Merlin's adapters always hold blocks. Under Vitis, so do banks that the user chose and that are
 * too large for LUTs and too small for UltraRAM. */
static double progsg__least_blocks(const progsg__planner *planner, int32_t index) {
    const progsg__rules *rules = planner->rules;
    const progsg__array *array = &rules->facts->arrays[index];
    const progsg__memory *memory = &planner->memories[index];
    const progsg__row *row = &planner->plan.rows[rules->facts->region_count + index];
    if (rules->target.flow == PROGSG__FLOW_MERLIN) return 2 * (memory->lanes > 0);
    double words = ceil(memory->elements / row->banks), bits = words * array->bits;
    if (!rules->target.no_auto || memory->is_external || array->kind == PROGSG__ARRAY_TABLE ||
        bits <= 4 * rules->traits.small_bank_bits || bits > (double)PROGSG__ULTRA_LEAST_BITS)
        return 0;
    return row->banks * progsg__storage_blocks(words, array->bits) / 2;
}

PROGSG__FN void progsg__least_area(progsg__planner *planner) {
    const progsg__facts *facts = planner->rules->facts;
    double *least = planner->plan.least;
    for (int32_t r = 0; r < facts->region_count; r++)
        if (planner->parts[r].scope == r) progsg__least_scope(planner, r, least);
    for (int32_t i = 0; i < facts->array_count; i++)
        least[PROGSG__BRAM] += progsg__least_blocks(planner, i);
    /* A bound is never above the estimate, whose rows the planner limits. */
    for (int cost = PROGSG__LUT; cost < PROGSG__COSTS; cost++) {
        double estimate = 0;
        for (int32_t row = 0; row < progsg__row_count(facts); row++)
            estimate += PROGSG__MIN(planner->plan.rows[row].cost[cost], 1e30);
        least[cost] = PROGSG__MIN(least[cost], estimate);
    }
}

#endif
