/* The schedule of each scope: its depth, its initiation interval (II) and its own cycles.
 * Operations start as soon as their operands are ready; a loop that stays rolled is a barrier. */
#ifndef PROGSG__SCHEDULE_H
#define PROGSG__SCHEDULE_H

#include "recurrences.h"

typedef struct progsg__clock {
    int32_t scope;
    double barrier[2], latest[2]; /* with and without the chains of unrolled loops */
} progsg__clock;

/* The operations from begin up to end, which are of one region. */
static void progsg__schedule_ops(progsg__planner *planner, progsg__clock *shared, int32_t begin,
                                 int32_t end) {
    const progsg__step *steps = planner->steps.items;
    progsg__clock clock = *shared;
    double *ready = planner->ready;
    for (int32_t index = planner->steps.before[begin]; index < planner->steps.before[end];
         index++) {
        const progsg__step *step = &steps[index];
        double chained = clock.barrier[0], alone = clock.barrier[1];
        for (int32_t k = 0; k < step->count; k++) {
            int32_t from = step->from[k];
            if (planner->parts[steps[from].region].scope != clock.scope) continue;
            chained = progsg__max(chained, ready[2 * from]);
            alone = progsg__max(alone, ready[2 * from + 1]);
        }
        double cycles = step->cycles + (step->group < 0 ? 0 : planner->waits[step->group]);
        clock.latest[0] = progsg__max(clock.latest[0], ready[2 * index] = chained + cycles);
        clock.latest[1] = progsg__max(clock.latest[1], ready[2 * index + 1] = alone + cycles);
    }
    *shared = clock;
}

/* Recurses only into dissolved regions, which the analysis limits in depth. */
static void progsg__schedule_region(progsg__planner *planner, progsg__clock *clock, int32_t r) {
    const progsg__region *regions = planner->rules->facts->regions;
    int32_t op = regions[r].first_op;
    for (int32_t c = r + 1; c < regions[r].end; c = regions[c].end) {
        progsg__schedule_ops(planner, clock, op, regions[c].first_op);
        if (planner->parts[c].style == PROGSG__STYLE_UNROLLED)
            progsg__schedule_region(planner, clock, c);
        else
            for (int v = 0; v < 2; v++)
                clock->barrier[v] = clock->latest[v] = ceil(clock->latest[v]);
        op = PROGSG__MAX(op, regions[c].end_op);
    }
    progsg__schedule_ops(planner, clock, op, regions[r].end_op);
    double chain = planner->parts[r].path;
    if (r == clock->scope || chain <= 0) return;
    double latest = clock->latest[0];
    const int32_t *before = planner->steps.before;
    for (int32_t step = before[regions[r].first_op]; step < before[regions[r].end_op]; step++)
        latest = progsg__max(latest, planner->ready[2 * step] += chain);
    clock->latest[0] = latest;
}

/* The II of a pipeline that has no hint that its updates of an array are independent. It waits for
 * each of them, and for the whole of a sum that is unrolled on the way. */
static double progsg__schedule_unhinted(const progsg__planner *planner, int32_t r,
                                        double interval) {
    const progsg__rules *rules = planner->rules;
    const progsg__part *part = &planner->parts[r];
    if (part->update_cycles <= 0) return interval;
    for (int32_t c = r + 1; c < rules->facts->regions[r].end; c = rules->facts->regions[c].end)
        if (planner->design->regions[c].reduction == PROGSG__ON || rules->makeups[c].scalar_flow)
            interval = progsg__max(interval, ceil(planner->parts[c].chain));
    return floor(0.5 + progsg__blend(progsg__max(1, interval), part->update_cycles,
                                     rules->traits.unhinted_share));
}

static void progsg__schedule_interval(progsg__planner *planner, int32_t r) {
    const progsg__rules *rules = planner->rules;
    progsg__part *part = &planner->parts[r];
    progsg__row *row = &planner->plan.rows[r];
    double recurrence = ceil(part->recurrence - 0.05), ports = ceil(part->port_cycles - 0.05);
    double asked = progsg__max(planner->design->regions[r].interval, part->callee_interval);
    if (rules->makeups[r].guards_store &&
        planner->parts[rules->facts->regions[r].parent].style == PROGSG__STYLE_FLATTENED)
        ports = floor(0.5 + progsg__blend(progsg__max(1, ports), part->unroll,
                                          rules->traits.flat_guard_share));
    if (part->is_unhinted) recurrence = progsg__schedule_unhinted(planner, r, recurrence);
    part->interval = progsg__max(progsg__max(1, asked), progsg__max(recurrence, ports));
    if (part->interval <= 1) return;
    if (part->interval == asked) {
        row->limit = PROGSG__LIMIT_REQUEST;
    } else if (part->interval == ports) {
        row->limit = PROGSG__LIMIT_PORTS;
        row->culprit = part->port_culprit;
    } else if (row->culprit >= 0) {
        row->limit = PROGSG__LIMIT_RECURRENCE;
    }
}

/* The cycles of a pipeline's remainder: a pipeline whose body is not unrolled, or plain code. */
static double progsg__schedule_rest(const progsg__planner *planner, int32_t r, double path) {
    const progsg__traits *traits = &planner->rules->traits;
    const progsg__makeup *makeup = &planner->rules->makeups[r];
    const progsg__part *part = &planner->parts[r];
    double more = part->rest - 1, link = part->single_recurrence;
    if (!part->unrolls_rest)
        return path + traits->entry_cycles +
               more * progsg__blend(progsg__max(1, link), path, traits->rest_share);
    int is_tree = !part->is_chained && !makeup->is_guarded && part->reorders;
    double share = makeup->guards_store ? traits->guarded_store_share
                                        : makeup->stores_rows * traits->row_store_share;
    if (makeup->stores_rows && part->divides) share = progsg__max(share, traits->divider_share);
    return path +
           progsg__blend(1 + link * (is_tree ? ceil(log2(part->rest)) : more), more * path, share);
}

static void progsg__schedule_scope(progsg__planner *planner, int32_t r) {
    const progsg__rules *rules = planner->rules;
    progsg__part *part = &planner->parts[r];
    progsg__clock clock = {r, {0, 0}, {0, 0}};
    progsg__schedule_region(planner, &clock, r);
    int is_straight = progsg__is_straight(planner, r);
    double path = clock.latest[0], ports = progsg__max(0, part->port_cycles - 1);
    double steps = part->tiles * part->iterations;
    if (is_straight)
        part->depth = ceil(progsg__max(path + part->path, clock.latest[1] + ports));
    else
        part->depth = ceil(path + ports / part->unroll);
    part->path = path;
    if (part->style != PROGSG__STYLE_PIPELINED) {
        double control = rules->facts->regions[r].kind == PROGSG__REGION_LOOP;
        double serial = is_straight ? 1 : part->turns;
        part->depth += control * rules->traits.step_cycles;
        part->own = part->runs * (steps * serial * part->depth + part->rest * (path + 1) + control);
        return;
    }
    progsg__schedule_interval(planner, r);
    double starts = part->runs * part->tiles;
    for (int32_t up = rules->facts->regions[r].parent;
         up > 0 && planner->parts[up].style == PROGSG__STYLE_FLATTENED;
         up = rules->facts->regions[up].parent)
        starts = planner->parts[up].runs * planner->parts[up].tiles;
    double fill = progsg__max(0, part->depth - part->interval) + rules->traits.entry_cycles;
    part->own = part->runs * steps * part->interval + starts * (fill + part->hoisted_cycles);
    if (part->rest > 0) part->own += part->runs * progsg__schedule_rest(planner, r, path);
}

PROGSG__FN void progsg__schedule(progsg__planner *planner) {
    for (int32_t r = planner->rules->facts->region_count - 1; r >= 0; r--) {
        progsg__part *part = &planner->parts[r];
        planner->plan.rows[r].culprit = -1;
        progsg__recurrences(planner, r);
        if (part->scope == r) progsg__schedule_scope(planner, r);
        if (part->style == PROGSG__STYLE_FLATTENED) part->own = 0;
    }
}

#endif
