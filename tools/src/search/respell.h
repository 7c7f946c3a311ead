/* The end of a greedy search: its reserve is spent on simpler spellings of the best designs. */
#ifndef PROGSG__RESPELL_H
#define PROGSG__RESPELL_H

#include "round.h"

enum { PROGSG__MOST_RESPELLED = 256 };

static uint64_t progsg__respell_circuit(const progsg__search *search, progsg__worker *worker,
                                        const int32_t *point) {
    progsg__design_set(&worker->design, search->space, point);
    progsg__planner_run(worker->planner, &worker->design);
    return progsg__search_circuit(search, worker->planner);
}

/* Takes out each pragma that leaves the circuit as it is. Returns whether there was one. */
static int progsg__respell_point(const progsg__search *search, progsg__worker *worker,
                                 int32_t *point, uint64_t circuit) {
    int is_simpler = 0;
    for (int32_t i = search->size - 1; i >= 0; i--) {
        int32_t p = search->space->order[i], value = point[p];
        int32_t plain = search->space->parameters[p].default_value;
        if (value == plain || progsg__search_is_locked(search, p)) continue;
        point[p] = plain;
        if (!progsg__learned_record(search->estimator, point) &&
            progsg__space_satisfied(search->space, point) &&
            progsg__search_is_sound(search, point) &&
            progsg__respell_circuit(search, worker, point) == circuit)
            is_simpler = 1;
        else
            point[p] = value;
    }
    return is_simpler;
}

static void progsg__respell_tray(const progsg__round *round, progsg__tray *tray,
                                 progsg__worker *worker, const void *context) {
    const progsg__search *search = round->search;
    int32_t end = (int32_t)PROGSG__MIN(search->reserve, (int64_t)search->pool.count);
    (void)context;
    for (int32_t i = (int32_t)(tray - round->trays); i < end; i += round->tray_count) {
        const progsg__candidate *item = &search->pool.items[i];
        progsg__search_copy(search, progsg__tray_next(tray), item->point);
        if (progsg__respell_point(search, worker, progsg__tray_next(tray), item->circuit))
            progsg__tray_add(round, tray, worker);
    }
    progsg__tray_finish(round, tray, worker);
}

PROGSG__FN void progsg__search_respell(progsg__job *job, progsg__search *search) {
    int32_t trays = PROGSG__MOST_RESPELLED / PROGSG__MAX_LANES;
    progsg__round *round =
        progsg__round_create(job, search, trays, PROGSG__MAX_LANES, PROGSG__MOST_RESPELLED);
    progsg__round_fill(round, trays, progsg__respell_tray, NULL);
    for (const progsg__tray *tray = round->trays; tray < round->trays + trays; tray++)
        for (int32_t i = 0; i < tray->count; i++) progsg__round_collect(round, tray, i);
}

#endif
