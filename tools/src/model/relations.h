/* Facts in; out, the rows that each row of the design stage attends to, and why.
 *
 * Every row attends to itself, a pair of rows has at most one relation each way, and their number
 * is at most a constant times the rows plus the nesting depth times the accesses. */
#ifndef PROGSG__RELATIONS_H
#define PROGSG__RELATIONS_H

#include "../graph/facts.h"
#include "../nn/links.h"

/* What the source is to the row that attends to it. */
typedef enum progsg__relation_kind {
    PROGSG__RELATION_SELF,
    PROGSG__RELATION_KERNEL,
    PROGSG__RELATION_PARENT,
    PROGSG__RELATION_CHILD,
    PROGSG__RELATION_NEXT,
    PROGSG__RELATION_PREVIOUS,
    PROGSG__RELATION_ARRAY,                             /* plus a progsg__stride_class */
    PROGSG__RELATION_USER = PROGSG__RELATION_ARRAY + 4, /* likewise, of a region to an array */
    PROGSG__RELATION_KINDS = PROGSG__RELATION_USER + 4
} progsg__relation_kind;

/* How a region's iterations move through an array. Of several accesses, the last class counts. */
typedef enum progsg__stride_class {
    PROGSG__STRIDE_NO_LOOP,
    PROGSG__STRIDE_ZERO,
    PROGSG__STRIDE_ONE,
    PROGSG__STRIDE_OTHER
} progsg__stride_class;

static const char *const progsg__relation_names[PROGSG__RELATION_KINDS] = {
    "self",    "kernel",  "parent",      "child", "next",   "previous", "array",
    "array_0", "array_1", "array_other", "user",  "user_0", "user_1",   "user_other"};

static void progsg__relate_regions(progsg__job *job, progsg__links *list,
                                   const progsg__facts *facts) {
    for (int32_t row = 1; row < facts->region_count; row++) {
        int32_t parent = facts->regions[row].parent, next = facts->regions[row].end;
        progsg__links_add(job, list, row, parent, PROGSG__RELATION_PARENT);
        progsg__links_add(job, list, parent, row, PROGSG__RELATION_CHILD);
        if (parent != 0) progsg__links_add(job, list, row, 0, PROGSG__RELATION_KERNEL);
        if (next >= facts->regions[parent].end) continue;
        progsg__links_add(job, list, row, next, PROGSG__RELATION_NEXT);
        progsg__links_add(job, list, next, row, PROGSG__RELATION_PREVIOUS);
    }
}

static int32_t progsg__relation_stride(const progsg__region *region, const progsg__access *access) {
    if (region->kind != PROGSG__REGION_LOOP) return PROGSG__STRIDE_NO_LOOP;
    int32_t level = region->levels - 1;
    int64_t stride = access->flat.stride[level];
    if (access->flat.irregular >> level & 1) return PROGSG__STRIDE_OTHER;
    if (stride == 0) return PROGSG__STRIDE_ZERO;
    return stride == 1 || stride == -1 ? PROGSG__STRIDE_ONE : PROGSG__STRIDE_OTHER;
}

/* Joins each array to every region around one of its accesses, and to the kernel's row. */
static void progsg__relate_arrays(progsg__job *job, progsg__links *list,
                                  const progsg__facts *facts) {
    int32_t *latest = PROGSG__TEMP(job, int32_t, facts->region_count); /* a region's last pair */
    for (int32_t index = 0; index < facts->array_count; index++) {
        const progsg__array *array = &facts->arrays[index];
        int32_t row = facts->region_count + index, start = list->count;
        progsg__links_add(job, list, 0, row, PROGSG__RELATION_ARRAY);
        progsg__links_add(job, list, row, 0, PROGSG__RELATION_KERNEL);
        for (int32_t i = 0; i < array->access_count; i++) {
            const progsg__access *access = &facts->accesses[array->accesses[i]];
            for (int32_t user = access->region; user > 0; user = facts->regions[user].parent) {
                if (latest[user] < start) {
                    latest[user] = list->count;
                    progsg__links_add(job, list, user, row, PROGSG__RELATION_ARRAY);
                    progsg__links_add(job, list, row, user, PROGSG__RELATION_USER);
                }
                progsg__link *pair = &list->items[latest[user]];
                int32_t stride = progsg__relation_stride(&facts->regions[user], access);
                pair[0].kind = PROGSG__MAX(pair[0].kind, PROGSG__RELATION_ARRAY + stride);
                pair[1].kind = PROGSG__MAX(pair[1].kind, PROGSG__RELATION_USER + stride);
            }
        }
    }
}

/* The result is sorted by row, and lives in job->keep. */
PROGSG__FN progsg__links progsg__relations_build(progsg__job *job, const progsg__facts *facts) {
    int32_t rows = progsg__row_count(facts);
    progsg__links list = {NULL, 0};
    for (int32_t row = 0; row < rows; row++)
        progsg__links_add(job, &list, row, row, PROGSG__RELATION_SELF);
    progsg__relate_regions(job, &list, facts);
    progsg__relate_arrays(job, &list, facts);
    return progsg__links_sort(job, list, rows);
}

#endif
