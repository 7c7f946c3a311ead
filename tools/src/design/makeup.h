/* What the flow rules know of a kernel and target before they see a design. profile.h fills it in.
 */
#ifndef PROGSG__MAKEUP_H
#define PROGSG__MAKEUP_H

#include "operators.h"

/* A loop that moves an index. */
typedef struct progsg__drive {
    int32_t loop, is_irregular;
    int64_t pace; /* the stride's magnitude, held to 2^30 */
    double stride;
} progsg__drive;

/* Loads, or stores, of one array in one region that differ only by constant offsets. */
typedef struct progsg__group {
    const progsg__access *first;
    int32_t count;
    int32_t twin; /* an earlier group of a neighbouring region on the same elements, or -1 */
    int64_t low[PROGSG__MAX_DIMS], high[PROGSG__MAX_DIMS]; /* of the offsets */
    int64_t step[PROGSG__MAX_DIMS];                        /* their common divisor */
    double distinct[PROGSG__MAX_DIMS];
    const progsg__drive
        *drives[PROGSG__MAX_DIMS + 1]; /* a dimension's end where the next's start */
    int32_t is_updated;                /* its region also stores to the array */
    double update_cycles;              /* stores: the longest path from a load of the array, or 0 */
} progsg__group;

#define PROGSG__EACH_DRIVE(drive, group, dim)                                                     \
    for (const progsg__drive *drive = (group)->drives[dim]; (drive) < (group)->drives[(dim) + 1]; \
         (drive)++)

/* A region's own operations, without its descendants'. */
typedef struct progsg__makeup {
    int32_t around[PROGSG__MAX_LEVELS]; /* the loop at each level */
    int32_t children, only_child;
    int32_t first_is_free; /* it is a last child that shares no array with the first */
    int32_t wave;          /* the first of the siblings that it may run beside, or itself */
    int32_t memory_ops, float_ops, heavy_ops, integer_ops;
    int32_t invariant_ops; /* loads and cores that its iterations do not change */
    int32_t array_flow, array_order, scalar_flow, reductions; /* dependences that it carries */
    int32_t invariant_stores; /* to an element that its iterations do not change */
    int32_t subtractions;     /* among its float_ops */
    int32_t is_gather, is_guarded, guards_store;
    int32_t stores_rows; /* it stores along a matrix */
    int32_t waves;       /* of its children */
    double visits;       /* the runs of its body in the source */

    int32_t has_halo;  /* neighbouring iterations use the same rows of an array */
    int32_t cuts_rows; /* they use parts of the same row */

    int32_t holds_stream;
    int32_t holds_gather; /* it or a descendant */
    double path;          /* cycles of its longest path, descendants' ops included, all once */
    int32_t writes_shared, reads_shared; /* it or a descendant uses an array used outside it too */
} progsg__makeup;

typedef struct progsg__rules {
    const progsg__facts *facts;
    progsg__target target;
    progsg__traits traits;
    int32_t *group_of;          /* an access */
    progsg__hardware *hardware; /* an op */
    double *chain_cycles;       /* a dependence: from its read to its write, memory left out */
    double *alias_cycles;       /* the same, from a read that a tool takes for its own; or 0 */
    progsg__makeup *makeups;    /* a region */
    progsg__group *groups;      /* by array, then in program order */
    int32_t *first_group;       /* an array, and one past the last */
    int32_t group_count;
    double *footprints; /* an array: elements that the kernel is sure to touch */
    int64_t *pitches;   /* an array: the elements of a row, even if the source flattens it; or 0 */
} progsg__rules;

/* How far back a search for a like group or a path goes, which keeps the work linear. */
enum { PROGSG__GROUP_WINDOW = 24, PROGSG__PATH_WINDOW = 4096 };

PROGSG__FN int64_t progsg__common_divisor(int64_t a, int64_t b) {
    if (a == 1 || b == 1) return 1;
    if (!a || a == b) a = b, b = 0;
    while (b) {
        int64_t rest = a % b;
        a = b, b = rest;
    }
    return a < 0 ? -a : a;
}

PROGSG__FN uint32_t progsg__level_bit(const progsg__region *region) {
    return region->kind == PROGSG__REGION_LOOP ? 1u << (region->levels - 1) : 0;
}

/* Merlin gives each reference to an argument that is only read a buffer of its own. */
PROGSG__FN int progsg__has_own_buffers(const progsg__rules *rules, int32_t index) {
    const progsg__array *array = &rules->facts->arrays[index];
    return rules->target.flow == PROGSG__FLOW_MERLIN && array->kind == PROGSG__ARRAY_PORT &&
           !array->is_written;
}

#endif
