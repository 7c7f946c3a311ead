/* Greedy search with several beams. Each round scores new neighbours of the beams' designs, and
 * offers them all to every beam.
 *
 * One beam holds the very best designs that fit. Others keep theirs further apart, and let them
 * miss the budget at a price, so that the search crosses ridges. For a Pareto front there is also
 * one for each of several prices on area. Every choice comes from the seed. */
#ifndef PROGSG__GREEDY_H
#define PROGSG__GREEDY_H

#include "beam.h"
#include "round.h"

enum {
    PROGSG__GREEDY_TRAYS = 16,              /* in a round */
    PROGSG__GREEDY_NEW = PROGSG__MAX_LANES, /* a tray is done when the network has that many, */
    PROGSG__GREEDY_POINTS = 3 * PROGSG__GREEDY_NEW, /* or it has that many in all, */
    PROGSG__GREEDY_MOVES = 16 * PROGSG__GREEDY_NEW, /* or after that many moves */
    PROGSG__GREEDY_EFFORT = 4, /* moves in all, for each evaluation of the limit */
    PROGSG__GREEDY_GROWTH = 8, /* of a beam's width, in a long search */
    PROGSG__MOST_SEEN = 1 << 20
};

typedef struct progsg__beam_kind {
    double price; /* of area against cycles; 0 gives the weights that rank */
    double excess;
    int32_t radius, width;
} progsg__beam_kind;

/* clang-format off */
static const progsg__beam_kind progsg__beam_kinds[] = {
    {0, 1e3, 4, 16}, {0, 1, 14, 48}, {0, 1, 26, 48},
    {0.0625, 4, 4, 8}, {0.125, 4, 4, 8}, {0.25, 4, 4, 8}, {0.5, 4, 4, 8}, {1, 4, 4, 8}, {2, 4, 4, 8},
    {8, 4, 4, 8}};
/* clang-format on */

enum { PROGSG__RANKING_BEAMS = 3, PROGSG__BEAMS = PROGSG__COUNT(progsg__beam_kinds) };

/* What the search knows of a tray's entry besides. */
typedef struct progsg__child {
    progsg__parent parent; /* its point is the entry's */
    uint64_t hash;
    unsigned beams; /* a bit for each that had a place for it when the round began */
} progsg__child;

typedef struct progsg__greedy {
    progsg__search *search;
    progsg__moves moves;
    progsg__beam beams[PROGSG__BEAMS];
    int32_t beam_count;
    progsg__memo seen; /* points */
    progsg__round *round;
    uint64_t rounds;
    int32_t *efforts;              /* the moves that each tray took in the last round */
    progsg__child *children;       /* [tray][entry] */
    progsg__match_answer *answers; /* [worker][PROGSG__MATCH_ANSWERS] */
} progsg__greedy;

static progsg__child *progsg__greedy_children(const progsg__greedy *greedy,
                                              const progsg__tray *tray) {
    return greedy->children + (tray - greedy->round->trays) * PROGSG__GREEDY_POINTS;
}

static progsg__member progsg__greedy_member(const progsg__beam *beam, const progsg__child *child,
                                            const progsg__entry *entry) {
    progsg__member member = {child->parent, entry->identity,
                             progsg__beam_score(beam, &entry->candidate)};
    return member;
}

/* ---- On any thread ---- */

/* Adds the tray's next point, unless it was seen. Returns whether it did. */
static int progsg__greedy_add(const progsg__greedy *greedy, progsg__tray *tray,
                              progsg__worker *worker) {
    progsg__child *children = progsg__greedy_children(greedy, tray),
                  *child = children + tray->count;
    child->hash = progsg__hash_point(child->parent.point, greedy->search->size);
    if (progsg__memo_holds(&greedy->seen, child->hash)) return 0;
    for (int32_t i = 0; i < tray->count; i++)
        if (children[i].hash == child->hash) return 0;
    progsg__tray_add(greedy->round, tray, worker);
    progsg__parent_weigh(greedy->search, &child->parent, &worker->planner->plan);
    return 1;
}

static const progsg__parent *progsg__greedy_draw(const progsg__greedy *greedy,
                                                 progsg__mover *mover) {
    return progsg__beam_draw(&greedy->beams[progsg__draw_below(mover, greedy->beam_count)], mover);
}

/* From a point that was seen, the next move may go further, which leaves a spent valley. */
static void progsg__greedy_breed(const progsg__greedy *greedy, progsg__tray *tray,
                                 progsg__worker *worker) {
    const progsg__search *search = greedy->search;
    uint64_t stream =
        greedy->rounds * PROGSG__GREEDY_TRAYS + (uint64_t)(tray - greedy->round->trays);
    const progsg__parent *parent = NULL;
    progsg__mover mover;
    mover.moves = &greedy->moves;
    mover.design = &worker->design;
    mover.answers = greedy->answers + (worker - search->estimator->workers) * PROGSG__MATCH_ANSWERS;
    mover.draws = progsg__hash_mix(progsg__hash_mix(0, search->options->seed), stream);
    int32_t moves = 0;
    for (; moves < PROGSG__GREEDY_MOVES && tray->computed < PROGSG__GREEDY_NEW &&
           tray->count < PROGSG__GREEDY_POINTS;
         moves++) {
        if (!parent) {
            parent = progsg__greedy_draw(greedy, &mover);
            progsg__search_copy(search, mover.point = progsg__tray_next(tray), parent->point);
        }
        if (!progsg__move(&mover, parent, progsg__greedy_draw(greedy, &mover)->point) ||
            progsg__greedy_add(greedy, tray, worker) || progsg__draw_chance(&mover, 0.25))
            parent = NULL;
    }
    greedy->efforts[tray - greedy->round->trays] = moves;
}

/* The first round has only the start. */
static void progsg__greedy_fill(const progsg__round *round, progsg__tray *tray,
                                progsg__worker *worker, const void *context) {
    const progsg__greedy *greedy = (const progsg__greedy *)context;
    progsg__child *children = progsg__greedy_children(greedy, tray);
    if (greedy->rounds) {
        progsg__greedy_breed(greedy, tray, worker);
    } else {
        progsg__search_copy(greedy->search, progsg__tray_next(tray), greedy->moves.start);
        progsg__greedy_add(greedy, tray, worker);
    }
    progsg__tray_finish(round, tray, worker);
    for (int32_t i = 0; i < tray->count; i++) {
        children[i].beams = 0;
        for (int32_t b = 0; b < greedy->beam_count; b++) {
            const progsg__beam *beam = &greedy->beams[b];
            progsg__member member = progsg__greedy_member(beam, &children[i], &tray->entries[i]);
            children[i].beams |= (unsigned)(progsg__beam_place(beam, &member) >= 0) << b;
        }
    }
}

/* ---- On the search's thread ---- */

static void progsg__greedy_collect(progsg__greedy *greedy, const progsg__tray *tray) {
    const progsg__child *children = progsg__greedy_children(greedy, tray);
    for (int32_t i = 0; i < tray->count; i++) {
        if (progsg__memo_holds(&greedy->seen, children[i].hash)) continue;
        if (!progsg__search_affords(greedy->search, 1)) return;
        progsg__memo_add(&greedy->seen, children[i].hash);
        progsg__round_collect(greedy->round, tray, i);
        for (int32_t b = 0; children[i].beams >> b; b++) {
            if (!(children[i].beams >> b & 1)) continue;
            progsg__beam *beam = &greedy->beams[b];
            progsg__member member = progsg__greedy_member(beam, &children[i], &tray->entries[i]);
            progsg__beam_offer(beam, &member);
        }
    }
}

/* Beams widen once a search has gone on for longer than is usual. */
static int32_t progsg__greedy_width(int32_t beam, int64_t evaluated, int64_t usual) {
    double growth = fmin(fmax(sqrt((double)evaluated / (double)usual), 1), PROGSG__GREEDY_GROWTH);
    return (int32_t)(growth * progsg__beam_kinds[beam].width);
}

static void progsg__greedy_make_beams(progsg__job *job, progsg__greedy *greedy, int64_t usual) {
    const progsg__search *search = greedy->search;
    greedy->beam_count = search->aim.pareto ? PROGSG__BEAMS : PROGSG__RANKING_BEAMS;
    for (int32_t b = 0; b < greedy->beam_count; b++) {
        const progsg__beam_kind *kind = &progsg__beam_kinds[b];
        progsg__weights weights = progsg__aim_weights(&search->aim);
        if (kind->price > 0) weights.cycles = 1, weights.size = kind->price;
        weights.excess = kind->excess * (1 + weights.size);
        greedy->beams[b] = progsg__beam_create(job, search, weights, kind->radius,
                                               progsg__greedy_width(b, 0, usual),
                                               progsg__greedy_width(b, search->limit, usual));
    }
}

/* A short search has small rounds, so that it has enough of them. */
static progsg__greedy *progsg__greedy_create(progsg__job *job, progsg__search *search,
                                             const int32_t *start, int64_t usual) {
    progsg__greedy *greedy = PROGSG__TEMP(job, progsg__greedy, 1);
    int32_t trays = 1;
    while (trays < PROGSG__GREEDY_TRAYS && 64 * PROGSG__GREEDY_NEW * trays <= search->limit)
        trays *= 2;
    greedy->search = search;
    greedy->moves = progsg__moves_create(job, search, start);
    progsg__greedy_make_beams(job, greedy, usual);
    greedy->seen = progsg__memo_create(job, (double)search->limit, PROGSG__MOST_SEEN);
    greedy->round =
        progsg__round_create(job, search, trays, PROGSG__GREEDY_POINTS, (double)search->limit);
    greedy->efforts = PROGSG__TEMP(job, int32_t, trays);
    greedy->children = PROGSG__TEMP(job, progsg__child, trays * PROGSG__GREEDY_POINTS);
    for (int32_t i = 0; i < trays * PROGSG__GREEDY_POINTS; i++) {
        const progsg__tray *tray = &greedy->round->trays[i / PROGSG__GREEDY_POINTS];
        greedy->children[i].parent = progsg__parent_create(
            job, search, tray->entries[i % PROGSG__GREEDY_POINTS].candidate.point);
    }
    greedy->answers = PROGSG__TEMP(job, progsg__match_answer,
                                   search->estimator->worker_count * PROGSG__MATCH_ANSWERS);
    return greedy;
}

/* start satisfies the conditions and the locks, and some parameter is free. usual is the limit on
 * evaluations that a search of this space has by default. The search has converged when its trays
 * hold on average less than one new point each, or it has made too many moves for those it found.
 */
PROGSG__FN void progsg__search_greedy(progsg__job *job, progsg__search *search,
                                      const int32_t *start, int64_t usual) {
    progsg__greedy *greedy = progsg__greedy_create(job, search, start, usual);
    int64_t moves = 0;
    for (; progsg__search_affords(search, 1); greedy->rounds++) {
        int32_t trays = greedy->rounds ? greedy->round->tray_count : 1;
        int64_t before = search->evaluated;
        progsg__round_fill(greedy->round, trays, progsg__greedy_fill, greedy);
        for (int32_t t = 0; t < trays; t++) {
            progsg__greedy_collect(greedy, &greedy->round->trays[t]);
            moves += greedy->efforts[t];
        }
        for (int32_t b = 0; b < greedy->beam_count; b++)
            greedy->beams[b].width = progsg__greedy_width(b, search->evaluated, usual);
        if (search->evaluated - before < trays || moves / PROGSG__GREEDY_EFFORT > search->limit)
            progsg__search_halt(search, PROGSG_STOP_CONVERGED);
        progsg__search_poll(search);
    }
}

#endif
