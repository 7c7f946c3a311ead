/* Gives the arrays that a moved loop uses the partitions that suit it. A search asks about the same
 * loop settings again and again, so the latest answers are kept; they depend on nothing else. */
#ifndef PROGSG__MATCHER_H
#define PROGSG__MATCHER_H

#include "../design/match.h"
#include "search.h"

enum { PROGSG__MATCHER_VALUES = 1 << 18 };

typedef struct progsg__matcher {
    progsg__search *search;
    size_t capacity; /* 0 when the space has no partitions */
    uint64_t *questions;
    int32_t *answers; /* a point for each question */
} progsg__matcher;

/* Whether two rows are one, or one lies inside the other, or one uses the other. */
PROGSG__FN int progsg__rows_related(const progsg__facts *facts, int32_t a, int32_t b) {
    int32_t first = PROGSG__MIN(a, b), second = PROGSG__MAX(a, b);
    if (first >= facts->region_count) return first == second;
    const progsg__region *region = &facts->regions[first];
    if (second < facts->region_count) return second < region->end;
    const progsg__array *array = &facts->arrays[second - facts->region_count];
    for (int32_t i = 0; i < array->access_count; i++)
        if (array->accesses[i] >= region->first_access) /* they stand in program order */
            return array->accesses[i] < region->end_access;
    return 0;
}

static int progsg__matcher_sets(const progsg__parameter *parameter) {
    return parameter->array >= 0 && !parameter->region_count &&
           parameter->role != PROGSG__ROLE_DIMENSION;
}

PROGSG__FN progsg__matcher progsg__matcher_create(progsg__job *job, progsg__search *search) {
    progsg__matcher matcher = {search, 0, NULL, NULL};
    for (int32_t p = 0; p < search->size; p++)
        if (progsg__matcher_sets(&search->space->parameters[p]))
            matcher.capacity = 1 + PROGSG__MATCHER_VALUES / (size_t)search->size;
    matcher.questions = PROGSG__TEMP(job, uint64_t, matcher.capacity);
    matcher.answers = PROGSG__TEMP(job, int32_t, matcher.capacity * (size_t)search->size);
    return matcher;
}

static const int32_t *progsg__matcher_answer(progsg__matcher *matcher, const int32_t *point,
                                             int32_t moved, int ports) {
    const progsg_space *space = matcher->search->space;
    const progsg__parameter *all = space->parameters;
    uint64_t question = progsg__hash_mix(0, 4 * (uint64_t)(moved + 1) + (uint64_t)ports);
    for (int32_t p = 0; p < space->parameter_count; p++)
        if (!progsg__matcher_sets(&all[p]))
            question = progsg__hash_mix(question, (uint32_t)point[p]);
    size_t slot = (size_t)(question % matcher->capacity);
    int32_t *answer = matcher->answers + slot * (size_t)space->parameter_count;
    if (matcher->questions[slot] == (question | 1)) return answer;
    matcher->questions[slot] = question | 1;
    for (int32_t p = 0; p < space->parameter_count; p++)
        answer[p] = progsg__matcher_sets(&all[p]) ? all[p].default_value : point[p];
    progsg__space_match(space, &matcher->search->worker->design, answer, moved, ports);
    return answer;
}

/* moved is the parameter that changed, or -1 for all. ports is as for progsg__space_match.
 * Returns whether the point changed, and so needs repair. */
PROGSG__FN int progsg__matcher_apply(progsg__matcher *matcher, int32_t *point, int32_t moved,
                                     int ports) {
    if (!matcher->capacity) return 0;
    const progsg_space *space = matcher->search->space;
    const progsg__parameter *all = space->parameters;
    const int32_t *answer = progsg__matcher_answer(matcher, point, moved, ports);
    int changed = 0;
    for (int32_t p = 0; p < space->parameter_count; p++) {
        if (point[p] == answer[p]) continue;
        int is_used = moved < 0;
        for (int32_t r = 0; !is_used && r < all[moved].region_count; r++)
            is_used = progsg__rows_related(space->facts, all[moved].regions[r],
                                           space->facts->region_count + all[p].array);
        if (is_used) point[p] = answer[p], changed = 1;
    }
    return changed;
}

#endif
