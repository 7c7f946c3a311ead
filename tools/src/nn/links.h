/* Who attends to whom: a list of links between rows, for sparse attention. */
#ifndef PROGSG__LINKS_H
#define PROGSG__LINKS_H

#include "../base/job.h"

/* `row` attends to `source`; the kind selects a learned bias or vector. */
typedef struct progsg__link {
    int32_t row, source, kind;
} progsg__link;

typedef struct progsg__links {
    progsg__link *items;
    int32_t count;
} progsg__links;

/* The list grows in the job's scratch. */
PROGSG__FN void progsg__links_add(progsg__job *job, progsg__links *list, int32_t row,
                                  int32_t source, int32_t kind) {
    progsg__link *link = PROGSG__APPEND(job, &job->scratch, progsg__link, list->items, list->count);
    link->row = row;
    link->source = source;
    link->kind = kind;
}

/* A lasting copy, in a stable order by row. */
PROGSG__FN progsg__links progsg__links_sort(progsg__job *job, progsg__links list, int32_t rows) {
    progsg__links sorted = {PROGSG__KEEP(job, progsg__link, list.count), list.count};
    int32_t *ends = PROGSG__TEMP(job, int32_t, rows);
    for (int32_t i = 0; i < list.count; i++) ends[list.items[i].row]++;
    for (int32_t row = 1; row < rows; row++) ends[row] += ends[row - 1];
    for (int32_t i = list.count - 1; i >= 0; i--)
        sorted.items[--ends[list.items[i].row]] = list.items[i];
    return sorted;
}

#endif
