/* Merlin's buffers: it copies each array argument between DRAM and block RAM, as far out in the
 * nest as the buffer's size and the tiled loops allow, over the widest aligned bus. */
#ifndef PROGSG__BURSTS_H
#define PROGSG__BURSTS_H

#include "ports.h"

#define PROGSG__BUFFER_BITS 16e6 /* the most that one buffer holds */

/* The box of elements that accesses cover, and who they are. */
typedef struct progsg__box {
    double low[PROGSG__MAX_DIMS], high[PROGSG__MAX_DIMS];
    int32_t home, first, last; /* first and last: the children of home that use it */
    int32_t is_read, is_written, is_partial;
    double buffers;
    int64_t alignment; /* divides where its rows start */
} progsg__box;

/* Widens the box by what a group covers in one iteration, or one tile, of the box's home. */
static void progsg__box_add(const progsg__planner *planner, progsg__box *box,
                            const progsg__group *group) {
    const progsg__facts *facts = planner->rules->facts;
    const progsg__access *access = group->first;
    const progsg__array *array = &facts->arrays[access->array];
    int is_first = !box->is_read && !box->is_written;
    for (int32_t d = 0; d < array->dims; d++) {
        const progsg__subscript *subscript = &access->subscripts[d];
        double low = (double)group->low[d], high = (double)group->high[d];
        for (int32_t level = 0; access->varies >> level; level++) {
            int32_t loop = planner->rules->makeups[access->region].around[level];
            const progsg__part *part = &planner->parts[loop];
            double trips = loop > box->home ? facts->regions[loop].trips : part->unroll;
            if (loop == box->home && part->tiles > 1) trips *= part->iterations;
            if (loop < box->home && !part->is_concurrent) trips = 1;
            double reach = (double)subscript->stride[level] * fmax(0, trips - 1);
            *(reach < 0 ? &low : &high) += reach;
            if (subscript->irregular >> level & 1) low = 0, high = (double)array->extent[d];
            if (loop <= box->home && d == array->dims - 1)
                box->alignment = progsg__common_divisor(
                    box->alignment,
                    progsg__ports_magnitude(subscript->stride[level]) * (int64_t)fmin(trips, 1e9));
        }
        box->low[d] = is_first ? low : fmin(box->low[d], low);
        box->high[d] = is_first ? high : fmax(box->high[d], high);
    }
    box->last = access->region;
    while (box->last != box->home && facts->regions[box->last].parent != box->home)
        box->last = facts->regions[box->last].parent;
    if (is_first) box->first = box->last;
    box->is_partial |= access->is_store && (access->is_guarded || access->flat.irregular);
    *(access->is_store ? &box->is_written : &box->is_read) = 1;
}

static double progsg__box_side(const progsg__box *box, const progsg__array *array, int32_t dim) {
    return fmin(box->high[dim] - box->low[dim] + 1, (double)array->extent[dim]);
}

static double progsg__box_elements(const progsg__box *box, const progsg__array *array) {
    double elements = 1;
    for (int32_t d = 0; d < array->dims; d++) elements *= progsg__box_side(box, array, d);
    return elements;
}

/* The region in which a group's own needs put its transfers. */
static int32_t progsg__bursts_cut(const progsg__planner *planner, const progsg__group *group) {
    const progsg__facts *facts = planner->rules->facts;
    const progsg__access *access = group->first;
    const progsg__array *array = &facts->arrays[access->array];
    int32_t cached = planner->design->arrays[access->array].cached_in - 1;
    int32_t r = planner->parts[access->region].scope;
    for (; r > 0 && r != cached; r = facts->regions[r].parent) {
        const progsg__part *part = &planner->parts[r];
        if (part->tiles > 1) break;

        if (array->elements * array->bits <= PROGSG__BUFFER_BITS) continue;
        progsg__box outer;
        memset(&outer, 0, sizeof outer);
        outer.home = facts->regions[r].parent;
        progsg__box_add(planner, &outer, group);
        if (progsg__box_elements(&outer, array) * array->bits > PROGSG__BUFFER_BITS) break;
    }
    return r;
}

/* Elements in a bus word: 512 bits, halved until rows and banks are aligned to it. */
static double progsg__bursts_lanes(const progsg__planner *planner, int32_t index) {
    const progsg__array *array = &planner->rules->facts->arrays[index];
    int32_t bus = planner->design->arrays[index].bus_bits, last = array->dims - 1;
    if (array->in_struct || array->bits < 8 || (array->bits & (array->bits - 1))) return 1;
    int64_t lanes = PROGSG__MAX(1, (bus ? bus : 512) / array->bits);
    int64_t factor = (int64_t)planner->memories[index].factor[last];
    if (last > 0) lanes = progsg__common_divisor(lanes, array->extent[last]);
    if ((factor & (factor - 1)) && factor < array->extent[last])
        lanes = progsg__common_divisor(lanes, factor);
    return (double)lanes;
}

static void progsg__bursts_emit(progsg__planner *planner, int32_t index, const progsg__box *box) {
    const progsg__facts *facts = planner->rules->facts;
    const progsg__array *array = &facts->arrays[index];
    const progsg__traits *traits = &planner->rules->traits;
    const progsg__part *home = &planner->parts[box->home];
    progsg__memory *memory = &planner->memories[index];
    double elements = progsg__box_elements(box, array), length = 1;
    for (int32_t d = array->dims - 1; d >= 0; d--) {
        length *= progsg__box_side(box, array, d);
        if (progsg__box_side(box, array, d) <
            (box->is_written ? 1 : 0.9) * (double)array->extent[d])
            break;
    }
    double runs = home->tiles > 1 ? home->runs * (home->tiles + (home->rest > 0))
                                  : home->runs * (home->iterations + home->rest);
    double rows = elements / length, words = ceil(length / memory->lanes);
    int is_doubled = home->style == PROGSG__STYLE_STAGED || home->overlaps_tiles;
    int is_misaligned = box->alignment % (int64_t)memory->lanes != 0;
    double transfer_cycles =
        traits->burst_cycles + rows * (words + is_misaligned * traits->misaligned_cycles);
    memory->is_misaligned |= is_misaligned;
    memory->elements = fmax(memory->elements, elements);
    memory->copies += box->buffers * (is_doubled ? 2 + (box->is_read && box->is_written) : 1);
    memory->bursts += runs * rows;
    memory->burst_length = fmax(memory->burst_length, length);
    planner->plan.rows[facts->region_count + index].home = box->home;
    planner->plan.least[PROGSG__CYCLES] =
        fmax(planner->plan.least[PROGSG__CYCLES], 0.5 * elements * array->bits / 512);
    for (int is_write = 0; is_write < 2; is_write++) {
        if (is_write ? !box->is_written : !box->is_read && !box->is_partial) continue;
        progsg__transfer next = {index, box->home, is_write, is_write ? box->last : box->first, 0};
        if (home->tiles > 1) next.beside = box->home;
        progsg__transfer *last = &planner->transfers[PROGSG__MAX(planner->transfer_count, 1) - 1];
        if (!planner->transfer_count || last->array != index || last->beside != next.beside ||
            last->is_write != is_write)
            *(last = &planner->transfers[planner->transfer_count++]) = next;
        last->cycles +=
            box->buffers * runs *
            (transfer_cycles + (box->home > 0) * (rows - 1) *
                                   (is_write ? traits->write_row_cycles : traits->row_cycles));
    }
}

/* Plans the transfers of one argument, after its partition is known. */
PROGSG__FN void progsg__bursts_plan(progsg__planner *planner, int32_t index) {
    const progsg__rules *rules = planner->rules;
    const progsg__region *regions = rules->facts->regions;
    const progsg__group *first = &rules->groups[rules->first_group[index]];
    const progsg__group *end = &rules->groups[rules->first_group[index + 1]];
    progsg__part *parts = planner->parts;
    planner->memories[index].lanes = progsg__bursts_lanes(planner, index);

    /* A buffer cannot outlive another one of the same array further in. */
    parts[0].stamp = index + 1;
    for (const progsg__group *group = first; group < end; group++)
        for (int32_t r = progsg__bursts_cut(planner, group); parts[r].stamp != index + 1;
             r = regions[r].parent)
            parts[r].stamp = index + 1;
    progsg__box box;
    memset(&box, 0, sizeof box);
    for (const progsg__group *group = first; group < end; group++) {
        int32_t home = group->first->region;
        while (parts[home].stamp != index + 1) home = regions[home].parent;
        /* What is only read gets a buffer for each reference in the source. */
        int is_apart = !rules->facts->arrays[index].is_written;
        if (is_apart && group->twin >= 0 &&
            parts[rules->groups[group->twin].first->region].scope ==
                parts[group->first->region].scope)
            continue;
        if ((is_apart || home != box.home) && group > first) {
            progsg__bursts_emit(planner, index, &box);
            memset(&box, 0, sizeof box);
        }
        box.home = home;
        box.buffers = is_apart ? 1 + group->first->repeats : 1;
        progsg__box_add(planner, &box, group);
    }
    if (first < end) progsg__bursts_emit(planner, index, &box);
}

#endif
