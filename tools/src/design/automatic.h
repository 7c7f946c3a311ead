/* What the HLS scheduler does to loops unasked, under both flows: it pipelines them, and merges a
 * pipelined loop with the loops around it. */
#ifndef PROGSG__AUTOMATIC_H
#define PROGSG__AUTOMATIC_H

#include "circuit.h"

/* Whether a pipeline around r can unroll all that r holds. */
PROGSG__FN int progsg__can_dissolve_inside(const progsg__facts *facts, int32_t r) {
    for (int32_t inner = r + 1; inner < facts->regions[r].end; inner++)
        if (facts->regions[inner].kind == PROGSG__REGION_LOOP && !facts->regions[inner].is_constant)
            return 0;
    return 1;
}

/* Pipelines each innermost loop that is still open, or, while it is short, unrolls it for the
 * sake of its parent. A loop is open when its is_automatic is set and it is sequential. */
PROGSG__FN void progsg__pipeline_open_loops(progsg__planner *planner, int is_unhinted) {
    const progsg__facts *facts = planner->rules->facts;
    progsg__part *parts = planner->parts;
    for (int32_t r = facts->region_count - 1; r > 0; r--) {
        const progsg__region *region = &facts->regions[r];
        progsg__part *part = &parts[r];
        if (part->style != PROGSG__STYLE_SEQUENTIAL || !progsg__is_straight(planner, r)) continue;
        if (region->kind != PROGSG__REGION_LOOP) part->style = PROGSG__STYLE_UNROLLED;
        if (region->kind != PROGSG__REGION_LOOP || !part->is_automatic) continue;
        const progsg__part *parent = &parts[region->parent];
        part->pressure = part->iterations; /* iterations that unrolling it would spell out */
        for (int32_t c = r + 1; c < region->end; c = facts->regions[c].end)
            part->pressure = fmax(part->pressure, part->iterations * parts[c].pressure);
        if (region->is_constant && !region->is_copy && part->tiles <= 1 && parent->is_automatic &&
            parent->style == PROGSG__STYLE_SEQUENTIAL &&
            planner->rules->makeups[region->parent].only_child == r &&
            part->pressure <= planner->rules->traits.auto_trips) {
            progsg__part_dissolve(part, region);
        } else {
            part->style = PROGSG__STYLE_PIPELINED;
            part->is_unhinted = is_unhinted;
        }
    }
}

PROGSG__FN void progsg__flatten_nests(progsg__planner *planner) {
    const progsg__rules *rules = planner->rules;
    const progsg__region *regions = rules->facts->regions;
    for (int32_t r = rules->facts->region_count - 1; r > 0; r--) {
        const progsg__makeup *makeup = &rules->makeups[r];
        int32_t c = makeup->only_child;
        progsg__part *part = &planner->parts[r];
        const progsg__part *child = &planner->parts[c];
        if (!c || regions[r].kind != PROGSG__REGION_LOOP || regions[c].kind != PROGSG__REGION_LOOP)
            continue;
        if (part->style != PROGSG__STYLE_SEQUENTIAL || (part->unroll > 1 && !part->is_concurrent))
            continue;
        if (child->style != PROGSG__STYLE_PIPELINED && child->style != PROGSG__STYLE_FLATTENED)
            continue;
        if (child->rest > 0 || child->tiles > 1 || child->is_concurrent || regions[c].has_jump ||
            regions[c].trips_min != regions[c].trips ||
            planner->design->regions[c].flatten == PROGSG__OFF ||
            planner->design->regions[r].flatten == PROGSG__OFF)
            continue;
        int is_perfect = !makeup->memory_ops && !makeup->float_ops && !makeup->heavy_ops;
        if (is_perfect || rules->traits.loose_nests > 0.5) part->style = PROGSG__STYLE_FLATTENED;
    }
}

#endif
