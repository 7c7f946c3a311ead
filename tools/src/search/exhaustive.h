/* A depth-first walk over every point that satisfies the space's conditions and the locks, and the
 * search that scores them all. Parameters are set in the space's order, so that a condition is
 * tested as soon as it can be. */
#ifndef PROGSG__EXHAUSTIVE_H
#define PROGSG__EXHAUSTIVE_H

#include "round.h"

/* Conditions can hide a few points among very many, so a walk gives up after this many misses. */
enum { PROGSG__WALK_MAX_MISSES = 1 << 24, PROGSG__WALK_POLL = 1 << 16 };

typedef struct progsg__walk {
    int32_t *point;
    int32_t *next; /* at each depth, the option to try */
    int32_t depth; /* -1: the walk is over */
} progsg__walk;

PROGSG__FN progsg__walk progsg__walk_create(progsg__job *job, const progsg__search *search) {
    progsg__walk walk = {NULL, NULL, 0};
    walk.point = PROGSG__TEMP(job, int32_t, search->size);
    walk.next = PROGSG__TEMP(job, int32_t, search->size + 1);
    progsg_point_default(search->space, walk.point);
    return walk;
}

/* Sets the parameter at the walk's depth to its next allowed option, if it has one. */
static int progsg__walk_choose(progsg__walk *walk, const progsg__search *search) {
    int32_t p = search->space->order[walk->depth], *next = &walk->next[walk->depth];
    const progsg__parameter *parameter = &search->space->parameters[p];
    while (*next < parameter->option_count) {
        int32_t value = parameter->options[(*next)++];
        if (progsg__search_is_locked(search, p) && value != search->locks[p]) continue;
        if (!progsg__space_allows(search->space, walk->point, p, value)) continue;
        walk->point[p] = value;
        return 1;
    }
    return 0;
}

/* Moves walk->point to the next point. Returns 0 at the end, or when the search has stopped. */
PROGSG__FN int progsg__walk_next(progsg__walk *walk, progsg__search *search) {
    for (int32_t misses = 0; walk->depth >= 0 && !search->stopped;) {
        int is_whole = walk->depth == search->size;
        if (!is_whole && progsg__walk_choose(walk, search)) {
            walk->next[++walk->depth] = 0;
            continue;
        }
        walk->depth--;
        if (is_whole && progsg__search_is_sound(search, walk->point)) return 1;
        if (++misses % PROGSG__WALK_POLL == 0) progsg__search_poll(search);
        if (misses == PROGSG__WALK_MAX_MISSES) progsg__search_halt(search, PROGSG_STOP_CONVERGED);
    }
    return 0;
}

PROGSG__FN void progsg__search_exhaustive(progsg__job *job, progsg__search *search) {
    progsg__walk walk = progsg__walk_create(job, search);
    progsg__round *round = progsg__round_for_lists(job, search, progsg__space_size(search->space));
    while (progsg__walk_next(&walk, search) && progsg__search_affords(search, round->listed + 1))
        progsg__round_list(round, walk.point);
    progsg__search_halt(search, PROGSG_STOP_COMPLETE);
    progsg__round_score_listed(round);
}

/* Scores the caller's points that keep to the locks. */
PROGSG__FN void progsg__search_among(progsg__job *job, progsg__search *search) {
    const int32_t *point = search->options->among;
    size_t count = search->options->among_count;
    progsg__round *round = progsg__round_for_lists(job, search, (double)count);
    for (size_t i = 0; i < count; i++, point += search->size) {
        if (!progsg__search_keeps_locks(search, point)) continue;
        if (!progsg__search_affords(search, round->listed + 1)) break;
        progsg__round_list(round, point);
    }
    progsg__search_halt(search, PROGSG_STOP_COMPLETE);
    progsg__round_score_listed(round);
}

#endif
