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

/* Whether a pipeline around r unrolls it. One that fails still unrolls the nests that it can. */
PROGSG__FN int progsg__is_in_pipeline(progsg__planner *planner, int32_t r) {
    const progsg__facts *facts = planner->rules->facts;
    if (!r) return 0;
    const progsg__part *parent = &planner->parts[facts->regions[r].parent];
    progsg__part *part = &planner->parts[r];
    part->in_attempt = parent->in_attempt ||
                       (parent->is_dropped &&
                        planner->design->regions[facts->regions[r].parent].pipeline >= PROGSG__ON);
    if (parent->in_pipeline || parent->style == PROGSG__STYLE_PIPELINED) return 1;
    return part->in_attempt && facts->regions[r].kind == PROGSG__REGION_LOOP &&
           facts->regions[r].is_constant && progsg__can_dissolve_inside(facts, r);
}

PROGSG__FN int progsg__is_perfect(const progsg__makeup *makeup) {
    return !makeup->memory_ops && !makeup->float_ops && !makeup->heavy_ops;
}

/* The scheduler does not unroll a loop unasked into more operations than this. */
#define PROGSG__MOST_UNROLLED 16384

/* The operations in one iteration of a loop whose inner loops have all dissolved. */
static double progsg__straight_operations(const progsg__planner *planner, int32_t r) {
    const progsg__region *regions = planner->rules->facts->regions;
    const progsg__makeup *makeup = &planner->rules->makeups[r];
    double count = makeup->memory_ops + makeup->float_ops + makeup->heavy_ops;
    for (int32_t c = r + 1; c < regions[r].end; c = regions[c].end)
        count += progsg__straight_operations(planner, c);
    return count * planner->parts[r].unroll;
}

/* A short loop is unrolled so that its parent can be pipelined, unless the two can flatten into a
 * loop that is long enough. */
static int progsg__yields_to_parent(const progsg__planner *planner, int32_t r) {
    const progsg__rules *rules = planner->rules;
    const progsg__region *region = &rules->facts->regions[r];
    const progsg__makeup *outer = &rules->makeups[region->parent];
    const progsg__part *parent = &planner->parts[region->parent];
    double most = rules->traits.auto_trips;
    if (!region->is_constant || region->is_copy || planner->parts[r].tiles > 1 ||
        planner->parts[r].has_factor)
        return 0;
    if (!parent->is_automatic || parent->style != PROGSG__STYLE_SEQUENTIAL ||
        outer->only_child != r)
        return 0;
    int flattens =
        progsg__is_perfect(outer) && parent->unroll <= 1 &&
        planner->parts[r].open_trips * rules->facts->regions[region->parent].trips > most;
    return planner->parts[r].open_trips <= most &&
           !(flattens && rules->traits.does_prefer_flat > 0) &&
           progsg__straight_operations(planner, r) * planner->parts[r].iterations <=
               PROGSG__MOST_UNROLLED;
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
        if ((region->kind != PROGSG__REGION_LOOP || region->is_constant) &&
            part->tiles * part->iterations <= 1 && part->rest <= 0)
            part->style = PROGSG__STYLE_UNROLLED;
        if (part->style == PROGSG__STYLE_UNROLLED || !part->is_automatic) continue;

        part->open_trips = progsg__max(1, part->open_trips) * part->iterations;
        if (progsg__yields_to_parent(planner, r)) {
            parts[region->parent].open_trips = part->open_trips;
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
        if (part->style != PROGSG__STYLE_SEQUENTIAL || part->wants_stages ||
            (part->unroll > 1 && !part->is_concurrent && !part->is_stripped))
            continue;
        if (child->style != PROGSG__STYLE_PIPELINED && child->style != PROGSG__STYLE_FLATTENED)
            continue;
        if (child->rest > 0 || child->tiles > 1 || child->is_concurrent || regions[c].has_jump ||
            regions[c].trips_min != regions[c].trips ||
            planner->design->regions[c].flatten == PROGSG__OFF ||
            planner->design->regions[r].flatten == PROGSG__OFF)
            continue;

        int hoists = 0;
        for (int32_t inner = c; inner < regions[c].end; inner++)
            hoists |= rules->makeups[inner].is_guarded && rules->traits.does_flatten_guard <= 0;
        hoists |= rules->makeups[c].invariant_stores && rules->traits.does_flatten_sums <= 0;

        if ((progsg__is_perfect(makeup) || rules->traits.does_flatten_loose > 0) &&
            (!hoists || part->is_jammed))
            part->style = PROGSG__STYLE_FLATTENED;
    }
}

#endif
