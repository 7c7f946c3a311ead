/* The model's inputs for one row: fixed ones, from the kernel and target, and those of a design.
 * Each is a flag, a share or a scaled logarithm, and a blob binds them by name. They describe the
 * circuit more than the problem's size, so that a correction carries over to other kernels. */
#ifndef PROGSG__FEATURES_H
#define PROGSG__FEATURES_H

#include "area_features.h"
#include "rules.h"

/* log2(1 + x) / 8, to within a thousandth, from the bits of a float. */
static float progsg__scaled(double x) {
    float value = 1 + (float)progsg__min(x, 1e30);
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    int64_t fraction = bits & 0x7FFFFF, bulge = fraction * (0x800000 - fraction) * 22715 >> 39;
    return (float)(bulge + bits - 0x3F800000) * (1 / 8.0f / 0x800000);
}

/* clang-format off */
#define PROGSG__TARGET_FEATURES(F) \
    F(merlin, target->flow == PROGSG__FLOW_MERLIN) \
    F(merlin_2018, target->tool == PROGSG__MERLIN_2018_3) \
    F(merlin_2020, target->tool == PROGSG__MERLIN_2020_2) \
    F(merlin_2021, target->tool == PROGSG__MERLIN_2021_1) \
    F(vitis_2021, target->tool == PROGSG__VITIS_2021_1) \
    F(vitis_2025, target->tool == PROGSG__VITIS_2025_1) \
    F(zynq, target->is_zynq) \
    F(clock, log2(fmin(fmax(clock, 3.33), 10) / 4))

#define PROGSG__FIXED_REGION_FEATURES(F) \
    F(kernel, region->kind == PROGSG__REGION_KERNEL) \
    F(loop, region->kind == PROGSG__REGION_LOOP) \
    F(call, region->kind == PROGSG__REGION_CALL) \
    F(arm, region->kind == PROGSG__REGION_ARM) \
    F(copy, region->is_copy) \
    F(outermost, region->kind == PROGSG__REGION_LOOP && region->levels == 1) \
    F(children, PROGSG__MIN(makeup->children, 3) / 2.0) \
    F(variable_trips, region->kind == PROGSG__REGION_LOOP && !region->is_constant) \
    F(mean_trips, region->trips_mean / fmax(1, region->trips)) \
    F(jumps, region->has_jump) \
    F(has_memory_ops, makeup->memory_ops > 0) \
    F(has_float_ops, makeup->float_ops > 0) \
    F(has_heavy_ops, makeup->heavy_ops > 0) \
    F(has_integer_ops, makeup->integer_ops > 0) \
    F(has_invariant_ops, makeup->invariant_ops > 0) \
    F(array_flow, makeup->array_flow > 0) \
    F(array_order, makeup->array_order > 0) \
    F(scalar_flow, makeup->scalar_flow > 0) \
    F(reductions, makeup->reductions > 0) \
    F(writes_shared, makeup->writes_shared) \
    F(reads_shared, makeup->reads_shared) \
    F(has_halo, makeup->has_halo) \
    F(gathers, makeup->is_gather) \
    F(guarded, makeup->is_guarded) \
    F(guarded_store, makeup->guards_store)

#define PROGSG__FIXED_ARRAY_FEATURES(F) \
    F(port, array->kind == PROGSG__ARRAY_PORT) \
    F(local, array->kind != PROGSG__ARRAY_PORT) \
    F(table, array->kind == PROGSG__ARRAY_TABLE) \
    F(read, array->is_read) \
    F(written, array->is_written) \
    F(floats, array->is_float) \
    F(bits, PROGSG__MIN(array->bits, 128) / 64.0) \
    F(dims, PROGSG__MIN(array->dims, 3) / 2.0)

#define PROGSG__COST_FEATURES(F) \
    F(cycle_share, cost[PROGSG__CYCLES] / totals[PROGSG__CYCLES]) \
    F(lut, progsg__scaled(cost[PROGSG__LUT] / 1000)) \
    F(ff, progsg__scaled(cost[PROGSG__FF] / 1000)) \
    F(dsp, progsg__scaled(cost[PROGSG__DSP] / 8)) \
    F(bram, progsg__scaled(cost[PROGSG__BRAM] / 4))

#define PROGSG__REGION_FEATURES(F) \
    F(asks_off, choice->pipeline == PROGSG__OFF) \
    F(asks_pipeline, choice->pipeline == PROGSG__ON) \
    F(asks_flatten, choice->pipeline == PROGSG__FLATTEN) \
    F(asks_interval, choice->interval > 0) \
    F(asks_unroll, choice->unroll > 1 || choice->unroll == PROGSG__COMPLETE) \
    F(asks_tile, choice->tile > 1) \
    F(pipelined, part->style == PROGSG__STYLE_PIPELINED) \
    F(dissolved, part->style == PROGSG__STYLE_UNROLLED) \
    F(flattened, part->style == PROGSG__STYLE_FLATTENED) \
    F(in_pipeline, part->in_pipeline) \
    F(automatic, part->is_automatic) \
    F(unhinted, part->is_unhinted) \
    F(concurrent, part->is_concurrent) \
    F(wants_stages, part->wants_stages) \
    F(wants_copies, part->wants_copies) \
    F(tiled, part->tiles > 1) \
    F(tile, part->tiles > 1 ? 2 * progsg__scaled(part->iterations) : 0) \
    F(unroll, 2 * progsg__scaled(part->unroll - 1)) \
    F(odd_unroll, progsg__is_odd_factor(part->unroll)) \
    F(uneven, part->tiles * part->iterations * part->unroll != region->trips) \
    F(rest, 2 * progsg__scaled(part->rest)) \
    F(iterations, progsg__scaled(PROGSG__MIN(part->iterations, 1024))) \
    F(copies, progsg__scaled(part->copies - 1)) \
    F(interval, 2 * progsg__scaled(part->interval)) \
    F(depth, progsg__scaled(part->depth)) \
    F(path, progsg__scaled(part->path)) \
    F(recurrence, 2 * progsg__scaled(part->recurrence)) \
    F(port_cycles, 2 * progsg__scaled(part->port_cycles)) \
    F(blind_port_cycles, progsg__scaled(part->blind_port_cycles)) \
    F(hoisted_cycles, progsg__scaled(part->hoisted_cycles)) \
    F(update_cycles, progsg__scaled(part->update_cycles)) \
    F(fill_share, part->interval > 0 ? part->depth / (part->depth + part->iterations * part->interval) : 0) \
    F(divides, part->divides) \
    F(updates_bus, part->updates_bus) \
    F(entangled, part->is_entangled) \
    F(jammed, part->is_jammed) \
    F(stripped, part->is_stripped) \
    F(staged_tiles, part->overlaps_tiles) \
    F(unrolled_rest, part->unrolls_rest) \
    F(dynamic_store, part->has_dynamic_store) \
    F(whole, part->unroll > 1 && part->iterations <= 1) \
    F(exposure, part->exposure) \
    F(reads_here, part->reads > 0) \
    F(writes_here, part->writes > 0) \
    PROGSG__AREA_REGION_FEATURES(F) \
    PROGSG__REVIEW_REGION_FEATURES(F)

#define PROGSG__ARRAY_FEATURES(F) \
    F(banks, progsg__scaled(row->banks - 1)) \
    F(last_factor, 2 * progsg__scaled(PROGSG__MAX(last_factor, 1) - 1)) \
    F(odd_banks, progsg__is_odd_factor(row->banks)) \
    F(blocks, is_blocked) \
    F(bank_bits, progsg__scaled(PROGSG__MIN(memory->elements / row->banks * array->bits / 256, 1024))) \
    F(registers, memory->is_registers) \
    F(dynamic, memory->is_dynamic) \
    F(divided, memory->divides) \
    F(pressure, progsg__scaled(memory->worst_pressure)) \
    F(bus, row->bus_bits / 512) \
    F(misaligned, memory->is_misaligned) \
    F(ragged, memory->is_ragged) \
    F(disputed, memory->disputed != 0) \
    F(bursts, progsg__scaled(PROGSG__MIN(memory->bursts, 1024))) \
    F(burst_words, progsg__scaled(PROGSG__MIN(memory->burst_length / PROGSG__MAX(memory->lanes, 1), 1024))) \
    F(nested, row->home > 0) \
    PROGSG__AREA_ARRAY_FEATURES(F)
/* clang-format on */

#define PROGSG__FEATURE_NAME(name, value) #name,
#define PROGSG__FEATURE_ONE(name, value) +1
#define PROGSG__FEATURE_WRITE(name, value) *out++ = (float)(value);

enum {
    PROGSG__FIXED_REGION_COUNT = 0 PROGSG__FIXED_REGION_FEATURES(PROGSG__FEATURE_ONE),
    PROGSG__FIXED_FEATURES = PROGSG__FIXED_REGION_COUNT PROGSG__TARGET_FEATURES(PROGSG__FEATURE_ONE)
        PROGSG__FIXED_ARRAY_FEATURES(PROGSG__FEATURE_ONE),
    PROGSG__REGION_FEATURE_COUNT = 0 PROGSG__REGION_FEATURES(PROGSG__FEATURE_ONE),
    PROGSG__FEATURES = PROGSG__REGION_FEATURE_COUNT PROGSG__COST_FEATURES(PROGSG__FEATURE_ONE)
        PROGSG__ARRAY_FEATURES(PROGSG__FEATURE_ONE)
};

static const char *const progsg__fixed_names[PROGSG__FIXED_FEATURES] = {
    PROGSG__TARGET_FEATURES(PROGSG__FEATURE_NAME)
        PROGSG__FIXED_REGION_FEATURES(PROGSG__FEATURE_NAME)
            PROGSG__FIXED_ARRAY_FEATURES(PROGSG__FEATURE_NAME)};

static const char *const progsg__feature_names[PROGSG__FEATURES] = {
    PROGSG__COST_FEATURES(PROGSG__FEATURE_NAME) PROGSG__REGION_FEATURES(PROGSG__FEATURE_NAME)
        PROGSG__ARRAY_FEATURES(PROGSG__FEATURE_NAME)};

PROGSG__FN void progsg__fixed_features(const progsg__rules *rules, int32_t index, float *out) {
    const progsg__facts *facts = rules->facts;
    const progsg__target *target = &rules->target;
    /* The rules follow any clock, but only this tool has measurements at more than one. */
    double clock = target->tool == PROGSG__VITIS_2021_1 ? target->clock_ns : 4;
    memset(out, 0, PROGSG__FIXED_FEATURES * sizeof *out);
    PROGSG__TARGET_FEATURES(PROGSG__FEATURE_WRITE)
    if (index < facts->region_count) {
        const progsg__region *region = &facts->regions[index];
        const progsg__makeup *makeup = &rules->makeups[index];
        PROGSG__FIXED_REGION_FEATURES(PROGSG__FEATURE_WRITE)
    } else {
        const progsg__array *array = &facts->arrays[index - facts->region_count];
        out += PROGSG__FIXED_REGION_COUNT;
        PROGSG__FIXED_ARRAY_FEATURES(PROGSG__FEATURE_WRITE)
    }
}

/* Describes the design of the planner's last run. out starts as zeros: the features of the other
 * kind of row are never written. */
PROGSG__FN void progsg__row_features(const progsg__planner *planner, const progsg__design *design,
                                     int32_t index, float *out) {
    const progsg__facts *facts = planner->rules->facts;
    const progsg__row *row = &planner->plan.rows[index];
    const double *cost = row->cost, *totals = planner->totals;
    PROGSG__COST_FEATURES(PROGSG__FEATURE_WRITE)
    if (index < facts->region_count) {
        const progsg__region *region = &facts->regions[index];
        const progsg__region_choice *choice = &design->regions[index];
        const progsg__part *part = &planner->parts[index];
        PROGSG__REGION_FEATURES(PROGSG__FEATURE_WRITE)
    } else {
        const progsg__array *array = &facts->arrays[index - facts->region_count];
        const progsg__memory *memory = &planner->memories[index - facts->region_count];
        double last_factor = memory->factor[array->dims - 1];
        int is_blocked = 0;
        for (int32_t d = 0; d < array->dims; d++)
            is_blocked |= memory->partition[d] == PROGSG__BLOCK;
        out += PROGSG__REGION_FEATURE_COUNT;
        PROGSG__ARRAY_FEATURES(PROGSG__FEATURE_WRITE)
    }
}

#endif
