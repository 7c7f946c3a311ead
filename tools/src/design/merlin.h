/* Merlin: from ACCEL pragmas to the style of each region and the buffers of each array, in the
 * order of its own passes. What it leaves undecided, the HLS tool behind it decides. */
#ifndef PROGSG__MERLIN_H
#define PROGSG__MERLIN_H

#include "automatic.h"
#include "copies.h"

/* Flatten expansion and strip-mining, from the outside in. */
static void progsg__merlin_expand(progsg__planner *planner, int32_t r) {
    const progsg__facts *facts = planner->rules->facts;
    const progsg__region *region = &facts->regions[r];
    const progsg__region_choice *choice = &planner->design->regions[r];
    progsg__part *part = &planner->parts[r];
    if (progsg__is_in_pipeline(planner, r)) {
        part->in_pipeline = 1;
        progsg__part_dissolve(part, region);
        return;
    }
    int can_split = region->is_canonical && region->starts_constant && region->step == 1;
    double factor = choice->unroll == PROGSG__COMPLETE ? region->trips : choice->unroll;
    progsg__part_unroll(part, region->trips, region->is_canonical ? factor : 1, can_split);
    if (can_split && choice->tile > 1 && choice->tile * part->unroll < region->trips) {
        part->is_cut = 1;
        part->iterations = choice->tile;
        part->tiles = floor(region->trips / (choice->tile * part->unroll));
        part->rest = region->trips - part->tiles * part->iterations * part->unroll;
    }
    if (choice->pipeline != PROGSG__FLATTEN || region->kind != PROGSG__REGION_LOOP) return;
    if (progsg__can_dissolve_inside(facts, r)) {
        part->style = PROGSG__STYLE_PIPELINED;
    } else {
        part->is_dropped = 1;
        planner->plan.rows[r].refusal = "it holds a loop that cannot be unrolled for a pipeline";
    }
}

/* One parallel reduction turns unsafe math on for the whole kernel. */
static void progsg__merlin_reorder(progsg__planner *planner) {
    const progsg__facts *facts = planner->rules->facts;
    int reorders = planner->rules->traits.does_reorder > 0;
    for (int32_t i = 0; i < facts->dependence_count; i++) {
        const progsg__part *loop = &planner->parts[facts->dependences[i].region];
        reorders |= planner->design->reduced[i] && loop->unroll > 1 && !loop->in_pipeline;
    }
    for (int32_t r = 0; r < facts->region_count; r++) planner->parts[r].reorders = reorders;
}

/* Merlin's own measures of a loop body's size, which limit what it unrolls unasked. Of the
 * floating-point operations, only addition and multiplication are light. */
static void progsg__merlin_weigh(progsg__planner *planner, int32_t r) {
    const progsg__region *regions = planner->rules->facts->regions;
    const progsg__makeup *makeup = &planner->rules->makeups[r];
    progsg__part *part = &planner->parts[r];
    part->spread = 1;
    part->operations = regions[r].statements + 8.0 * (makeup->float_ops - makeup->subtractions) +
                       128.0 * (makeup->heavy_ops + makeup->subtractions);
    for (int32_t c = r + 1; c < regions[r].end; c = regions[c].end) {
        const progsg__part *child = &planner->parts[c];
        part->operations += child->operations * child->unroll;
        part->spread = progsg__max(part->spread, child->spread * child->unroll);
    }
}

static int progsg__merlin_unrolls(const progsg__planner *planner, int32_t r) {
    const progsg__region *region = &planner->rules->facts->regions[r];
    const progsg__makeup *makeup = &planner->rules->makeups[r];
    const progsg__region_choice *choice = &planner->design->regions[r];
    if (choice->unroll || choice->pipeline || planner->parts[r].tiles > 1 || region->is_copy)
        return 0;
    double copies = region->trips;
    for (int32_t level = 0; level < region->levels - 1; level++)
        copies *= planner->parts[makeup->around[level]].unroll;
    return region->is_constant && region->is_canonical && region->trips <= 64 &&
           planner->parts[r].operations * copies <= 8192 &&
           planner->parts[r].spread * region->trips <= 512;
}

/* A loop whose inner loops are all unrolled. */
static void progsg__merlin_fine(progsg__planner *planner, int32_t r) {
    const progsg__region *region = &planner->rules->facts->regions[r];
    const progsg__region_choice *choice = &planner->design->regions[r];
    progsg__part *part = &planner->parts[r];
    /* What is left of one iteration is a short remainder, which is unrolled unasked. */
    int is_whole = region->is_constant && part->tiles * part->iterations <= 1 &&
                   part->rest <= planner->rules->traits.auto_trips;
    if (region->kind != PROGSG__REGION_LOOP || is_whole || progsg__merlin_unrolls(planner, r)) {
        part->is_automatic = !is_whole;
        progsg__part_dissolve(part, region);
    } else if (choice->pipeline != PROGSG__OFF || part->unroll > 1) {
        part->style = PROGSG__STYLE_PIPELINED;
    } else {
        part->is_automatic = planner->rules->traits.auto_trips > 0;
    }
}

/* Merlin visits loops by falling latency, and unrolls a remainder unless it is less than about a
 * tenth of the loops before it. */
static void progsg__merlin_rests(progsg__planner *planner) {
    const progsg__rules *rules = planner->rules;
    double total = 0;
    for (int pass = 0; pass < 2; pass++)
        for (int32_t r = 1; r < rules->facts->region_count; r++) {
            progsg__part *part = &planner->parts[r];
            if (part->style != PROGSG__STYLE_PIPELINED) continue;
            double starts = rules->makeups[rules->facts->regions[r].parent].visits;
            if (!pass) total += starts * part->tiles * part->iterations * part->unroll;
            part->unrolls_rest = part->rest > 0 && part->rest <= 64 &&
                                 part->rest * part->operations <= 8192 &&
                                 9.5 * part->rest * starts >= total;
        }
}

/* A loop that still holds loops: coarse parallelism and the coarse pipeline. */
static void progsg__merlin_coarse(progsg__planner *planner, int32_t r) {
    const progsg__region *region = &planner->rules->facts->regions[r];
    const progsg__makeup *makeup = &planner->rules->makeups[r];
    progsg__part *part = &planner->parts[r];
    int is_carried = makeup->array_flow || makeup->scalar_flow;
    int is_plain = region->is_canonical && !region->has_jump;
    part->wants_copies = part->unroll > 1;
    part->wants_stages = planner->design->regions[r].pipeline == PROGSG__ON && part->iterations > 1;
    part->is_automatic =
        !part->wants_copies && !part->wants_stages && planner->rules->traits.auto_trips > 0;
    if (part->wants_copies && is_plain && region->is_constant) progsg__copies_place(planner, r);
    if (part->wants_stages && !is_carried && is_plain && !planner->review->hazards[r].links_stages)
        part->style = PROGSG__STYLE_STAGED;
}

/* A buffer is reshaped for copies whose number divides its rows, if its users agree. For a window,
 * Merlin counts on two ports a bank instead. */
static void progsg__merlin_banks(progsg__planner *planner, int32_t index) {
    const progsg__array *array = &planner->rules->facts->arrays[index];
    progsg__memory *memory = &planner->memories[index];
    progsg__ports_partition(planner, index, 0, 16384);
    int32_t last = array->dims - 1;
    double factor = memory->factor[last], extent = (double)array->extent[last];
    memory->is_reshaped = factor > 1 && factor < extent && !(memory->disputed >> last & 1) &&
                          progsg__is_multiple(extent, factor);
    memory->is_paired = memory->has_window && !memory->is_reshaped && factor < extent &&
                        planner->rules->traits.does_pair_ports > 0;
}

static void progsg__merlin_array(progsg__planner *planner, int32_t index) {
    const progsg__array *array = &planner->rules->facts->arrays[index];
    progsg__memory *memory = &planner->memories[index];
    progsg__merlin_banks(planner, index);
    if (array->kind == PROGSG__ARRAY_PORT) {
        progsg__bursts_plan(planner, index);
        double *factor = &memory->factor[array->dims - 1];
        *factor = progsg__max(*factor, memory->lanes);
    } else {
        memory->elements = array->elements;
        memory->copies = planner->parts[array->region].copies;
    }
    memory->is_registers =
        !memory->is_bus && progsg__memory_banks(memory, array->dims) >= memory->elements;
    planner->plan.extrapolated |= array->kind == PROGSG__ARRAY_STREAM;
}

PROGSG__FN void progsg__merlin_build(progsg__planner *planner) {
    const progsg__facts *facts = planner->rules->facts;
    progsg__part *parts = planner->parts;
    for (int32_t r = 0; r < facts->region_count; r++) progsg__merlin_expand(planner, r);
    progsg__merlin_reorder(planner);
    for (int32_t i = 0; i < facts->array_count; i++) progsg__copies_find_disputes(planner, i);
    for (int32_t r = facts->region_count - 1; r > 0; r--) {
        const progsg__makeup *makeup = &planner->rules->makeups[r];
        progsg__merlin_weigh(planner, r);

        if (parts[r].in_pipeline) continue;
        if (progsg__is_straight(planner, r))
            progsg__merlin_fine(planner, r);
        else if (facts->regions[r].kind == PROGSG__REGION_LOOP)
            progsg__merlin_coarse(planner, r);
        parts[r].overlaps_tiles |= parts[r].is_cut &&
                                   (parts[r].is_stripped || !parts[r].wants_copies) &&
                                   parts[r].unroll < facts->regions[r].trips &&
                                   !makeup->array_flow && !makeup->scalar_flow;
    }
    progsg__merlin_rests(planner);
    progsg__pipeline_open_loops(planner, 1);
    progsg__flatten_nests(planner);
    progsg__circuit_link(planner);
    progsg__ports_find_touches(planner);
    progsg__bursts_find_runs(planner);
    for (int32_t i = 0; i < facts->array_count; i++) progsg__merlin_array(planner, i);
}

#endif
