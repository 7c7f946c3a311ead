/* The best designs that fit, one for each circuit, kept in order as a search offers them.
 *
 * A ranked pool holds the lowest scores, best first. A Pareto pool holds a front, fastest first,
 * on which a gain in cycles or area must pay for its loss in the other as in ranking. */
#ifndef PROGSG__POOL_H
#define PROGSG__POOL_H

#include "../design/space.h"
#include "merit.h"

/* Of two spellings of one circuit, the longer must score this much better for each pragma. */
#define PROGSG__PRAGMA_COST 0.002

typedef struct progsg__candidate {
    int32_t *point;
    progsg_estimate estimate;
    progsg__merit merit;
    uint64_t circuit;
    double score;    /* the pool's order */
    double trade;    /* Pareto: the size, which falls as the score rises */
    int32_t pragmas; /* parameters away from their defaults */
} progsg__candidate;

typedef struct progsg__pool {
    const progsg_space *space;
    const progsg__aim *aim;
    progsg__candidate *items; /* capacity + 1, each with storage for a point */
    int32_t count, capacity;
} progsg__pool;

/* It holds more than keep, since the shortlist leaves some out. */
PROGSG__FN progsg__pool progsg__pool_create(progsg__job *job, const progsg_space *space,
                                            const progsg__aim *aim, int keep) {
    progsg__pool pool = {space, aim, NULL, 0, 4 * keep + 120};
    pool.items = PROGSG__TEMP(job, progsg__candidate, pool.capacity + 1);
    for (int32_t i = 0; i <= pool.capacity; i++)
        pool.items[i].point = PROGSG__TEMP(job, int32_t, space->parameter_count);
    return pool;
}

/* Fills in what follows from the point and its estimate. */
PROGSG__FN void progsg__candidate_judge(const progsg__pool *pool, progsg__candidate *candidate) {
    progsg__weights weights = progsg__aim_weights(pool->aim);
    progsg__merit merit = candidate->merit = progsg__merit_of(pool->aim, &candidate->estimate);
    if (pool->aim->pareto) merit.risk = 0;
    candidate->score = progsg__merit_score(merit, &weights);
    candidate->trade = merit.size + PROGSG__TIE_WEIGHT * merit.cycles;
    candidate->pragmas = 0;
    for (int32_t p = 0; p < pool->space->parameter_count; p++)
        candidate->pragmas += candidate->point[p] != pool->space->parameters[p].default_value;
}

/* A total order: by score with a cost for each pragma, then by fewer pragmas, then by key. */
static int progsg__pool_precedes(const progsg__pool *pool, const progsg__candidate *a,
                                 const progsg__candidate *b, double pragma_cost) {
    double lead = a->score - b->score + pragma_cost * (a->pragmas - b->pragmas);
    if (lead != 0) return lead < 0;
    if (a->pragmas != b->pragmas) return a->pragmas < b->pragmas;
    return progsg__space_compare(pool->space, a->point, b->point) < 0;
}

/* How many items come before the candidate. */
static int32_t progsg__pool_place(const progsg__pool *pool, const progsg__candidate *candidate) {
    int32_t low = 0, high = pool->count;
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (progsg__pool_precedes(pool, &pool->items[middle], candidate, 0))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int progsg__pool_wants(const progsg__pool *pool, const progsg__candidate *candidate) {
    if (!pool->aim->pareto)
        return pool->count < pool->capacity ||
               !progsg__pool_precedes(pool, &pool->items[pool->count - 1], candidate, 0);
    int32_t place = progsg__pool_place(pool, candidate);
    return place == 0 || candidate->trade < pool->items[place - 1].trade;
}

/* Moves one item, with its storage, to another place; those between shift to make room. */
PROGSG__FN void progsg__pool_move(progsg__pool *pool, int32_t from, int32_t to) {
    progsg__candidate *items = pool->items, moved = items[from];
    if (from < to) memmove(items + from, items + from + 1, (size_t)(to - from) * sizeof moved);
    if (from > to) memmove(items + to + 1, items + to, (size_t)(from - to) * sizeof moved);
    items[to] = moved;
}

static void progsg__pool_remove(progsg__pool *pool, int32_t index) {
    progsg__pool_move(pool, index, --pool->count);
}

/* The last of a ranking. Of a front, the inner point that alone dominates the least. */
static int32_t progsg__pool_weakest(const progsg__pool *pool) {
    const progsg__candidate *items = pool->items;
    int32_t weakest = pool->count - 1;
    double least = 1e300;
    for (int32_t i = 1; pool->aim->pareto && i < pool->count - 1; i++) {
        double alone =
            (items[i + 1].score - items[i].score) * (items[i - 1].trade - items[i].trade);
        if (alone < least) least = alone, weakest = i;
    }
    return weakest;
}

static void progsg__pool_trim(progsg__pool *pool, int32_t count) {
    while (pool->count > count) progsg__pool_remove(pool, progsg__pool_weakest(pool));
}

/* Copies the candidate in, unless its circuit is there in a better spelling or it is too poor. */
PROGSG__FN void progsg__pool_offer(progsg__pool *pool, const progsg__candidate *candidate) {
    if (!progsg__pool_wants(pool, candidate)) return;
    for (int32_t i = 0; i < pool->count; i++) {
        if (pool->items[i].circuit != candidate->circuit) continue;
        if (!progsg__pool_precedes(pool, candidate, &pool->items[i], PROGSG__PRAGMA_COST)) return;
        progsg__pool_remove(pool, i);
        break;
    }
    int32_t place = progsg__pool_place(pool, candidate);
    progsg__candidate *spare = &pool->items[pool->count];
    int32_t *storage = spare->point;
    *spare = *candidate;
    spare->point = storage;
    memcpy(storage, candidate->point, (size_t)pool->space->parameter_count * sizeof *storage);
    progsg__pool_move(pool, pool->count++, place);
    while (pool->aim->pareto && place + 1 < pool->count &&
           pool->items[place + 1].trade >= candidate->trade)
        progsg__pool_remove(pool, place + 1);
    progsg__pool_trim(pool, pool->capacity);
}

PROGSG__FN void progsg__pool_sort_by_cycles(progsg__pool *pool) {
    const progsg__candidate *items = pool->items;
    for (int32_t i = 1; i < pool->count; i++) {
        int32_t to = i;
        while (to > 0 && items[to - 1].estimate.cycles > items[i].estimate.cycles) to--;
        progsg__pool_move(pool, i, to);
    }
}

/* Leaves the shortlist that progsg_shortlist describes. Nothing may be offered afterwards. */
PROGSG__FN void progsg__pool_select(progsg__pool *pool, int keep) {
    const progsg__candidate *items = pool->items;
    int by_cycles = !pool->aim->pareto && pool->aim->goal <= 0;
    for (int32_t i = pool->count - 1; by_cycles && i > 0; i--)
        if (items[i].estimate.cycles < items[0].estimate.cycles) progsg__pool_remove(pool, i);
    progsg__pool_trim(pool, keep);
    if (by_cycles) progsg__pool_sort_by_cycles(pool);
}

#endif
