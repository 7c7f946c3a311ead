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

/* Widens a buffer to what a group uses at once. Instances that all read the same elements get a
 * copy each. */
static void progsg__storage_serve(const progsg__planner *planner, const progsg__group *group,
                                  progsg__buffer *buffer) {
    const progsg__access *access = group->first;
    const int32_t *around = planner->rules->makeups[access->region].around;
    const progsg__array *array = &planner->rules->facts->arrays[access->array];
    int32_t levels = planner->rules->facts->regions[access->region].levels;
    for (int32_t d = 0; d < array->dims; d++) {
        double width = group->distinct[d];
        for (int32_t level = 0; access->varies >> level; level++) {
            const progsg__logic *loop = &planner->floor->regions[around[level]];
            if (access->subscripts[d].stride[level]) width *= loop->width * loop->instances;
        }
        buffer->widths[d] = PROGSG__MAX(buffer->widths[d], width);
    }
    for (int32_t level = 0; level < levels && !array->is_written; level++)
        if (!(access->varies >> level & 1) || access->flat.irregular)
            buffer->copies *= planner->floor->regions[around[level]].instances;
}

/* One dimension that is split alone needs half the banks, as each has two ports. */
static void progsg__storage_buffer(progsg__planner *planner, int32_t index,
                                   const progsg__buffer *buffer) {
    const progsg__traits *traits = &planner->rules->traits;
    const progsg__array *array = &planner->rules->facts->arrays[index];
    const progsg__memory *memory = &planner->memories[index];
    double banks = 1, elements = memory->elements, copies = buffer->copies;
    int32_t split = 0;
    for (int32_t d = 0; d < array->dims; d++) split += buffer->widths[d] > 1;
    for (int32_t d = 0; d < array->dims; d++) {
        double width = PROGSG__MIN(buffer->widths[d], (double)array->extent[d]);
        if (2 * width > memory->factor[d])
            width = PROGSG__MAX(memory->factor[d], width * traits->does_widen);
        if (split == 1 && width > 1 && width < (double)array->extent[d] &&
            !progsg__is_odd_factor(width))
            width /= 1 + traits->does_halve;
        banks *= d == array->dims - 1 ? PROGSG__MAX(width, memory->lanes) : width;
    }
    if (array->elements * array->bits <= 16e6)
        elements = progsg__blend(elements, array->elements,
                                 array->is_written ? traits->written_share : traits->read_share);
    if (buffer->tile) copies *= array->is_written ? traits->written_buffers : traits->read_buffers;
    progsg__storage_banks(planner, index, elements, banks, copies);
}

/* Merlin gives an argument that is only read a buffer for each reference, and one that is written
 * a buffer for each stretch of code between tiled loops. */
static void progsg__storage_argument(progsg__planner *planner, int32_t index) {
    const progsg__rules *rules = planner->rules;
    int is_apart = !rules->facts->arrays[index].is_written;
    progsg__buffer buffer = {{0}, 0, 0};
    for (int32_t g = rules->first_group[index]; g < rules->first_group[index + 1]; g++) {
        const progsg__group *group = &rules->groups[g];
        int32_t tile = planner->parts[group->first->region].scope;
        while (tile > 0 && planner->parts[tile].tiles <= 1)
            tile = rules->facts->regions[tile].parent;
        if (buffer.copies > 0 && (is_apart || tile != buffer.tile)) {
            progsg__storage_buffer(planner, index, &buffer);
            memset(&buffer, 0, sizeof buffer);
        }
        buffer.tile = tile;
        buffer.copies = is_apart ? 1 + group->first->repeats : 1;
        progsg__storage_serve(planner, group, &buffer);
    }
    if (buffer.copies > 0) progsg__storage_buffer(planner, index, &buffer);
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
    int is_asked = 0;
    for (int32_t d = 0; d < array->dims; d++)
        is_asked |= planner->design->arrays[index].partition[d];
    double banks = row->banks;
    if (!is_asked && banks < memory->elements && fmod(banks, 2) == 0)
        banks /= 1 + rules->traits.does_halve;
    double copies = planner->floor->regions[array->region].logic_copies;
    if (planner->parts[array->region].style == PROGSG__STYLE_STAGED &&
        array->kind != PROGSG__ARRAY_STREAM)
        copies *= 2;
    progsg__storage_banks(planner, index, memory->elements, banks, copies);
}

#endif
