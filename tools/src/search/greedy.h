/* Greedy search with restarts: it descends, kicks the design at one loop, and descends again.
 *
 * A *run* starts afresh, at first with a price on area so that no loop takes all of it, and kicks
 * until that stops helping. Its best point then gets paired moves. Runs follow one another until
 * the search stops. Every choice comes from the seed. */
#ifndef PROGSG__GREEDY_H
#define PROGSG__GREEDY_H

#include "descent.h"

/* The search has converged when it is shown this many points for each that it scores. */
enum { PROGSG__GREEDY_REPEATS = 16 };

typedef struct progsg__greedy {
    progsg__descent descent;
    progsg__search *search;
    const int32_t *start;
    progsg__position base; /* the best of this run */
    uint64_t draws;
} progsg__greedy;

static int32_t progsg__greedy_draw(progsg__greedy *greedy, int32_t bound) {
    uint64_t seed = (uint64_t)greedy->search->options->seed << 32;
    return (int32_t)(progsg__hash_mix(seed, greedy->draws++) % (uint64_t)bound);
}

static int32_t progsg__greedy_draw_option(progsg__greedy *greedy, int32_t p) {
    const progsg__parameter *parameter = &greedy->search->space->parameters[p];
    return parameter->options[progsg__greedy_draw(greedy, parameter->option_count)];
}

/* Urgent sites are drawn more often. */
static const progsg__site *progsg__greedy_draw_site(progsg__greedy *greedy) {
    int32_t first = progsg__greedy_draw(greedy, greedy->descent.site_count);
    int32_t second = progsg__greedy_draw(greedy, greedy->descent.site_count);
    return &greedy->descent.sites[PROGSG__MIN(first, second)];
}

/* price is the weight of area against cycles; 0 gives the weights that rank. */
static void progsg__greedy_weigh(progsg__greedy *greedy, double price) {
    progsg__weights *weights = &greedy->descent.climber.weights;
    *weights = progsg__aim_weights(&greedy->search->aim);
    weights->excess = 1 + weights->size;
    if (price > 0) weights->cycles = 1, weights->size = price;
}

/* Jumps to descent.trial, or to a version with matching partitions. */
static int progsg__greedy_land(progsg__greedy *greedy, int32_t parameter) {
    progsg__descent *descent = &greedy->descent;
    if (!progsg__search_repair(greedy->search, descent->trial)) return 0;
    progsg__climber_show(&descent->climber, descent->trial);
    if (parameter < 0 || greedy->search->space->parameters[parameter].array < 0)
        progsg__descent_show_matched(descent, parameter);
    return progsg__climber_jump(&descent->climber);
}

/* Descends; while the design does not fit, again with more weight on that. It gives up when even
 * so it is no better than rival, which may be NULL. */
static void progsg__greedy_settle(progsg__greedy *greedy, const progsg__merit *rival) {
    progsg__climber *climber = &greedy->descent.climber;
    double weight = climber->weights.excess;
    progsg__descend(&greedy->descent);
    for (int round = 0; round < 2 && climber->here.merit.excess > 0; round++) {
        if (rival && progsg__climber_gain(climber, *rival, climber->here.merit) <= 0) break;
        climber->weights.excess *= 16;
        progsg__descent_wake(&greedy->descent, 0);
        progsg__descend(&greedy->descent);
    }
    climber->weights.excess = weight;
}

/* In descent.trial, sets some parameters of the sites related to row: `resets` in eight to their
 * defaults, and `draws` in eight at random. */
static void progsg__greedy_scramble(progsg__greedy *greedy, int32_t row, int resets, int draws) {
    progsg__descent *descent = &greedy->descent;
    for (int32_t s = 0; s < descent->site_count; s++) {
        const progsg__site *site = &descent->sites[s];
        if (!progsg__rows_related(descent->facts, row, site->row)) continue;
        for (int32_t i = 0; i < site->parameter_count; i++) {
            int32_t p = site->parameters[i], fate = progsg__greedy_draw(greedy, 8);
            if (fate < resets)
                descent->trial[p] = greedy->start[p];
            else if (fate < resets + draws)
                descent->trial[p] = progsg__greedy_draw_option(greedy, p);
        }
    }
}

/* Forces one parameter to another value, lets the rest adapt to it, then frees it. */
static void progsg__greedy_kick(progsg__greedy *greedy) {
    static const int resets[] = {0, 0, 8, 4}, draws[] = {0, 2, 0, 4};
    progsg__descent *descent = &greedy->descent;
    progsg__merit before = descent->climber.here.merit;
    const progsg__site *site = progsg__greedy_draw_site(greedy);
    int32_t row = site->row, strength = progsg__greedy_draw(greedy, PROGSG__COUNT(resets));
    int32_t p = site->parameters[progsg__greedy_draw(greedy, site->parameter_count)];
    progsg__search_copy(greedy->search, descent->trial, descent->climber.here.point);
    progsg__greedy_scramble(greedy, row, resets[strength], draws[strength]);
    descent->trial[p] = progsg__greedy_draw_option(greedy, p);
    if (!progsg__greedy_land(greedy, p)) return;
    if (descent->climber.here.merit.excess > 0) row = 0; /* any loop may have to give up area */
    descent->held = p;
    progsg__descent_wake(descent, row);
    progsg__descend(descent);
    descent->held = -1;
    progsg__descent_wake(descent, row);
    progsg__greedy_settle(greedy, &before);
}

/* Makes the climber's point the base if it is better, and otherwise goes back to the base.
 * Returns whether the gain is worth further kicks. */
static int progsg__greedy_accept(progsg__greedy *greedy) {
    progsg__climber *climber = &greedy->descent.climber;
    progsg__position *here = &climber->here, *base = &greedy->base;
    double gain = progsg__climber_gain(climber, base->merit, here->merit);
    if (here->merit.excess != base->merit.excess) gain = base->merit.excess - here->merit.excess;
    if (gain >= 0)
        progsg__position_copy(greedy->search, base, here);
    else
        progsg__position_copy(greedy->search, here, base);
    return gain > 1e-3;
}

static void progsg__greedy_polish(progsg__greedy *greedy) {
    progsg__descent *descent = &greedy->descent;
    int64_t end = descent->climber.shown + greedy->search->limit / 8;
    double weight = descent->climber.weights.excess;
    descent->climber.weights.excess = 1e3;
    progsg__descent_sort(descent);
    do {
        progsg__descent_wake(descent, 0);
        progsg__descend(descent);
    } while (progsg__descent_pairs(descent, end));
    descent->climber.weights.excess = weight;
}

static int progsg__greedy_goes_on(progsg__greedy *greedy) {
    progsg__search *search = greedy->search;
    int64_t shown = ++greedy->descent.climber.shown; /* a kick that lands nowhere counts too */
    if (shown > PROGSG__GREEDY_REPEATS * (search->evaluated + 100))
        progsg__search_halt(search, PROGSG_STOP_CONVERGED);
    progsg__search_poll(search);
    return !search->stopped;
}

/* Descends from descent.trial with a price on area, which may be 0. */
static int progsg__greedy_begin(progsg__greedy *greedy, double price) {
    progsg__descent *descent = &greedy->descent;
    progsg__greedy_weigh(greedy, price);
    if (!progsg__greedy_land(greedy, -1)) return 0;
    progsg__descent_sort(descent);
    progsg__descent_wake(descent, 0);
    progsg__greedy_settle(greedy, NULL);
    return 1;
}

/* Kicks the climber's point for as long as that helps, then polishes it. */
static void progsg__greedy_refine(progsg__greedy *greedy) {
    progsg__descent *descent = &greedy->descent;
    progsg__position_copy(greedy->search, &greedy->base, &descent->climber.here);
    progsg__descent_sort(descent);
    for (int32_t idle = 0; idle < 2 * descent->site_count && progsg__greedy_goes_on(greedy);) {
        progsg__greedy_kick(greedy);
        idle = progsg__greedy_accept(greedy) ? 0 : idle + 1;
    }
    progsg__greedy_polish(greedy);
}

/* The first run starts from the defaults. Later ones take turns: a random point, the best yet. */
static void progsg__greedy_run(progsg__greedy *greedy, int64_t run) {
    progsg__descent *descent = &greedy->descent;
    const progsg__pool *pool = &greedy->search->pool;
    int resumes = run % 2 == 0 && pool->count;
    double price = run ? 0.125 * progsg__greedy_draw(greedy, 5) : 0.25;
    progsg__search_copy(greedy->search, descent->trial,
                        resumes ? pool->items[0].point : greedy->start);
    if (run && !resumes) progsg__greedy_scramble(greedy, 0, 0, 1 + progsg__greedy_draw(greedy, 6));
    if (!progsg__greedy_begin(greedy, resumes ? 0 : price)) return;
    progsg__greedy_weigh(greedy, 0);
    progsg__descent_wake(descent, 0);
    progsg__greedy_settle(greedy, NULL);
    progsg__greedy_refine(greedy);
}

/* Improves the front near one of its points, with a price on area from 1/32 to 8. */
static void progsg__greedy_widen(progsg__greedy *greedy) {
    const progsg__pool *pool = &greedy->search->pool;
    const int32_t *point = pool->items[progsg__greedy_draw(greedy, pool->count)].point;
    progsg__search_copy(greedy->search, greedy->descent.trial, point);
    if (progsg__greedy_begin(greedy, pow(2, progsg__greedy_draw(greedy, 33) / 4.0 - 5)))
        progsg__greedy_kick(greedy);
}

/* start satisfies the conditions and the locks, and some parameter is free. */
PROGSG__FN void progsg__search_greedy(progsg__job *job, progsg__search *search,
                                      const int32_t *start) {
    progsg__greedy *greedy = PROGSG__TEMP(job, progsg__greedy, 1);
    greedy->search = search;
    greedy->start = start;
    greedy->base = progsg__position_create(job, search);
    progsg__descent_init(job, &greedy->descent, search);
    int64_t run = 0, widening = 0; /* a Pareto search gives half of its effort to that */
    do {
        int64_t before = greedy->descent.climber.shown;
        if (search->aim.pareto && search->pool.count && widening < before / 2) {
            progsg__greedy_widen(greedy);
            widening += greedy->descent.climber.shown - before + 1;
        } else {
            progsg__greedy_run(greedy, run++);
        }
    } while (progsg__greedy_goes_on(greedy));
}

#endif
