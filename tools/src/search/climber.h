/* A climber stands on one point of a search. It is shown other points, scores in batches those
 * that the search has not seen, and steps to the best of them if that is better than its own. */
#ifndef PROGSG__CLIMBER_H
#define PROGSG__CLIMBER_H

#include "search.h"

typedef struct progsg__position {
    int32_t *point;
    progsg__merit merit;
} progsg__position;

typedef struct progsg__climber {
    progsg__search *search;
    progsg__weights weights;
    progsg__position here;
    progsg__position lead; /* the best that was shown since the last step */
    int has_lead;
    int64_t shown;

    progsg__memo memo;
    int32_t *waiting; /* one batch of points, with their slots and merits */
    progsg__memo_slot **slots;
    progsg__merit *merits;
    int32_t waiting_count;
} progsg__climber;

PROGSG__FN progsg__position progsg__position_create(progsg__job *job,
                                                    const progsg__search *search) {
    progsg__position position = {PROGSG__TEMP(job, int32_t, search->size), {0, 0, 0, 0}};
    return position;
}

PROGSG__FN void progsg__position_copy(const progsg__search *search, progsg__position *to,
                                      const progsg__position *from) {
    progsg__search_copy(search, to->point, from->point);
    to->merit = from->merit;
}

PROGSG__FN void progsg__climber_init(progsg__job *job, progsg__climber *climber,
                                     progsg__search *search) {
    climber->search = search;
    climber->here = progsg__position_create(job, search);
    climber->lead = progsg__position_create(job, search);
    climber->memo = progsg__memo_create(job, search->limit);
    climber->waiting = PROGSG__TEMP(job, int32_t, PROGSG__SEARCH_BATCH * search->size);
    climber->slots = PROGSG__TEMP(job, progsg__memo_slot *, PROGSG__SEARCH_BATCH);
    climber->merits = PROGSG__TEMP(job, progsg__merit, PROGSG__SEARCH_BATCH);
}

PROGSG__FN double progsg__climber_gain(const progsg__climber *climber, progsg__merit from,
                                       progsg__merit to) {
    return progsg__merit_score(from, &climber->weights) -
           progsg__merit_score(to, &climber->weights);
}

static void progsg__climber_consider(progsg__climber *climber, const int32_t *point,
                                     progsg__merit merit) {
    if (climber->has_lead && progsg__climber_gain(climber, climber->lead.merit, merit) <= 0) return;
    progsg__search_copy(climber->search, climber->lead.point, point);
    climber->lead.merit = merit;
    climber->has_lead = 1;
}

static void progsg__climber_flush(progsg__climber *climber) {
    progsg__search *search = climber->search;
    if (!climber->waiting_count) return;
    progsg__search_score(search, climber->waiting, climber->waiting_count, climber->merits);
    for (int32_t i = 0; i < climber->waiting_count; i++) {
        climber->slots[i]->merit = climber->merits[i];
        progsg__climber_consider(climber, climber->waiting + i * search->size, climber->merits[i]);
    }
    climber->waiting_count = 0;
    progsg__memo_reserve(&climber->memo, PROGSG__SEARCH_BATCH);
}

/* point must satisfy the conditions and the locks. */
PROGSG__FN void progsg__climber_show(progsg__climber *climber, const int32_t *point) {
    progsg__search *search = climber->search;
    uint64_t hash = progsg__hash_point(point, search->size);
    progsg__memo_slot *slot = progsg__memo_find(&climber->memo, hash);
    climber->shown++;
    if (slot->hash) {
        int is_waiting = slot->merit.excess < 0;
        if (!is_waiting) progsg__climber_consider(climber, point, slot->merit);
        return;
    }
    if (!progsg__search_affords(search, climber->waiting_count + 1)) return;
    slot->hash = hash;
    slot->merit.excess = -1;
    climber->memo.count++;
    climber->slots[climber->waiting_count] = slot;
    progsg__search_copy(search, climber->waiting + climber->waiting_count * search->size, point);
    if (++climber->waiting_count == PROGSG__SEARCH_BATCH) progsg__climber_flush(climber);
}

/* Steps to the best point shown, if it gains more than least. Returns whether it moved. */
static int progsg__climber_move(progsg__climber *climber, double least) {
    progsg__climber_flush(climber);
    int moves = climber->has_lead &&
                progsg__climber_gain(climber, climber->here.merit, climber->lead.merit) > least;
    if (moves) progsg__position_copy(climber->search, &climber->here, &climber->lead);
    climber->has_lead = 0;
    return moves;
}

PROGSG__FN int progsg__climber_step(progsg__climber *climber) {
    return progsg__climber_move(climber, 1e-5);
}

/* Moves to the best point shown, however poor. */
PROGSG__FN int progsg__climber_jump(progsg__climber *climber) {
    return progsg__climber_move(climber, -1e300);
}

#endif
