/* The area of arrays: their banks, as registers, LUTs, block RAM or UltraRAM, and their buses.
 * It follows the tools' reports, which count a very deep bank as fewer blocks than it takes. */
#ifndef PROGSG__STORAGE_H
#define PROGSG__STORAGE_H

#include "bursts.h"
#include "floor.h"

/* A bank goes to UltraRAM when it has more bits than this, and fits the depth of one block. */
enum { PROGSG__ULTRA_LEAST_BITS = 65536, PROGSG__ULTRA_WORDS = 4096 };

/* One of Merlin's buffers for an argument. */
typedef struct progsg__buffer {
    double widths[PROGSG__MAX_DIMS]; /* banks along each dimension */
    double most_banks;               /* that one of its users needs */
    double copies;
    int32_t tile; /* the tiled loop that holds it, or 0 */
} progsg__buffer;

/* 18-kbit blocks are 512 words of 36 bits, 1,024 of 18, and so on down to 16,384 of one. */
PROGSG__FN double progsg__storage_blocks(double words, double bits) {
    static const double widths[] = {36, 18, 9, 4, 2, 1};
    double depth = 512, widest = ceil(bits / 36) * ceil(words / 512);
    int shape = 0;
    for (; depth < words && shape < 5; depth *= 2) shape++;
    double deepest = ceil(bits / widths[shape]) * ceil(words / depth);
    return PROGSG__MIN(widest, deepest);
}

/* The blocks that a report gives for one bank of a buffer. */
static double progsg__storage_report(const progsg__traits *traits, progsg__store *store,
                                     double words, double bits, double buffer_bits) {
    double blocks = progsg__storage_blocks(words, bits), most = ceil(bits / 2);
    int is_deep = words > (double)PROGSG__ULTRA_WORDS;
    if (buffer_bits > traits->ultra_buffer_bits ||
        (words * bits > (double)PROGSG__ULTRA_LEAST_BITS && !is_deep)) {
        store->is_ultra = 1;
        return blocks * traits->ultra_blocks;
    }
    store->is_deep |= is_deep;
    return is_deep ? progsg__blend(most, blocks, traits->deep_share) : blocks;
}

static void progsg__storage_banks(progsg__planner *planner, int32_t index, double elements,
                                  double banks, double copies) {
    const progsg__traits *traits = &planner->rules->traits;
    const progsg__array *array = &planner->rules->facts->arrays[index];
    const progsg__memory *memory = &planner->memories[index];
    progsg__store *store = &planner->floor->stores[index];
    double *cost = planner->plan.rows[planner->rules->facts->region_count + index].cost;
    double words = ceil(elements / banks), bits = array->bits;
    banks = PROGSG__MIN(banks, elements) * copies;
    if (store->banks <= 0 || words < store->smallest_bank) store->smallest_bank = words;
    store->banks += banks;
    cost[PROGSG__LUT] += banks * traits->bank_luts;
    if (memory->is_external) return;
    if (memory->lanes > 0 && array->is_written) cost[PROGSG__LUT] += banks * traits->drain_luts;
    if (words <= 1) {
        /* The elements of a table that is split completely are constants. */
        cost[PROGSG__FF] += (array->kind != PROGSG__ARRAY_TABLE) * banks * bits * traits->cell_ffs;
    } else if (words * bits <= traits->small_bank_bits) {
        cost[PROGSG__LUT] += banks * bits * traits->small_bank_luts;
        cost[PROGSG__FF] += banks * bits * traits->small_bank_ffs;
        cost[PROGSG__BRAM] += banks * traits->small_bank_blocks;
    } else {
        cost[PROGSG__BRAM] += banks * progsg__blend(1, memory->replicas, traits->replica_share) *
                              progsg__storage_report(traits, store, words, bits, elements * bits);
    }
}

/* The banks along each dimension that a group needs. Where it needs them along one alone, half will
 * do, as each has two ports. Returns how many instances of loops load the same elements. */
static double progsg__storage_need(const progsg__planner *planner, const progsg__group *group,
                                   double *widths) {
    const progsg__traits *traits = &planner->rules->traits;
    const progsg__access *access = group->first;
    const int32_t *around = planner->rules->makeups[access->region].around;
    const progsg__array *array = &planner->rules->facts->arrays[access->array];
    int32_t levels = planner->rules->facts->regions[access->region].levels, split = 0, last = 0;
    double readers = 1;
    for (int32_t d = 0; d < array->dims; d++) {
        double width = 1, offsets = group->distinct[d];
        PROGSG__EACH_DRIVE (drive, group, d) {
            const progsg__logic *loop = &planner->floor->regions[drive->loop];
            if (drive->pace) width *= loop->width * loop->instances;
        }
        width = progsg__blend(PROGSG__MAX(width, offsets), width * offsets, traits->offset_share);
        widths[d] = PROGSG__MIN(width, (double)array->extent[d]);
        if (widths[d] > 1) split++, last = d;
    }
    if (split == 1 && traits->does_halve > 0 && widths[last] < (double)array->extent[last] &&
        !progsg__is_odd_factor(widths[last]))
        widths[last] /= 2;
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
    /* Merlin does not combine the partitions of several users beyond a limit. */
    if (banks > traits->joint_banks) banks = PROGSG__MAX(buffer->most_banks, lanes);
    if (!array->is_written && array->elements * array->bits <= PROGSG__BUFFER_BITS)
        elements = progsg__blend(elements, array->elements, traits->entire_share);
    if (buffer->tile) copies *= array->is_written ? traits->written_buffers : traits->read_buffers;
    progsg__storage_banks(planner, index, elements, banks, copies);
}

/* Merlin gives an argument that is only read a buffer for each reference, and one that is written
 * a buffer for each stretch of code between tiled loops. Parallel copies that load the same
 * elements each get a further buffer, which no bus fills. */
static void progsg__storage_argument(progsg__planner *planner, int32_t index) {
    const progsg__rules *rules = planner->rules;
    const progsg__array *array = &rules->facts->arrays[index];
    double lanes = PROGSG__MAX(1, planner->memories[index].lanes);
    progsg__buffer buffer = {{0}, 0, 0, 0}, own = buffer;
    for (int32_t g = rules->first_group[index]; g < rules->first_group[index + 1]; g++) {
        const progsg__group *group = &rules->groups[g];
        int32_t tile = planner->parts[planner->parts[group->first->region].scope].cut;
        if (buffer.copies > 0 && (!array->is_written || tile != buffer.tile)) {
            progsg__storage_buffer(planner, index, &buffer, lanes);
            memset(&buffer, 0, sizeof buffer);
        }
        buffer.tile = tile;
        buffer.copies = array->is_written ? 1 : 1 + group->first->repeats;
        own.copies = buffer.copies * (progsg__storage_need(planner, group, own.widths) - 1);
        own.most_banks = 1;
        for (int32_t d = 0; d < array->dims; d++) {
            own.most_banks *= own.widths[d];
            buffer.widths[d] = PROGSG__MAX(buffer.widths[d], own.widths[d]);
        }
        buffer.most_banks = PROGSG__MAX(buffer.most_banks, own.most_banks);
        if (own.copies > 0) progsg__storage_buffer(planner, index, &own, 1);
    }
    if (buffer.copies > 0) progsg__storage_buffer(planner, index, &buffer, lanes);
}

/* Any other array is one memory for each instance of its region, and two between stages. */
static void progsg__storage_memory(progsg__planner *planner, int32_t index, double banks) {
    const progsg__array *array = &planner->rules->facts->arrays[index];
    const progsg__logic *home = &planner->floor->regions[array->region];
    int is_doubled = planner->parts[array->region].style == PROGSG__STYLE_STAGED &&
                     array->kind != PROGSG__ARRAY_STREAM;
    double copies = home->core_copies;
    for (int32_t r = array->region; r > 0; r = planner->rules->facts->regions[r].parent)
        copies *= planner->floor->regions[r].width;
    progsg__storage_banks(planner, index, planner->memories[index].elements, banks,
                          copies * (1 + is_doubled));
}

PROGSG__FN void progsg__storage_array(progsg__planner *planner, int32_t index) {
    const progsg__rules *rules = planner->rules;
    const progsg__array *array = &rules->facts->arrays[index];
    const progsg__memory *memory = &planner->memories[index];
    progsg__row *row = &planner->plan.rows[rules->facts->region_count + index];
    row->banks =
        progsg__min(progsg__memory_banks(memory, array->dims), progsg__max(1, memory->elements));
    row->bus_bits = memory->lanes * array->bits;
    row->buffer_elements = memory->is_external ? 0 : memory->elements;
    row->cost[PROGSG__LUT] = 10;
    if (memory->lanes > 0) {
        row->cost[PROGSG__LUT] += rules->traits.bus_luts * (1000 + 4 * row->bus_bits);
        row->cost[PROGSG__FF] += rules->traits.bus_ffs * (1000 + 6 * row->bus_bits);
        row->cost[PROGSG__BRAM] += PROGSG__MIN(30, PROGSG__MAX(2, row->bus_bits / 16));
    }
    if (memory->elements <= 0) return;
    if (rules->target.flow == PROGSG__FLOW_MERLIN && array->kind == PROGSG__ARRAY_PORT)
        progsg__storage_argument(planner, index);
    else
        progsg__storage_memory(planner, index, row->banks);
    planner->floor->banks += planner->floor->stores[index].banks;
}

#endif
