/* The part of an array that one of Merlin's transfers moves: the box around all that some accesses
 * cover in one iteration, or one tile, of a region. */
#ifndef PROGSG__BOXES_H
#define PROGSG__BOXES_H

#include "ports.h"

/* The box of elements that accesses cover, and who they are. */
typedef struct progsg__box {
    double low[PROGSG__MAX_DIMS], high[PROGSG__MAX_DIMS];
    int32_t home, first, last; /* first and last: the children of home that use it */
    int32_t is_read, is_written, is_partial;
    double buffers;
    int32_t has_rest;  /* a remainder loop reads its last columns into a buffer of its own */
    int64_t alignment; /* divides where its rows start */
} progsg__box;

/* Widens the box by what a group covers in one iteration, or one tile, of the box's home. */
PROGSG__FN void progsg__box_add(const progsg__planner *planner, progsg__box *box,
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
            if (loop == box->home && part->is_cut) trips *= part->iterations;
            if (loop < box->home && !part->is_concurrent) trips = 1;
            double reach = (double)subscript->stride[level] * progsg__max(0, trips - 1);
            *(reach < 0 ? &low : &high) += reach;
            if (subscript->irregular >> level & 1) low = 0, high = (double)array->extent[d];
            if (loop <= box->home && d == array->dims - 1)
                box->alignment = progsg__common_divisor(
                    box->alignment, progsg__ports_magnitude(subscript->stride[level]) *
                                        (int64_t)progsg__min(trips, 1e9));
        }
        box->low[d] = is_first ? low : progsg__min(box->low[d], low);
        box->high[d] = is_first ? high : progsg__max(box->high[d], high);
    }
    box->last = access->region;
    while (box->last != box->home && facts->regions[box->last].parent != box->home)
        box->last = facts->regions[box->last].parent;
    if (is_first) box->first = box->last;
    box->is_partial |= access->is_store && (access->is_guarded || access->flat.irregular);
    *(access->is_store ? &box->is_written : &box->is_read) = 1;
}

PROGSG__FN double progsg__box_side(const progsg__box *box, const progsg__array *array,
                                   int32_t dim) {
    return progsg__min(box->high[dim] - box->low[dim] + 1, (double)array->extent[dim]);
}

/* Whether its rows start or end inside a bus word. */
PROGSG__FN int progsg__box_is_ragged(const progsg__box *box, const progsg__array *array,
                                     double lanes) {
    int32_t last = array->dims - 1;
    double side = progsg__box_side(box, array, last);
    return side < (double)array->extent[last] &&
           (fmod(box->low[last], lanes) != 0 || fmod(side, lanes) != 0);
}

PROGSG__FN double progsg__box_elements(const progsg__box *box, const progsg__array *array) {
    double elements = 1;
    for (int32_t d = 0; d < array->dims; d++) elements *= progsg__box_side(box, array, d);
    return elements;
}

#endif
