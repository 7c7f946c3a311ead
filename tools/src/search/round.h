/* A search scores points in rounds. In each, threads fill *trays* with scored points while they
 * only read what they share; then one thread collects the trays in order. So nothing depends on the
 * number of threads, or on which of them took a tray.
 *
 * Every point is planned by the flow rules. The network runs only if all that it would read differs
 * from that of the points in the same tray and in earlier rounds. */
#ifndef PROGSG__ROUND_H
#define PROGSG__ROUND_H

#include "memo.h"
#include "search.h"

enum {
    PROGSG__MOST_KNOWN = 1 << 17, /* slots for estimates */
    PROGSG__LIST_ROWS = 1 << 12,  /* of all the points in a tray of a list */
    PROGSG__LIST_TRAYS = 8        /* for each thread */
};

#define PROGSG__LIST_SECONDS 0.05 /* a round that takes longer grows no more */

typedef struct progsg__entry {
    progsg__candidate candidate;
    uint64_t identity;
    int32_t twin; /* the entry of this tray that the network scores for it; -1 if it is known */
} progsg__entry;

typedef struct progsg__tray {
    progsg__entry *entries; /* each with storage for a point */
    int32_t count;
    int32_t computed;                 /* entries that are their own twins */
    int32_t lanes[PROGSG__MAX_LANES]; /* the last of those, which wait for the network */
    size_t waiting;
    double seconds; /* that filling it took, beside other threads */
} progsg__tray;

typedef struct progsg__round progsg__round;

typedef void (*progsg__fill_fn)(const progsg__round *round, progsg__tray *tray,
                                progsg__worker *worker, const void *context);

struct progsg__round {
    progsg__search *search;
    progsg__tray *trays;
    int32_t tray_count, tray_size;
    progsg__memo known;         /* identities */
    progsg_estimate *estimates; /* by their slots */
    double crowded_until;       /* the time until which one thread works alone */

    int32_t listed, share; /* of a list: the points that wait, and how many make a tray */
};

/* points is at least the number that will be scored in all. */
PROGSG__FN progsg__round *progsg__round_create(progsg__job *job, progsg__search *search,
                                               int32_t tray_count, int32_t tray_size,
                                               double points) {
    progsg__round *round = PROGSG__TEMP(job, progsg__round, 1);
    round->search = search;
    round->tray_count = tray_count;
    round->tray_size = tray_size;
    round->trays = PROGSG__TEMP(job, progsg__tray, tray_count);
    for (progsg__tray *tray = round->trays; tray < round->trays + tray_count; tray++) {
        tray->entries = PROGSG__TEMP(job, progsg__entry, tray_size);
        for (int32_t i = 0; i < tray_size; i++)
            tray->entries[i].candidate.point = PROGSG__TEMP(job, int32_t, search->size);
    }
    round->known =
        progsg__memo_create(job, fmin(points, (double)search->limit), PROGSG__MOST_KNOWN);
    round->estimates = PROGSG__TEMP(job, progsg_estimate, round->known.capacity);
    return round;
}

/* ---- On any thread ---- */

/* Where the tray's next point goes. */
PROGSG__FN int32_t *progsg__tray_next(const progsg__tray *tray) {
    return tray->entries[tray->count].candidate.point;
}

static void progsg__tray_compute(const progsg__round *round, progsg__tray *tray,
                                 progsg__worker *worker) {
    progsg_estimate estimates[PROGSG__MAX_LANES];
    progsg__worker_run(round->search->estimator, worker, tray->waiting, estimates);
    for (size_t lane = 0; lane < tray->waiting; lane++)
        tray->entries[tray->lanes[lane]].candidate.estimate = estimates[lane];
    tray->waiting = 0;
}

/* Takes the next point, and leaves its plan in the worker's planner. */
PROGSG__FN void progsg__tray_add(const progsg__round *round, progsg__tray *tray,
                                 progsg__worker *worker) {
    const progsg_estimator *estimator = round->search->estimator;
    progsg__entry *entry = &tray->entries[tray->count];
    const int32_t *point = entry->candidate.point;
    if (tray->waiting == estimator->lanes) progsg__tray_compute(round, tray, worker);
    progsg__worker_plan(estimator, worker, tray->waiting, point);
    entry->candidate.circuit = progsg__search_circuit(round->search, worker->planner);
    entry->identity = progsg__learned_record(estimator, point)
                          ? progsg__hash_point(point, round->search->size)
                          : progsg__worker_identity(estimator, worker, tray->waiting) | 1;
    size_t slot = progsg__memo_find(&round->known, entry->identity);
    if (round->known.hashes[slot]) {
        entry->twin = -1;
        entry->candidate.estimate = round->estimates[slot];
    } else {
        for (entry->twin = 0; tray->entries[entry->twin].identity != entry->identity;)
            entry->twin++;
    }
    if (entry->twin == tray->count) {
        tray->lanes[tray->waiting++] = tray->count;
        tray->computed++;
    }
    tray->count++;
}

/* Completes the candidates of all that was added. */
PROGSG__FN void progsg__tray_finish(const progsg__round *round, progsg__tray *tray,
                                    progsg__worker *worker) {
    if (tray->waiting) progsg__tray_compute(round, tray, worker);
    for (progsg__entry *entry = tray->entries; entry < tray->entries + tray->count; entry++) {
        if (entry->twin >= 0)
            entry->candidate.estimate = tray->entries[entry->twin].candidate.estimate;
        progsg__candidate_judge(&round->search->pool, &entry->candidate);
    }
}

/* ---- On the search's thread ---- */

#ifdef _OPENMP
/* On a busy machine, a round waits for whichever thread has lost its core. If that makes it far
 * slower than one thread would be, one works alone for several times as long as was lost. */
static void progsg__round_share(progsg__round *round, int32_t count, int threads,
                                progsg__fill_fn fill, const void *context) {
    double start = progsg__search_seconds(), quickest = 1e300;
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (int32_t t = 0; t < count; t++) {
        double began = progsg__search_seconds();
        fill(round, &round->trays[t], &round->search->estimator->workers[omp_get_thread_num()],
             context);
        round->trays[t].seconds = progsg__search_seconds() - began;
    }
    for (int32_t t = 0; t < count; t++) quickest = fmin(quickest, round->trays[t].seconds);
    double end = progsg__search_seconds();
    round->crowded_until = end + 8 * (end - start - 2 * count * quickest);
}
#endif

/* Empties the first `count` trays, and has fill add to each and finish it. */
PROGSG__FN void progsg__round_fill(progsg__round *round, int32_t count, progsg__fill_fn fill,
                                   const void *context) {
    for (int32_t t = 0; t < count; t++) round->trays[t].count = round->trays[t].computed = 0;
#ifdef _OPENMP
    int threads = PROGSG__MIN(round->search->estimator->worker_count, count);
    if (threads > 1 && progsg__search_seconds() >= round->crowded_until) {
        progsg__round_share(round, count, threads, fill, context);
        return;
    }
#endif
    for (int32_t t = 0; t < count; t++)
        fill(round, &round->trays[t], round->search->estimator->workers, context);
}

/* Hands an entry to the search. */
PROGSG__FN void progsg__round_collect(progsg__round *round, const progsg__tray *tray,
                                      int32_t index) {
    const progsg__entry *entry = &tray->entries[index];
    if (entry->twin == index)
        round->estimates[progsg__memo_add(&round->known, entry->identity)] =
            entry->candidate.estimate;
    progsg__search_record(round->search, &entry->candidate);
}

/* ---- Lists: points that the search's thread chooses ---- */

/* Large trays waste few lanes, but a short list is spread over the threads. */
PROGSG__FN progsg__round *progsg__round_for_lists(progsg__job *job, progsg__search *search,
                                                  double points) {
    const progsg_estimator *estimator = search->estimator;
    int32_t trays = PROGSG__LIST_TRAYS * PROGSG__MIN(estimator->worker_count, 32);
    double size = fmin((double)PROGSG__LIST_ROWS / (double)estimator->rows, points / trays);
    int32_t vectors = (int32_t)fmax(1, size / (double)estimator->lanes);
    progsg__round *round =
        progsg__round_create(job, search, trays, vectors * (int32_t)estimator->lanes, points);
    round->share = (int32_t)estimator->lanes;
    return round;
}

static void progsg__tray_fill_listed(const progsg__round *round, progsg__tray *tray,
                                     progsg__worker *worker, const void *context) {
    int32_t left = round->listed - (int32_t)(tray - round->trays) * round->share;
    (void)context;
    while (tray->count < PROGSG__MIN(left, round->share)) progsg__tray_add(round, tray, worker);
    progsg__tray_finish(round, tray, worker);
}

/* Rounds grow from a small one, so that a slow model answers to the search's limits soon. */
PROGSG__FN void progsg__round_score_listed(progsg__round *round) {
    int32_t count = (round->listed + round->share - 1) / round->share;
    double start = progsg__search_seconds();
    progsg__round_fill(round, count, progsg__tray_fill_listed, NULL);
    for (const progsg__tray *tray = round->trays; tray < round->trays + count; tray++)
        for (int32_t i = 0; i < tray->count; i++) progsg__round_collect(round, tray, i);
    round->listed = 0;
    if (progsg__search_seconds() - start < PROGSG__LIST_SECONDS)
        round->share = PROGSG__MIN(2 * round->share, round->tray_size);
    progsg__search_poll(round->search);
}

/* Copies the point, and scores the round if that fills it. */
PROGSG__FN void progsg__round_list(progsg__round *round, const int32_t *point) {
    progsg__tray *tray = &round->trays[round->listed / round->share];
    progsg__search_copy(round->search, tray->entries[round->listed % round->share].candidate.point,
                        point);
    if (++round->listed == round->tray_count * round->share) progsg__round_score_listed(round);
}

#endif
