/* Moves: a design in, a random neighbour of it out, which satisfies the conditions and the locks.
 *
 * Most moves are made where the design spends its cycles or its area. Rows are *related* when one
 * lies inside the other or uses it, and a move that changes several parameters takes them from
 * related rows. In Vitis, a loop's move mostly brings the partitions that suit it. */
#ifndef PROGSG__MOVES_H
#define PROGSG__MOVES_H

#include "../design/match.h"
#include "search.h"

enum { PROGSG__MOST_CHANGES = 5 };

/* A design that moves start from. */
typedef struct progsg__parent {
    int32_t *point;
    float *cycles, *area; /* by the flow rules: each row's, plus those of the rows before it */
} progsg__parent;

typedef struct progsg__parameter_list {
    int32_t *items;
    int32_t count;
} progsg__parameter_list;

/* What all threads share. Its lists hold only parameters that have a choice. */
typedef struct progsg__moves {
    const progsg__search *search;
    const int32_t *start;
    progsg__parameter_list open;
    progsg__parameter_list *related; /* to each row */
    int has_partitions;
} progsg__moves;

/* One thread's move in the making. */
typedef struct progsg__mover {
    const progsg__moves *moves;
    progsg__design *design; /* scratch */
    progsg__match_answer *answers;
    uint64_t draws;
    int32_t *point;
    int32_t changed[PROGSG__MOST_CHANGES];
    int32_t changed_count;
} progsg__mover;

static int progsg__rows_related(const progsg__facts *facts, int32_t a, int32_t b) {
    int32_t first = PROGSG__MIN(a, b), second = PROGSG__MAX(a, b);
    if (first >= facts->region_count) return first == second;
    const progsg__region *region = &facts->regions[first];
    if (second < facts->region_count) return second < region->end;
    const progsg__array *array = &facts->arrays[second - facts->region_count];
    int32_t low = 0, high = array->access_count; /* they stand in program order */
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (array->accesses[middle] < region->first_access)
            low = middle + 1;
        else
            high = middle;
    }
    return low < array->access_count && array->accesses[low] < region->end_access;
}

static int32_t progsg__parameter_row(const progsg_space *space, int32_t p) {
    const progsg__parameter *parameter = &space->parameters[p];
    if (parameter->array >= 0) return space->facts->region_count + parameter->array;
    return parameter->region_count ? parameter->regions[0] : 0;
}

/* A loop's parameter governs its copies at every call site. */
static int progsg__parameter_relates(const progsg_space *space, int32_t p, int32_t row) {
    const progsg__parameter *parameter = &space->parameters[p];
    for (int32_t r = 1; r < parameter->region_count; r++)
        if (progsg__rows_related(space->facts, row, parameter->regions[r])) return 1;
    return progsg__rows_related(space->facts, row, progsg__parameter_row(space, p));
}

static void progsg__parameter_list_add(progsg__job *job, progsg__parameter_list *list, int32_t p) {
    *PROGSG__APPEND(job, &job->scratch, int32_t, list->items, list->count) = p;
}

PROGSG__FN progsg__moves progsg__moves_create(progsg__job *job, const progsg__search *search,
                                              const int32_t *start) {
    const progsg_space *space = search->space;
    int32_t rows = progsg__row_count(space->facts);
    progsg__moves moves = {search, start, {NULL, 0}, NULL, 0};
    moves.related = PROGSG__TEMP(job, progsg__parameter_list, rows);
    for (int32_t p = 0; p < search->size; p++) {
        if (progsg__search_is_locked(search, p) || space->parameters[p].option_count < 2) continue;
        progsg__parameter_list_add(job, &moves.open, p);
        moves.has_partitions |= space->parameters[p].kind == PROGSG__PARAMETER_PARTITION;
        for (int32_t row = 0; row < rows; row++)
            if (progsg__parameter_relates(space, p, row))
                progsg__parameter_list_add(job, &moves.related[row], p);
    }
    return moves;
}

PROGSG__FN progsg__parent progsg__parent_create(progsg__job *job, const progsg__search *search,
                                                int32_t *point) {
    size_t rows = search->estimator->rows;
    progsg__parent parent = {point, PROGSG__TEMP(job, float, 2 * rows), NULL};
    parent.area = parent.cycles + rows;
    return parent;
}

PROGSG__FN void progsg__parent_copy(const progsg__search *search, progsg__parent *to,
                                    const progsg__parent *from) {
    progsg__search_copy(search, to->point, from->point);
    memcpy(to->cycles, from->cycles, 2 * search->estimator->rows * sizeof *to->cycles);
}

PROGSG__FN void progsg__parent_weigh(const progsg__search *search, progsg__parent *parent,
                                     const progsg__plan *plan) {
    const progsg_area *budget = &search->aim.budget;
    double lut = 1 / (budget->lut + 1), ff = 1 / (budget->ff + 1), dsp = 1 / (budget->dsp + 1);
    double bram = 1 / (budget->bram + 1), cycles = 0, area = 0;
    for (size_t row = 0; row < search->estimator->rows; row++) {
        const double *cost = plan->rows[row].cost;
        cycles += cost[PROGSG__CYCLES];
        area += lut * cost[PROGSG__LUT] + ff * cost[PROGSG__FF] + dsp * cost[PROGSG__DSP] +
                bram * cost[PROGSG__BRAM];
        parent->cycles[row] = (float)cycles;
        parent->area[row] = (float)area;
    }
}

/* ---- Draws ---- */

/* From 0 up to 1. */
PROGSG__FN double progsg__draw_share(progsg__mover *mover) {
    return (double)(int32_t)(progsg__hash_mix(mover->draws++, 0) >> 33) / 2147483648.0;
}

PROGSG__FN int progsg__draw_chance(progsg__mover *mover, double chance) {
    return progsg__draw_share(mover) < chance;
}

PROGSG__FN int32_t progsg__draw_below(progsg__mover *mover, int32_t bound) {
    return (int32_t)(progsg__draw_share(mover) * bound);
}

static int32_t progsg__draw_from(progsg__mover *mover, progsg__parameter_list list) {
    return list.items[progsg__draw_below(mover, list.count)];
}

/* In proportion to one of a parent's costs. */
static int32_t progsg__draw_costly_row(progsg__mover *mover, const float *sums) {
    int32_t last = (int32_t)mover->moves->search->estimator->rows - 1, row = 0;
    double mark = progsg__draw_share(mover) * sums[last];
    while (row < last && sums[row] <= mark) row++;
    return row;
}

static int32_t progsg__draw_row(progsg__mover *mover, const progsg__parent *parent) {
    double share = progsg__draw_share(mover);
    if (share < 0.55)
        return progsg__draw_costly_row(mover, share < 0.4 ? parent->cycles : parent->area);
    return progsg__parameter_row(mover->moves->search->space,
                                 progsg__draw_from(mover, mover->moves->open));
}

/* The row, or more often a loop around it. */
static int32_t progsg__draw_nest(progsg__mover *mover, int32_t row) {
    const progsg__facts *facts = mover->moves->search->space->facts;
    while (row < facts->region_count && facts->regions[row].parent > 0 &&
           progsg__draw_chance(mover, 2.0 / 3))
        row = facts->regions[row].parent;
    return row;
}

/* Tiles, and the partitions of a loop's arrays, matter less often, so they must be drawn twice. */
static int32_t progsg__draw_parameter(progsg__mover *mover, int32_t row) {
    const progsg_space *space = mover->moves->search->space;
    progsg__parameter_list list = mover->moves->related[row];
    if (!list.count) list = mover->moves->open;
    int32_t p = progsg__draw_from(mover, list);
    int is_minor = space->parameters[p].kind == PROGSG__PARAMETER_TILE ||
                   (space->parameters[p].array >= 0 && row < space->facts->region_count);
    return is_minor ? progsg__draw_from(mover, list) : p;
}

/* An option one or two places from the parameter's value, or that value if there is none. */
static int32_t progsg__draw_near(progsg__mover *mover, int32_t p) {
    static const int32_t steps[] = {-2, -1, -1, 1, 1, 2};
    const progsg__parameter *parameter = &mover->moves->search->space->parameters[p];
    int32_t index = progsg__option_index(parameter, mover->point[p]) +
                    steps[progsg__draw_below(mover, PROGSG__COUNT(steps))];
    return index >= 0 && index < parameter->option_count ? parameter->options[index]
                                                         : mover->point[p];
}

/* The best values are often the first and the last. */
static int32_t progsg__draw_any(progsg__mover *mover, int32_t p) {
    const progsg__parameter *parameter = &mover->moves->search->space->parameters[p];
    double share = progsg__draw_share(mover);
    if (share < 0.3) return progsg__draw_near(mover, p);
    if (share < 0.5) return mover->moves->start[p];
    if (share < 0.6) return parameter->options[parameter->option_count - 1];
    return parameter->options[progsg__draw_below(mover, parameter->option_count)];
}

/* ---- Moves ---- */

/* Changes one parameter that is related to the row. Returns that parameter's own row. */
static int32_t progsg__move_one(progsg__mover *mover, int32_t row,
                                int32_t (*draw)(progsg__mover *, int32_t)) {
    int32_t p = progsg__draw_parameter(mover, row), value = mover->point[p];
    for (int tries = 0; tries < 5 && mover->point[p] == value; tries++)
        mover->point[p] = draw(mover, p);
    mover->changed[mover->changed_count++] = p;
    return progsg__parameter_row(mover->moves->search->space, p);
}

/* One change, and then more for as long as each draws its chance. */
static void progsg__move_some(progsg__mover *mover, int32_t row, double chance) {
    do progsg__move_one(mover, row, progsg__draw_any);
    while (mover->changed_count < PROGSG__MOST_CHANGES && progsg__draw_chance(mover, chance));
}

/* Takes from another point the values of a nest's loops, and perhaps of its arrays. */
static void progsg__move_graft(progsg__mover *mover, int32_t nest, const int32_t *from,
                               int with_arrays) {
    const progsg_space *space = mover->moves->search->space;
    progsg__parameter_list related = mover->moves->related[nest];
    for (int32_t i = 0; i < related.count; i++) {
        int32_t p = related.items[i];
        if (progsg__parameter_row(space, p) >= nest &&
            (with_arrays || space->parameters[p].array < 0))
            mover->point[p] = from[p];
    }
}

static void progsg__move_blend(progsg__mover *mover, const int32_t *from) {
    progsg__parameter_list open = mover->moves->open;
    for (int32_t i = 0; i < open.count; i++)
        if (progsg__draw_chance(mover, 1.0 / 3)) mover->point[open.items[i]] = from[open.items[i]];
}

static void progsg__move_choose(progsg__mover *mover, const progsg__parent *parent,
                                const int32_t *donor) {
    int32_t row = progsg__draw_row(mover, parent);
    double share = progsg__draw_share(mover);
    if (share < 0.35) {
        progsg__move_one(mover, row, progsg__draw_any);
    } else if (share < 0.55) {
        progsg__move_some(mover, progsg__move_one(mover, row, progsg__draw_any), 1.0 / 3);
    } else if (share < 0.65) { /* a slow loop may need the area of another */
        progsg__move_one(mover, progsg__draw_costly_row(mover, parent->cycles), progsg__draw_near);
        progsg__move_one(mover, progsg__draw_costly_row(mover, parent->area), progsg__draw_near);
    } else if (share < 0.8) { /* a nest starts afresh */
        row = progsg__draw_nest(mover, row);
        progsg__move_graft(mover, row, mover->moves->start, 0);
        progsg__move_some(mover, row, 2.0 / 3);
    } else if (share < 0.95) {
        progsg__move_graft(mover, progsg__draw_nest(mover, row), donor, 1);
    } else {
        progsg__move_blend(mover, donor);
    }
}

static int progsg__move_match(progsg__mover *mover, int ports) {
    const progsg__search *search = mover->moves->search;
    int has_matched = 0;
    for (int32_t i = 0; i < mover->changed_count; i++) {
        int32_t p = mover->changed[i];
        if (search->space->parameters[p].array >= 0) continue;
        progsg__space_match(search->space, mover->design, mover->answers, mover->point, p, ports);
        has_matched = 1;
    }
    return !has_matched || progsg__search_repair(search, mover->point);
}

/* Moves mover->point, which is the parent's or near it. A part of the donor may come in. Returns 0
 * if that leads to no allowed point. */
PROGSG__FN int progsg__move(progsg__mover *mover, const progsg__parent *parent,
                            const int32_t *donor) {
    mover->changed_count = 0;
    progsg__move_choose(mover, parent, donor);
    if (!progsg__search_repair(mover->moves->search, mover->point)) return 0;
    int32_t ports = mover->moves->has_partitions ? progsg__draw_below(mover, 4) : 0;
    return !ports || progsg__move_match(mover, PROGSG__MIN(ports, 2));
}

#endif
