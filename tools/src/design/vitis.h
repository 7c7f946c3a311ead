/* Vitis HLS: from directives to the style of each region and the banks of each array. */
#ifndef PROGSG__VITIS_H
#define PROGSG__VITIS_H

#include "automatic.h"
#include "ports.h"

static void progsg__vitis_region(progsg__planner *planner, int32_t r) {
    const progsg__facts *facts = planner->rules->facts;
    const progsg__region *region = &facts->regions[r];
    const progsg__region_choice *choice = &planner->design->regions[r];
    progsg__part *part = &planner->parts[r];
    part->reorders = planner->rules->target.unsafe_math;
    if (progsg__is_in_pipeline(planner, r)) {
        part->in_pipeline = 1;
        /* A function that stays a module of its own takes calls no faster than its II. */
        int32_t pipeline = region->parent;
        while (planner->parts[pipeline].in_pipeline) pipeline = facts->regions[pipeline].parent;
        if (region->kind == PROGSG__REGION_CALL && choice->inlined == PROGSG__OFF)
            planner->parts[pipeline].callee_interval =
                progsg__max(planner->parts[pipeline].callee_interval, choice->interval);
        progsg__part_dissolve(part, region);
        return;
    }
    double factor = choice->unroll == PROGSG__COMPLETE ? region->trips : choice->unroll;
    if (choice->unroll == PROGSG__COMPLETE && !region->is_constant) {
        factor = 1;
        part->is_dropped = 1;
        planner->plan.rows[r].refusal =
            "a loop with a variable trip count cannot be unrolled completely";
    }
    progsg__part_unroll(part, region->trips, factor, 0);
    part->has_factor = choice->unroll != 0;
    int is_gone =
        region->kind == PROGSG__REGION_LOOP && region->is_constant && part->iterations <= 1;
    if (choice->dataflow == PROGSG__ON) {
        part->style = PROGSG__STYLE_STAGED;
        planner->plan.extrapolated = 1;
    } else if (region->is_copy && !planner->rules->target.no_auto) {
        part->style = PROGSG__STYLE_PIPELINED;
    } else if (choice->pipeline >= PROGSG__ON && !is_gone) {
        part->is_dropped = !progsg__can_dissolve_inside(facts, r);
        if (part->is_dropped)
            planner->plan.rows[r].refusal =
                "it holds a loop that cannot be unrolled for a pipeline";
        else
            part->style = PROGSG__STYLE_PIPELINED;
    }
    part->is_automatic =
        region->kind == PROGSG__REGION_LOOP && !planner->rules->target.no_auto &&
        part->style == PROGSG__STYLE_SEQUENTIAL &&
        (choice->pipeline != PROGSG__OFF || planner->rules->traits.does_obey_off <= 0);
}

static void progsg__vitis_array(progsg__planner *planner, int32_t index) {
    const progsg__array *array = &planner->rules->facts->arrays[index];
    const progsg__array_choice *choice = &planner->design->arrays[index];
    progsg__memory *memory = &planner->memories[index];
    int is_automatic = !planner->rules->target.no_auto && array->kind != PROGSG__ARRAY_PORT;
    memory->elements = array->kind == PROGSG__ARRAY_STREAM ? 2 : array->elements;
    memory->copies = planner->parts[array->region].copies;
    memory->is_external = array->kind == PROGSG__ARRAY_PORT;
    memory->is_bus = choice->bundle || choice->is_fifo;
    planner->plan.extrapolated |= choice->is_fifo || array->kind == PROGSG__ARRAY_STREAM;
    if (choice->bundle) memory->lanes = 1;
    if (memory->is_bus || array->kind == PROGSG__ARRAY_STREAM) return;
    if (planner->parts[array->region].style == PROGSG__STYLE_STAGED) memory->copies *= 2;
    for (int32_t d = 0; d < array->dims; d++) is_automatic &= !choice->partition[d];
    if (is_automatic) progsg__ports_partition(planner, index, 1, 1024);
    for (int32_t d = 0; d < array->dims; d++) {
        double extent = (double)array->extent[d];
        int is_split =
            choice->partition[d] == PROGSG__SPLIT || (is_automatic && array->elements <= 4);
        if (!is_split && !choice->partition[d]) continue;
        memory->partition[d] = is_split ? PROGSG__SPLIT : choice->partition[d];
        memory->factor[d] = is_split ? extent : progsg__min(extent, choice->factor[d]);
    }
    memory->is_registers = progsg__memory_banks(memory, array->dims) >= array->elements;
}

/* An access through AXI waits for the bus each time, unless its loop covers consecutive elements
 * and so makes a burst, which waits once. */
static void progsg__vitis_bus(progsg__planner *planner, int32_t index) {
    const progsg__group *group = &planner->rules->groups[index];
    const progsg__access *access = group->first;
    const progsg__array_choice *choices = planner->design->arrays,
                               *choice = &choices[access->array];
    const progsg__facts *facts = planner->rules->facts;
    const progsg__region *region = &facts->regions[access->region];

    if (!choice->bundle) return;
    int is_shared = 0;
    for (int32_t i = 0; i < facts->array_count && !is_shared; i++)
        is_shared = i != access->array && choices[i].bundle == choice->bundle;
    for (int32_t r = access->region; r > 0 && is_shared; r = facts->regions[r].parent)
        planner->parts[r].uses_shared_bus = 1;
    int is_single = region->kind != PROGSG__REGION_LOOP || choice->no_burst || access->is_guarded ||
                    access->flat.irregular ||
                    access->flat.stride[region->levels - 1] != group->count;
    planner->waits[index] = is_single ? planner->rules->traits.bus_cycles : 1;
    int32_t start = planner->parts[access->region].scope;
    if (is_single || !start) return;
    while (planner->parts[facts->regions[start].parent].style == PROGSG__STYLE_FLATTENED)
        start = facts->regions[start].parent;
    progsg__transfer *transfer = &planner->transfers[planner->transfer_count++];
    transfer->array = access->array;
    transfer->home = transfer->beside = start;
    transfer->is_write = access->is_store;
    transfer->cycles = planner->parts[start].runs * planner->rules->traits.burst_cycles;
    planner->memories[access->array].bursts += planner->parts[start].runs;
}

PROGSG__FN void progsg__vitis_build(progsg__planner *planner) {
    const progsg__rules *rules = planner->rules;
    const progsg__facts *facts = rules->facts;
    for (int32_t r = 0; r < facts->region_count; r++) progsg__vitis_region(planner, r);
    progsg__pipeline_open_loops(planner, 0);
    progsg__flatten_nests(planner);
    progsg__circuit_link(planner);
    progsg__ports_find_touches(planner);
    for (int32_t i = 0; i < facts->array_count; i++) progsg__vitis_array(planner, i);
    for (int32_t g = 0; g < rules->group_count; g++) progsg__vitis_bus(planner, g);

    /* Each version has measurements under one combination of settings. */
    int is_new = rules->target.tool == PROGSG__VITIS_2025_1;
    planner->plan.extrapolated |=
        rules->target.no_auto == is_new || rules->target.unsafe_math != is_new;
}

#endif
