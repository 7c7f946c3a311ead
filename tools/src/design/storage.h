/* The area of arrays: their banks, as registers, LUTs, block RAM or UltraRAM, and their buses.
 * It follows the tools' reports, which count a very deep bank as fewer blocks than it takes. */
#ifndef PROGSG__STORAGE_H
#define PROGSG__STORAGE_H

#include "floor.h"
#include "ports.h"

/* A buffer, and what the accesses that it serves need of it. */
typedef struct progsg__buffer {
    double widths[PROGSG__MAX_DIMS]; /* indices that are used at once */
    double copies;
    int32_t tile; /* the tiled loop that holds it, or 0 */
} progsg__buffer;

/* 18-kbit blocks are 512 words of 36 bits, 1,024 of 18, and so on down to 16,384 of one. */
static double progsg__storage_blocks(double words, double bits) {
    double depth = 512, width = 36;
    for (; depth < words && width > 1; depth *= 2) width = floor(width / 2);
    return fmin(ceil(bits / width) * ceil(words / depth), ceil(bits / 36) * ceil(words / 512));
}

static void progsg__storage_banks(progsg__planner *planner, int32_t index, double elements,
                                  double banks, double copies) {
    const progsg__traits *traits = &planner->rules->traits;
    const progsg__array *array = &planner->rules->facts->arrays[index];
    const progsg__memory *memory = &planner->memories[index];
    double *cost = planner->plan.rows[planner->rules->facts->region_count + index].cost;
    double words = ceil(elements / banks), bits = array->bits;
    banks = PROGSG__MIN(banks, elements) * copies;
    planner->floor->banks += banks;
    cost[PROGSG__LUT] += banks * traits->bank_luts;
    if (memory->is_external) return;
    if (memory->lanes > 0 && array->is_written) cost[PROGSG__LUT] += banks * traits->drain_luts;
    if (words <= 1) {
        if (array->kind != PROGSG__ARRAY_TABLE)
            cost[PROGSG__FF] += banks * bits * traits->register_ffs;
    } else if (words * bits <= traits->small_bank_bits) {
        cost[PROGSG__LUT] += banks * bits * traits->small_bank_luts;
        cost[PROGSG__FF] += banks * bits * traits->small_bank_ffs;
        cost[PROGSG__BRAM] += banks * traits->small_bank_blocks;
    } else {
        double blocks = progsg__storage_blocks(words, bits);
        int is_ultra = elements * bits > traits->ultra_bits ||
                       (words > traits->ultra_depth && words <= traits->deep_depth);
        if (is_ultra)
            blocks = progsg__blend(0.02 * blocks, blocks, traits->ultra_share);
        else if (words > traits->deep_depth)
            blocks = progsg__blend(ceil(bits / 2), fmax(blocks, bits / 2), traits->deep_share);
        blocks *= progsg__blend(1, memory->replicas, traits->replica_share);
        cost[PROGSG__BRAM] += banks * blocks * traits->bank_blocks;
    }
}

/* The banks along each dimension that a group needs. Where it needs them along one alone, half will
 * do, as each has two ports. Returns how many instances of a loop load the same elements. */
static double progsg__storage_need(const progsg__planner *planner, const progsg__group *group,
                                   double *widths) {
    const progsg__traits *traits = &planner->rules->traits;
    const progsg__access *access = group->first;
    const int32_t *around = planner->rules->makeups[access->region].around;
    const progsg__array *array = &planner->rules->facts->arrays[access->array];
    int32_t levels = planner->rules->facts->regions[access->region].levels, split = 0, last = 0;
    double readers = 1;
    for (int32_t d = 0; d < array->dims; d++) {
        double width = 1;
        for (int32_t level = 0; access->varies >> level; level++) {
            const progsg__logic *loop = &planner->floor->regions[around[level]];
            if (access->subscripts[d].stride[level]) width *= loop->width * loop->instances;
        }
        width = progsg__blend(PROGSG__MAX(width, group->distinct[d]), width * group->distinct[d],
                              traits->window_bank_share);
        widths[d] = PROGSG__MIN(width, (double)array->extent[d]);
        if (widths[d] > 1) split++, last = d;
    }
    if (split == 1 && widths[last] < (double)array->extent[last] &&
        !progsg__is_odd_factor(widths[last]))
        widths[last] /= 1 + (array->is_written ? traits->does_halve_updates : traits->does_halve);
    for (int32_t level = 0; level < levels && !access->is_store; level++)
        if (!(access->varies >> level & 1) || access->flat.irregular)
            readers *= planner->floor->regions[around[level]].instances;
    return readers;
}

static void progsg__storage_buffer(progsg__planner *planner, int32_t index,
                                   const progsg__buffer *buffer, double lanes) {
    const progsg__traits *traits = &planner->rules->traits;
    const progsg__array *array = &planner->rules->facts->arrays[index];
    double banks = 1, elements = planner->memories[index].elements, copies = buffer->copies;
    for (int32_t d = 0; d < array->dims; d++)
        banks *= PROGSG__MAX(buffer->widths[d], d == array->dims - 1 ? lanes : 1);
    if (array->elements * array->bits <= 16e6)
        elements = progsg__blend(elements, array->elements,
                                 array->is_written ? traits->written_share : traits->read_share);
    if (buffer->tile) copies *= array->is_written ? traits->written_buffers : traits->read_buffers;
    progsg__storage_banks(planner, index, elements, banks, copies);
}

/* Merlin gives an argument that is only read a buffer for each reference, and one that is written
 * a buffer for each stretch of code between tiled loops. Parallel copies that load the same
 * elements each get a further buffer. */
static void progsg__storage_argument(progsg__planner *planner, int32_t index) {
    const progsg__rules *rules = planner->rules;
    const progsg__array *array = &rules->facts->arrays[index];
    double lanes = PROGSG__MAX(1, planner->memories[index].lanes);
    progsg__buffer buffer = {{0}, 0, 0}, own = buffer;
    for (int32_t g = rules->first_group[index]; g < rules->first_group[index + 1]; g++) {
        const progsg__group *group = &rules->groups[g];
        int32_t tile = planner->parts[group->first->region].scope;
        while (tile > 0 && !planner->parts[tile].is_cut) tile = rules->facts->regions[tile].parent;
        if (buffer.copies > 0 && (!array->is_written || tile != buffer.tile)) {
            progsg__storage_buffer(planner, index, &buffer, lanes);
            memset(&buffer, 0, sizeof buffer);
        }
        buffer.tile = tile;
        buffer.copies = array->is_written ? 1 : 1 + group->first->repeats;
        own.copies = buffer.copies * (progsg__storage_need(planner, group, own.widths) - 1);
        if (own.copies > 0) progsg__storage_buffer(planner, index, &own, 1);
        for (int32_t d = 0; d < array->dims; d++)
            buffer.widths[d] = PROGSG__MAX(buffer.widths[d], own.widths[d]);
    }
    if (buffer.copies > 0) progsg__storage_buffer(planner, index, &buffer, lanes);
}

static void progsg__storage_bus(const progsg__traits *traits, progsg__row *row) {
    row->cost[PROGSG__LUT] += traits->bus_luts * (1000 + 4 * row->bus_bits);
    row->cost[PROGSG__FF] += traits->bus_ffs * (1000 + 6 * row->bus_bits);
    row->cost[PROGSG__BRAM] += traits->bus_blocks * fmin(30, fmax(2, row->bus_bits / 16));
}

PROGSG__FN void progsg__storage_array(progsg__planner *planner, int32_t index) {
    const progsg__rules *rules = planner->rules;
    const progsg__array *array = &rules->facts->arrays[index];
    const progsg__memory *memory = &planner->memories[index];
    progsg__row *row = &planner->plan.rows[rules->facts->region_count + index];
    row->banks = fmin(progsg__memory_banks(memory, array->dims), fmax(1, memory->elements));
    row->bus_bits = memory->lanes * array->bits;
    row->buffer_elements = memory->is_external ? 0 : memory->elements;
    row->cost[PROGSG__LUT] = 10;
    if (memory->lanes > 0) progsg__storage_bus(&rules->traits, row);
    if (memory->elements <= 0) return;
    if (rules->target.flow == PROGSG__FLOW_MERLIN && array->kind == PROGSG__ARRAY_PORT) {
        progsg__storage_argument(planner, index);
        return;
    }
    double banks = row->banks;
    int is_asked = 0, is_even = 0, is_updated = 0;
    for (int32_t d = 0; d < array->dims; d++) {
        is_asked |= planner->design->arrays[index].partition[d];
        is_even |= memory->factor[d] < (double)array->extent[d] && memory->factor[d] > 1 &&
                   fmod(memory->factor[d], 2) == 0;
    }
    for (int32_t g = rules->first_group[index]; g < rules->first_group[index + 1]; g++)
        is_updated |= rules->groups[g].update_cycles > 1;
    if (!is_asked && is_even)
        banks /= 1 + (is_updated ? rules->traits.does_halve_updates : rules->traits.does_halve);
    const progsg__logic *home = &planner->floor->regions[array->region];
    double copies = progsg__blend(home->core_copies, home->logic_copies, rules->traits.local_share);
    if (planner->parts[array->region].style == PROGSG__STYLE_STAGED &&
        array->kind != PROGSG__ARRAY_STREAM)
        copies *= 2;
    progsg__storage_banks(planner, index, memory->elements, banks, copies);
}

#endif
