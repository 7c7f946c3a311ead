/* Merlin's buffers: it copies each array argument between DRAM and block RAM, as far out in the
 * nest as the buffer's size and the tiled loops allow, over the widest aligned bus. */
#ifndef PROGSG__BURSTS_H
#define PROGSG__BURSTS_H

#include "boxes.h"

#define PROGSG__BUFFER_BITS 16e6         /* the most that one buffer holds */
#define PROGSG__LARGE_BUFFER_BITS 1024e3 /* beyond this, it must not grow by half */

static double progsg__bursts_bits(const progsg__planner *planner, const progsg__group *group,
                                  int32_t home) {
    const progsg__array *array = &planner->rules->facts->arrays[group->first->array];
    double elements = 1;
    for (int32_t d = 0; d < array->dims; d++) {
        progsg__stretch stretch = progsg__box_stretch(planner, group, d, home);
        elements *= progsg__min(stretch.high - stretch.low + 1, (double)array->extent[d]);
    }
    return elements * array->bits;
}

static int progsg__bursts_are_small(const progsg__array *array, double buffers) {
    return buffers * array->elements * array->bits <= 1.5 * PROGSG__LARGE_BUFFER_BITS;
}

/* Whether a group's buffer would grow too much if its transfer left the region. */
static int progsg__bursts_outgrow(const progsg__planner *planner, const progsg__group *group,
                                  int32_t r) {
    const progsg__facts *facts = planner->rules->facts;
    const progsg__array *array = &facts->arrays[group->first->array];
    double buffers = 1 + planner->parts[r].wants_copies;
    if (progsg__bursts_are_small(array, buffers)) return 0;
    double inner = progsg__bursts_bits(planner, group, r);
    int is_large = buffers * inner > PROGSG__LARGE_BUFFER_BITS;
    if (!is_large && array->elements * array->bits <= PROGSG__BUFFER_BITS) return 0;
    double outer = progsg__bursts_bits(planner, group, facts->regions[r].parent);
    return outer > PROGSG__BUFFER_BITS || (is_large && outer > 1.5 * inner);
}

/* Whether each parallel copy of a loop reads a column of a matrix for itself, as older tools do. */
static int progsg__bursts_are_columns(const progsg__planner *planner, const progsg__access *access,
                                      int32_t r) {
    const progsg__rules *rules = planner->rules;
    int32_t last = rules->facts->arrays[access->array].dims - 1;
    return rules->traits.does_copy > 0 && planner->parts[r].is_stripped && last > 0 &&
           progsg__has_own_buffers(rules, access->array) &&
           access->subscripts[last].stride[rules->facts->regions[r].levels - 1];
}

/* Whether each tile of a loop has a transfer for this group. A read leaves a tile that does not
 * move it, or that an outer loop would repeat. What is written stays, unless code outside shares
 * it. */
static int progsg__bursts_stay(const progsg__planner *planner, const progsg__group *group,
                               int32_t r) {
    const progsg__access *access = group->first;
    const progsg__region *loop = &planner->rules->facts->regions[r];
    const progsg__array *array = &planner->rules->facts->arrays[access->array];
    uint32_t own = progsg__level_bit(loop);
    if (!planner->parts[r].is_cut) return 0;
    if (planner->parts[r].is_stripped)
        return (access->is_store && (access->varies & own)) ||
               progsg__bursts_are_columns(planner, access, r);
    if (!array->is_written)
        return (access->varies & own) && (loop->levels == 1 || (access->varies & (own - 1)) ||
                                          planner->rules->traits.does_hoist_tiles <= 0);
    return (access->varies & own) || (array->accesses[0] >= loop->first_access &&
                                      array->accesses[array->access_count - 1] < loop->end_access);
}

/* The region in which a group's own needs put its transfers. */
static int32_t progsg__bursts_cut(const progsg__planner *planner, const progsg__group *group) {
    const progsg__facts *facts = planner->rules->facts;
    const progsg__access *access = group->first;
    int32_t cached = planner->design->arrays[access->array].cached_in - 1;
    int32_t r = planner->parts[access->region].scope;
    const progsg__array *array = &facts->arrays[access->array];
    if (cached <= 0 && progsg__bursts_are_small(array, 2)) r = planner->parts[r].cut;
    while (r > 0 && r != cached && !progsg__bursts_stay(planner, group, r) &&
           !progsg__bursts_outgrow(planner, group, r))
        r = facts->regions[r].parent;
    return r;
}

/* Whether one round of a parallel loop reads so much that it gets two buffers of its own. */
PROGSG__FN int progsg__bursts_fill_round(const progsg__planner *planner, int32_t r) {
    const progsg__rules *rules = planner->rules;
    const progsg__region *loop = &rules->facts->regions[r];
    for (int32_t i = loop->first_access; i < loop->end_access; i++) {
        int32_t index = rules->facts->accesses[i].array;
        const progsg__group *group = &rules->groups[rules->group_of[i]];
        if (group->first == &rules->facts->accesses[i] && progsg__has_own_buffers(rules, index) &&
            progsg__bursts_outgrow(planner, group, r))
            return 1;
    }
    return 0;
}

/* A transfer is a function, so it moves past neighbours that are functions or plain code: a read to
 * the first of such a run, and a write to its last. */
PROGSG__FN void progsg__bursts_find_runs(progsg__planner *planner) {
    const progsg__region *regions = planner->rules->facts->regions;
    progsg__part *parts = planner->parts;
    for (int32_t r = 0; r < planner->rules->facts->region_count; r++) {
        int32_t first = 0;
        for (int32_t c = r + 1; c < regions[r].end; c = regions[c].end) {
            if (!first) first = c;
            parts[c].run_first = first;
            parts[first].run_last = c;
            if (!progsg__is_function(planner, c) && parts[c].style != PROGSG__STYLE_UNROLLED)
                first = 0;
        }
    }
}

/* Elements in a bus word: 512 bits, halved until rows and banks are aligned to it. */
static double progsg__bursts_lanes(const progsg__planner *planner, int32_t index) {
    const progsg__rules *rules = planner->rules;
    const progsg__array *array = &rules->facts->arrays[index];
    int32_t bus = planner->design->arrays[index].bus_bits, last = array->dims - 1;
    if (array->in_struct || array->bits < 8 || (array->bits & (array->bits - 1))) return 1;
    int64_t lanes = PROGSG__MAX(1, (bus ? bus : 512) / array->bits);
    lanes = progsg__common_divisor(lanes, rules->pitches[index]);
    /* A reshaped buffer has rows as long as the parallel factor. */
    int is_reshaped = rules->traits.does_reshape > 0 && (planner->memories[index].is_reshaped ||
                                                         progsg__has_own_buffers(rules, index));
    for (int32_t g = rules->first_group[index];
         is_reshaped && lanes > 1 && g < rules->first_group[index + 1]; g++) {
        progsg__touch reach = progsg__ports_reach(planner, g, last);
        if ((double)reach.moving == reach.count && reach.step == 1 &&
            progsg__is_odd_factor(reach.count) &&
            progsg__is_multiple((double)array->extent[last], reach.count))
            lanes = progsg__common_divisor(lanes, (int64_t)reach.count);
    }
    return (double)lanes;
}

/* One transfer of a box, in each direction. */
typedef struct progsg__burst {
    double rows, length; /* runs of consecutive elements */
    double cycles[2];    /* to read, and to write */
    int32_t is_misaligned, is_ragged;
} progsg__burst;

static progsg__burst progsg__bursts_time(const progsg__planner *planner, int32_t index,
                                         const progsg__box *box) {
    const progsg__array *array = &planner->rules->facts->arrays[index];
    const progsg__traits *traits = &planner->rules->traits;
    double elements = progsg__box_elements(box, array), lanes = planner->memories[index].lanes;
    progsg__burst burst = {1, 1, {0, 0}, 0, 0};
    for (int32_t d = array->dims - 1; d >= 0; d--) {
        double side = progsg__box_side(box, array, d);
        burst.length *= side;
        if (side < (box->is_written ? 1 : 0.9) * (double)array->extent[d]) break;
    }
    burst.rows = elements / burst.length;
    /* A tile of columns narrows the bus. A single row keeps it, and splits its words. */
    if (burst.rows > 1) lanes = (double)progsg__common_divisor((int64_t)lanes, box->alignment);
    burst.is_misaligned = box->alignment % (int64_t)lanes != 0;
    burst.is_ragged = box->home && burst.rows > 1 && progsg__box_is_ragged(box, array, lanes);

    double *read = &burst.cycles[0], *write = &burst.cycles[1];
    *read = *write =
        traits->burst_cycles + burst.rows * (ceil(burst.length / lanes) + burst.is_misaligned);
    if (box->has_rest)
        *read += elements / progsg__box_side(box, array, array->dims - 1) * traits->rest_row_cycles;
    if (burst.is_misaligned) *write += (1 + box->is_read) * lanes * traits->split_word_cycles;
    if (burst.is_ragged) *write += elements * traits->ragged_cycles;
    if (!box->home) return burst;
    int is_narrowed = lanes < planner->memories[index].lanes;
    *read += (burst.rows - 1) * traits->row_cycles;
    *write += traits->tile_cycles + (burst.rows - 1) * (is_narrowed ? traits->narrow_row_cycles
                                                                    : traits->write_row_cycles);
    return burst;
}

/* Adds a transfer. Those of one array that stand together take turns on its port. */
static void progsg__bursts_queue(progsg__planner *planner, int32_t index, const progsg__box *box,
                                 int is_write, double cycles) {
    progsg__transfer next = {index, box->home, is_write, is_write ? box->last : box->first, 0};
    if (planner->parts[box->home].is_cut) next.beside = box->home;
    if (next.beside != box->home) {
        next.beside = planner->parts[next.beside].run_first;
        if (is_write) next.beside = planner->parts[next.beside].run_last;
    }
    progsg__transfer *last = &planner->transfers[PROGSG__MAX(planner->transfer_count, 1) - 1];
    if (!planner->transfer_count || last->array != index || last->beside != next.beside ||
        last->is_write != is_write)
        *(last = &planner->transfers[planner->transfer_count++]) = next;
    last->cycles += cycles;
}

static void progsg__bursts_emit(progsg__planner *planner, int32_t index, const progsg__box *box) {
    const progsg__facts *facts = planner->rules->facts;
    progsg__part *home = &planner->parts[box->home];
    progsg__memory *memory = &planner->memories[index];
    progsg__burst burst = progsg__bursts_time(planner, index, box);
    double runs = home->runs *
                  (home->is_cut ? home->tiles + (home->rest > 0) : home->iterations + home->rest);
    int is_doubled = home->style == PROGSG__STYLE_STAGED || home->overlaps_tiles;
    /* To write part of a word is to read it first, which links a tile with the next. */
    if (burst.is_misaligned && box->is_written && box->is_read) home->overlaps_tiles = 0;
    memory->is_misaligned |= burst.is_misaligned;
    memory->is_ragged |= burst.is_ragged && box->is_written;
    memory->elements = progsg__max(memory->elements, burst.rows * burst.length);
    memory->copies += box->buffers * (is_doubled ? 2 + (box->is_read && box->is_written) : 1);
    memory->bursts += runs * burst.rows;
    memory->burst_length = progsg__max(memory->burst_length, burst.length);
    planner->plan.rows[facts->region_count + index].home = box->home;
    if (box->is_read || box->is_partial)
        progsg__bursts_queue(planner, index, box, 0, box->buffers * runs * burst.cycles[0]);
    if (box->is_written)
        progsg__bursts_queue(planner, index, box, 1, box->buffers * runs * burst.cycles[1]);
}

/* Whether an argument gets no buffer, as not even its innermost loop's part would fit one. Then
 * each access goes over the bus, where only consecutive elements share a word. */
static int progsg__bursts_go_direct(progsg__planner *planner, int32_t index) {
    const progsg__rules *rules = planner->rules;
    const progsg__array *array = &rules->facts->arrays[index];
    progsg__memory *memory = &planner->memories[index];
    int is_consecutive = 1;
    if (array->elements * array->bits <= PROGSG__BUFFER_BITS) return 0;
    for (int32_t g = rules->first_group[index]; g < rules->first_group[index + 1]; g++) {
        const progsg__access *access = rules->groups[g].first;
        const progsg__region *region = &rules->facts->regions[access->region];
        int32_t scope = planner->parts[access->region].scope;
        int32_t home = scope && !planner->parts[scope].is_cut && progsg__is_straight(planner, scope)
                           ? rules->facts->regions[scope].parent
                           : scope;
        memory->is_bus |=
            progsg__bursts_bits(planner, &rules->groups[g], home) > PROGSG__BUFFER_BITS;
        is_consecutive &= region->levels && !access->flat.irregular &&
                          access->flat.stride[region->levels - 1] == 1;
    }
    if (!memory->is_bus) return 0;
    for (int32_t g = rules->first_group[index]; g < rules->first_group[index + 1]; g++)
        planner->waits[g] = rules->traits.bus_cycles;
    if (!is_consecutive) memory->lanes = 1;
    memory->is_external = planner->plan.extrapolated = 1;
    return 1;
}

/* Plans the transfers of one argument, after its partition is known. */
PROGSG__FN void progsg__bursts_plan(progsg__planner *planner, int32_t index) {
    const progsg__rules *rules = planner->rules;
    const progsg__region *regions = rules->facts->regions;
    const progsg__group *first = &rules->groups[rules->first_group[index]];
    const progsg__group *end = &rules->groups[rules->first_group[index + 1]];
    progsg__part *parts = planner->parts;
    planner->memories[index].lanes = progsg__bursts_lanes(planner, index);
    if (progsg__bursts_go_direct(planner, index)) return;

    /* A buffer cannot outlive another one of the same array further in, unless it is only read. */
    int is_apart = progsg__has_own_buffers(rules, index);
    parts[0].stamp = index + 1;
    for (const progsg__group *group = first; group < end && !is_apart; group++)
        for (int32_t r = progsg__bursts_cut(planner, group); parts[r].stamp != index + 1;
             r = regions[r].parent)
            parts[r].stamp = index + 1;
    progsg__box box;
    progsg__box_empty(&box);
    for (const progsg__group *group = first; group < end; group++) {
        const progsg__access *access = group->first;
        int32_t r = access->region, home = r, last = rules->facts->arrays[index].dims - 1;
        if (is_apart && group->twin >= 0 &&
            parts[rules->groups[group->twin].first->region].scope == parts[r].scope)
            continue;
        if (is_apart) home = progsg__bursts_cut(planner, group);
        while (!is_apart && parts[home].stamp != index + 1) home = regions[home].parent;
        if (group > first && (is_apart || home != box.home)) {
            progsg__bursts_emit(planner, index, &box);
            progsg__box_empty(&box);
        }
        box.home = home;
        box.buffers = is_apart && rules->traits.does_repeat > 0 ? 1 + access->repeats : 1;
        if (progsg__bursts_are_columns(planner, access, home)) box.buffers *= parts[home].unroll;
        box.has_rest = is_apart && last > 0 && parts[r].rest > 0 && r != home &&
                       regions[r].kind == PROGSG__REGION_LOOP &&
                       access->subscripts[last].stride[regions[r].levels - 1];
        progsg__box_add(planner, &box, group);
    }
    if (first < end) progsg__bursts_emit(planner, index, &box);
}

#endif
