/* Cycles that a design cannot beat, whichever way the tool's own choices fall: the words that cross
 * each port, and the iterations and recurrences that its pragmas leave in sequence. Like the tools'
 * reports, it counts every loop at its largest trip count. */
#ifndef PROGSG__BOUNDS_H
#define PROGSG__BOUNDS_H

#include "ports.h"

static double progsg__bounds_transfer(const progsg__planner *planner, int32_t index) {
    const progsg__rules *rules = planner->rules;
    const progsg__array *array = &rules->facts->arrays[index];
    const progsg__memory *memory = &planner->memories[index];
    if (array->kind != PROGSG__ARRAY_PORT) return 0;
    int64_t lanes = PROGSG__MAX(1, 512 / array->bits);
    /* Merlin's bus words never straddle the rows of a matrix that it merely reads. */
    if (progsg__has_own_buffers(rules, index) && array->dims > 1)
        lanes = progsg__common_divisor(lanes, rules->pitches[index]);
    if (rules->target.flow == PROGSG__FLOW_MERLIN || memory->is_bus)
        return rules->footprints[index] / (double)lanes;
    return rules->footprints[index] / (2 * progsg__memory_banks(memory, array->dims));
}

/* The cycles a trip that a loop's recurrences take. A sum that may be reordered takes none. A tool
 * can pick faster cores than the rules do, or chain them, so half of their latency counts. */
static double progsg__bounds_recurrence(const progsg__planner *planner, int32_t r) {
    const progsg__rules *rules = planner->rules;
    const progsg__region *region = &rules->facts->regions[r];
    int may_reorder = rules->target.flow == PROGSG__FLOW_MERLIN || rules->target.unsafe_math;
    double cycles = 0;
    for (int32_t i = region->first_dependence; i < region->end_dependence; i++) {
        const progsg__dependence *dependence = &rules->facts->dependences[i];
        if (rules->chain_cycles[i] < 1 || !dependence->is_exact || planner->design->waived[i])
            continue;
        if (!rules->facts->ops[dependence->from].is_float) continue;
        /* Of a chain that is reordered, one operation is left. */
        double link = may_reorder ? progsg__min(rules->chain_cycles[i], 4) : rules->chain_cycles[i];
        if (dependence->reduction < 0 || !may_reorder)
            cycles = progsg__max(cycles, link / 2 / dependence->distance);
    }
    return cycles;
}

/* A tool unrolls short loops unasked, from the inside out, unless a pragma makes them pipelines. */
static void progsg__bounds_find_rolled(progsg__planner *planner) {
    const progsg__rules *rules = planner->rules;
    for (int32_t r = rules->facts->region_count - 1; r > 0; r--) {
        const progsg__region *region = &rules->facts->regions[r];
        progsg__part *part = &planner->parts[r];
        double steps = floor(region->trips / part->unroll);
        const progsg__region_choice *choice = &planner->design->regions[r];
        int is_asked = part->style == PROGSG__STYLE_PIPELINED && !part->is_automatic &&
                       (choice->pipeline >= PROGSG__ON || choice->unroll > 0);
        part->stays_rolled |= steps > 64 || (steps > 1 && (is_asked || rules->target.no_auto));
        planner->parts[region->parent].stays_rolled |= part->stays_rolled;
    }
}

PROGSG__FN void progsg__bounds(progsg__planner *planner) {
    const progsg__rules *rules = planner->rules;
    const progsg__facts *facts = rules->facts;
    progsg__part *parts = planner->parts;
    double least = 0;
    for (int32_t i = 0; i < facts->array_count; i++)
        least = progsg__max(least, progsg__bounds_transfer(planner, i));
    progsg__bounds_find_rolled(planner);
    parts[0].least_steps = 1;
    for (int32_t r = 1; r < facts->region_count; r++) {
        const progsg__region *region = &facts->regions[r];
        progsg__part *part = &parts[r];
        double starts = parts[region->parent].least_steps;
        double steps = floor(region->trips / part->unroll);
        part->least_steps = starts * (part->stays_rolled ? progsg__max(steps, region->trips > 0)
                                                         : progsg__min(steps, 1));
        /* Within a pipeline, the chains of successive iterations overlap. */
        if (!part->stays_rolled || steps <= 1 || rules->makeups[r].is_guarded)
            starts = progsg__min(starts, 1);
        least = progsg__max(least, part->least_steps);
        least = progsg__max(least, starts * progsg__max(0, region->trips - 1) *
                                       progsg__bounds_recurrence(planner, r));
    }
    least = progsg__min(least, planner->totals[PROGSG__CYCLES]);
    planner->plan.least[PROGSG__CYCLES] = progsg__max(1, least);
}

#endif
