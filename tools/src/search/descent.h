/* Greedy descent: from the climber's point to one that no move improves, worst loop first.
 *
 * A *site* is a row of the plan (a loop, function or array) with the unlocked parameters that
 * govern it. A site sleeps once no move of its own helps, until a related site moves. A move
 * changes one parameter, or two; in Vitis, a loop's move is also tried with matching partitions. */
#ifndef PROGSG__DESCENT_H
#define PROGSG__DESCENT_H

#include "climber.h"
#include "matcher.h"

/* The model scores a vector of points in the time of one, so moves are gathered into steps of at
 * least this many new points. */
enum { PROGSG__DESCENT_STEP = 8 };

typedef struct progsg__site {
    int32_t row;
    int32_t *parameters;
    int32_t parameter_count;
    int awake;
    double urgency; /* the most cycles that one row in it takes */
} progsg__site;

typedef struct progsg__descent {
    progsg__climber climber;
    progsg__matcher matcher;
    const progsg__facts *facts;
    progsg__site *sites; /* the most urgent first */
    int32_t site_count;
    int32_t held; /* a parameter that moves leave as it is, or -1 */
    int32_t *trial, *matched;
    double *costs;
} progsg__descent;

static int32_t progsg__site_row(const progsg__facts *facts, const progsg__parameter *parameter) {
    if (parameter->array >= 0) return facts->region_count + parameter->array;
    return parameter->region_count ? parameter->regions[0] : 0;
}

PROGSG__FN void progsg__descent_init(progsg__job *job, progsg__descent *descent,
                                     progsg__search *search) {
    const progsg__facts *facts = descent->facts = search->space->facts;
    int32_t rows = progsg__row_count(facts);
    progsg__site *sites = descent->sites = PROGSG__TEMP(job, progsg__site, rows);
    progsg__climber_init(job, &descent->climber, search);
    descent->matcher = progsg__matcher_create(job, search);
    descent->held = -1;
    descent->trial = PROGSG__TEMP(job, int32_t, search->size);
    descent->matched = PROGSG__TEMP(job, int32_t, search->size);
    descent->costs = PROGSG__TEMP(job, double, rows *PROGSG__COSTS);
    for (int32_t p = 0; p < search->size; p++) {
        const progsg__parameter *parameter = &search->space->parameters[p];
        if (progsg__search_is_locked(search, p) || parameter->option_count < 2) continue;
        progsg__site *site = &sites[progsg__site_row(facts, parameter)];
        *PROGSG__APPEND(job, &job->scratch, int32_t, site->parameters, site->parameter_count) = p;
    }
    for (int32_t row = 0; row < rows; row++) {
        sites[row].row = row;
        if (sites[row].parameter_count) sites[descent->site_count++] = sites[row];
    }
}

/* Wakes the sites related to a row; row 0 is related to all. */
PROGSG__FN void progsg__descent_wake(progsg__descent *descent, int32_t row) {
    for (int32_t s = 0; s < descent->site_count; s++)
        descent->sites[s].awake |= progsg__rows_related(descent->facts, row, descent->sites[s].row);
}

/* Loops before arrays; the worst row before the loops around it. */
static int progsg__site_order(const void *left, const void *right) {
    const progsg__site *a = (const progsg__site *)left, *b = (const progsg__site *)right;
    if (a->urgency != b->urgency) return a->urgency > b->urgency ? -1 : 1;
    return b->row - a->row;
}

PROGSG__FN void progsg__descent_sort(progsg__descent *descent) {
    const progsg__facts *facts = descent->facts;
    double *cycles = descent->costs + PROGSG__CYCLES;
    progsg_estimate total;
    progsg__estimator_explain(descent->climber.search->estimator, descent->climber.here.point,
                              &total, descent->costs);
    for (int32_t r = facts->region_count - 1; r > 0; r--) {
        double *outer = &cycles[facts->regions[r].parent * PROGSG__COSTS];
        *outer = PROGSG__MAX(*outer, cycles[r * PROGSG__COSTS]);
    }
    for (int32_t s = 0; s < descent->site_count; s++) {
        progsg__site *site = &descent->sites[s];
        site->urgency = site->row < facts->region_count ? cycles[site->row * PROGSG__COSTS] : -1;
    }
    qsort(descent->sites, (size_t)descent->site_count, sizeof *descent->sites, progsg__site_order);
}

static int progsg__descent_keeps_held(const progsg__descent *descent, const int32_t *point) {
    return descent->held < 0 || point[descent->held] == descent->climber.here.point[descent->held];
}

/* Shows descent->trial, which must be repaired, with the partitions that suit the loop that
 * parameter governs, or with -1 all loops. */
PROGSG__FN void progsg__descent_show_matched(progsg__descent *descent, int32_t parameter) {
    progsg__search *search = descent->climber.search;
    for (int ports = 2; ports > 0; ports--) {
        progsg__search_copy(search, descent->matched, descent->trial);
        if (progsg__matcher_apply(&descent->matcher, descent->matched, parameter, ports) &&
            progsg__search_repair(search, descent->matched) &&
            progsg__descent_keeps_held(descent, descent->matched))
            progsg__climber_show(&descent->climber, descent->matched);
    }
}

/* Shows the move that gives p and q these values. For a single move they are the same. */
static void progsg__descent_try(progsg__descent *descent, int32_t p, int32_t p_value, int32_t q,
                                int32_t q_value) {
    progsg__search *search = descent->climber.search;
    const int32_t *here = descent->climber.here.point;
    int32_t *trial = descent->trial;
    if (here[p] == p_value || here[q] == q_value || search->stopped) return;
    progsg__search_copy(search, trial, here);
    trial[p] = p_value;
    trial[q] = q_value;
    if (!progsg__search_repair(search, trial) || trial[p] != p_value || trial[q] != q_value ||
        !progsg__descent_keeps_held(descent, trial))
        return;
    progsg__climber_show(&descent->climber, trial);
    if (search->space->parameters[p].kind != PROGSG__PARAMETER_PARTITION)
        progsg__descent_show_matched(descent, p);
}

static void progsg__descent_try_site(progsg__descent *descent, const progsg__site *site) {
    for (int32_t i = 0; i < site->parameter_count; i++) {
        int32_t p = site->parameters[i];
        const progsg__parameter *parameter = &descent->climber.search->space->parameters[p];
        for (int32_t o = 0; o < parameter->option_count; o++)
            progsg__descent_try(descent, p, parameter->options[o], p, parameter->options[o]);
    }
}

/* Steps, after the awake sites from first up to end were tried. They sleep unless it moves. */
static int progsg__descent_step(progsg__descent *descent, int32_t first, int32_t end) {
    progsg__climber *climber = &descent->climber;
    const int32_t *before = descent->trial;
    progsg__search_copy(climber->search, descent->trial, climber->here.point);
    int moved = progsg__climber_step(climber);
    for (int32_t s = first; s < end; s++) {
        progsg__site *site = &descent->sites[s];
        int changed = 0;
        for (int32_t i = 0; i < site->parameter_count; i++)
            changed |= before[site->parameters[i]] != climber->here.point[site->parameters[i]];
        if (changed) progsg__descent_wake(descent, site->row);
        site->awake &= moved;
    }
    return moved;
}

/* Single moves, until every site sleeps. */
PROGSG__FN void progsg__descend(progsg__descent *descent) {
    for (int moved = 1; moved && !descent->climber.search->stopped;) {
        moved = 0;
        for (int32_t first = 0, end = 1; end <= descent->site_count; end++) {
            if (descent->sites[end - 1].awake)
                progsg__descent_try_site(descent, &descent->sites[end - 1]);
            if (descent->climber.waiting_count < PROGSG__DESCENT_STEP && end < descent->site_count)
                continue;
            moved |= progsg__descent_step(descent, first, end);
            first = end;
        }
    }
}

/* Shows every move of p and q together, each by at most reach places among its options. */
static void progsg__descent_try_pair(progsg__descent *descent, int32_t p, int32_t q,
                                     int32_t reach) {
    const progsg__parameter *all = descent->climber.search->space->parameters;
    const int32_t *here = descent->climber.here.point;
    int32_t p_at = progsg__option_index(&all[p], here[p]);
    int32_t q_at = progsg__option_index(&all[q], here[q]);
    int32_t p_end = PROGSG__MIN(p_at + reach + 1, all[p].option_count);
    int32_t q_end = PROGSG__MIN(q_at + reach + 1, all[q].option_count);
    for (int32_t i = PROGSG__MAX(p_at - reach, 0); i < p_end; i++)
        for (int32_t j = PROGSG__MAX(q_at - reach, 0); j < q_end; j++)
            progsg__descent_try(descent, p, all[p].options[i], q, all[q].options[j]);
}

/* Unrelated loops only trade area, or pace one another, so they move by one place. */
static void progsg__descent_try_sites(progsg__descent *descent, const progsg__site *a,
                                      const progsg__site *b) {
    int related = progsg__rows_related(descent->facts, a->row, b->row);
    if (!related && PROGSG__MAX(a->row, b->row) >= descent->facts->region_count) return;
    for (int32_t i = 0; i < a->parameter_count; i++)
        for (int32_t j = a == b ? i + 1 : 0; j < b->parameter_count; j++)
            progsg__descent_try_pair(descent, a->parameters[i], b->parameters[j], 1 + related);
}

/* Paired moves, the most urgent sites' first, until one helps or `shown` reaches end. */
PROGSG__FN int progsg__descent_pairs(progsg__descent *descent, int64_t end) {
    progsg__climber *climber = &descent->climber;
    for (int32_t b = 0; b < descent->site_count; b++)
        for (int32_t a = b; a >= 0 && climber->shown < end && !climber->search->stopped; a--) {
            progsg__descent_try_sites(descent, &descent->sites[a], &descent->sites[b]);
            if (climber->waiting_count >= 4 * PROGSG__DESCENT_STEP && progsg__climber_step(climber))
                return 1;
        }
    return progsg__climber_step(climber);
}

#endif
