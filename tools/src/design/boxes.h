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

/* The iterations of a loop that one iteration, or one tile, of home covers. */
static double progsg__box_trips(const progsg__planner *planner, int32_t loop, int32_t home) {
    const progsg__part *part = &planner->parts[loop];
    if (loop > home) return planner->rules->facts->regions[loop].trips;
    if (loop < home) return part->is_concurrent ? part->unroll : 1;
    return part->is_cut ? part->unroll * part->iterations : part->unroll;
}

typedef struct progsg__stretch {
    double low, high;
} progsg__stretch;

/* What a group covers of a dimension in those. */
PROGSG__FN progsg__stretch progsg__box_stretch(const progsg__planner *planner,
                                               const progsg__group *group, int32_t dim,
                                               int32_t home) {
    progsg__stretch stretch = {(double)group->low[dim], (double)group->high[dim]};
    PROGSG__EACH_DRIVE (drive, group, dim) {
        double reach =
            drive->stride * progsg__max(0, progsg__box_trips(planner, drive->loop, home) - 1);
        stretch.low += progsg__min(reach, 0);
        stretch.high += progsg__max(reach, 0);
        if (!drive->is_irregular) continue;
        stretch.low = 0;
        stretch.high = (double)planner->rules->facts->arrays[group->first->array].extent[dim];
    }
    return stretch;
}

PROGSG__FN void progsg__box_empty(progsg__box *box) {
    box->is_read = box->is_written = box->is_partial = 0;
    box->alignment = 0;
}

/* Widens the box by what a group covers in one iteration, or one tile, of the box's home. */
PROGSG__FN void progsg__box_add(const progsg__planner *planner, progsg__box *box,
                                const progsg__group *group) {
    const progsg__facts *facts = planner->rules->facts;
    const progsg__access *access = group->first;
    int32_t dims = facts->arrays[access->array].dims;
    int is_first = !box->is_read && !box->is_written;
    for (int32_t d = 0; d < dims; d++) {
        progsg__stretch stretch = progsg__box_stretch(planner, group, d, box->home);
        box->low[d] = is_first ? stretch.low : progsg__min(box->low[d], stretch.low);
        box->high[d] = is_first ? stretch.high : progsg__max(box->high[d], stretch.high);
    }
    PROGSG__EACH_DRIVE (drive, group, dims - 1) {
        if (drive->loop > box->home) break;
        double trips = progsg__min(progsg__box_trips(planner, drive->loop, box->home), 1e9);
        box->alignment = progsg__common_divisor(box->alignment, drive->pace * (int64_t)trips);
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
           !(progsg__is_multiple(box->low[last], lanes) && progsg__is_multiple(side, lanes));
}

PROGSG__FN double progsg__box_elements(const progsg__box *box, const progsg__array *array) {
    double elements = 1;
    for (int32_t d = 0; d < array->dims; d++) elements *= progsg__box_side(box, array, d);
    return elements;
}

#endif
