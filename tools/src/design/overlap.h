/* From each part's own cycles to the kernel's. Parts in sequence add up. Stages of a coarse
 * pipeline, arms of a branch and transfers side by side hide behind the slowest of them. Each row
 * gets the cycles of its own that show in the total, so the rows add up to it. */
#ifndef PROGSG__OVERLAP_H
#define PROGSG__OVERLAP_H

#include "circuit.h"

static void progsg__race_enter(progsg__race *race, double cycles) {
    race->slowest = progsg__max(race->slowest, cycles);
    race->weighted += cycles * cycles * cycles * cycles;
}

/* The share of its cycles that shows, when the race is run `rounds` times in a pipeline. */
static double progsg__race_share(const progsg__race *race, double cycles, double rounds) {
    if (race->weighted <= 0) return 1;
    return 1 / rounds +
           (1 - 1 / rounds) * race->slowest * cycles * cycles * cycles / race->weighted;
}

/* The same under Merlin, whose every step waits for the slowest stage, even an empty one. */
static double progsg__race_steps(const progsg__race *race, double cycles, double rounds,
                                 int32_t stages) {
    return progsg__race_share(race, cycles, 1e30) * (rounds + stages - 1) / rounds;
}

/* Transfers of one direction that stand together use their own ports at once. */
static void progsg__overlap_transfers(progsg__planner *planner) {
    progsg__race *races = planner->races;
    for (int32_t i = 0; i < planner->transfer_count; i++) {
        const progsg__transfer *transfer = &planner->transfers[i];
        progsg__race_enter(&races[2 * transfer->beside + transfer->is_write], transfer->cycles);
    }
    for (int32_t i = 0; i < planner->transfer_count; i++) {
        progsg__transfer *transfer = &planner->transfers[i];
        progsg__part *home = &planner->parts[transfer->home];
        double share =
            home->is_cut && !home->overlaps_tiles ? planner->rules->traits.queue_share : 0;
        transfer->cycles *=
            share +
            (1 - share) * progsg__race_share(&races[2 * transfer->beside + transfer->is_write],
                                             transfer->cycles, 1e3);
        *(transfer->is_write ? &home->writes : &home->reads) += transfer->cycles;
    }
}

/* The race that a child takes part in, or NULL. Arms are alternatives. Functions run side by side
 * when nothing links them. */
static progsg__race *progsg__overlap_race(progsg__planner *planner, int32_t c) {
    const progsg__rules *rules = planner->rules;
    const progsg__region *region = &rules->facts->regions[c];
    if (!progsg__is_function(planner, c)) return NULL;
    int is_wrapped = planner->parts[region->parent].turns > 1 && rules->makeups[c].first_is_free;
    /* A bus carries a read and a write at once, but not two of either. */
    if (region->kind != PROGSG__REGION_ARM && planner->parts[c].uses_shared_bus && !is_wrapped &&
        c != region->parent + 1)
        return NULL;
    /* In an unrolled loop, each copy's last part can run beside the next copy's first. */
    int32_t wave = rules->makeups[c].wave;
    if (region->kind == PROGSG__REGION_ARM) return &planner->races[2 * wave + 1];
    if (is_wrapped) wave = region->parent + 1;
    return &planner->races[2 * wave];
}

/* The share of one stage that shows: of a coarse pipeline under Merlin, or of a dataflow region. */
static double progsg__overlap_stage(const progsg__planner *planner, int32_t r,
                                    const progsg__race *stages, double cycles) {
    const progsg__makeup *makeup = &planner->rules->makeups[r];
    const progsg__part *part = &planner->parts[r];
    double rounds = progsg__max(1, part->iterations);
    if (planner->rules->target.flow == PROGSG__FLOW_MERLIN && stages->weighted > 0)
        return progsg__race_steps(
            stages, cycles, rounds,
            PROGSG__MAX(2, makeup->waves + (part->reads > 0) + (part->writes > 0)));
    /* Within one run, stages overlap only through streams. */
    return progsg__race_share(stages, cycles, makeup->holds_stream ? 1e3 : rounds);
}

/* Sets a region's total, and the exposure of what it holds relative to itself. */
static void progsg__overlap_region(progsg__planner *planner, int32_t r) {
    const progsg__region *regions = planner->rules->facts->regions;
    progsg__part *parts = planner->parts, *part = &parts[r];
    int is_staged = part->style == PROGSG__STYLE_STAGED;

    int wraps = 0;
    progsg__race stages = {0, 0}, tiles = {0, 0};
    for (int32_t c = r + 1; c < regions[r].end; c = regions[c].end) {
        progsg__race *race = progsg__overlap_race(planner, c);
        if (race) progsg__race_enter(race, parts[c].total);
        wraps |= race && planner->rules->makeups[c].first_is_free;
    }
    for (int32_t c = r + 1; c < regions[r].end; c = regions[c].end) {
        const progsg__race *race = progsg__overlap_race(planner, c);
        int is_wrapped = wraps && part->turns > 1 && race == &planner->races[2 * (r + 1)];
        parts[c].exposure =
            race ? progsg__race_share(race, parts[c].total, is_wrapped ? part->turns : 1e3) : 1;
        progsg__race_enter(&stages, parts[c].total * parts[c].exposure);
    }
    part->read_exposure = part->write_exposure = 1;
    if (is_staged && !part->overlaps_tiles) {
        progsg__race_enter(&stages, part->reads);
        progsg__race_enter(&stages, part->writes);
        part->read_exposure = progsg__overlap_stage(planner, r, &stages, part->reads);
        part->write_exposure = progsg__overlap_stage(planner, r, &stages, part->writes);
    }
    double work = part->own;
    for (int32_t c = r + 1; c < regions[r].end; c = regions[c].end) {
        if (is_staged)
            parts[c].exposure *=
                progsg__overlap_stage(planner, r, &stages, parts[c].total * parts[c].exposure);
        work += parts[c].total * parts[c].exposure;
    }
    if (part->overlaps_tiles) {
        progsg__race_enter(&tiles, work);
        progsg__race_enter(&tiles, part->reads);
        progsg__race_enter(&tiles, part->writes);
        int32_t steps = 1 + (part->reads > 0) + (part->writes > 0);
        double count = part->tiles + part->rest / (part->iterations * part->unroll);
        double share = progsg__race_steps(&tiles, work, count, steps);
        part->read_exposure = progsg__race_steps(&tiles, part->reads, count, steps);
        part->write_exposure = progsg__race_steps(&tiles, part->writes, count, steps);
        for (int32_t c = r + 1; c < regions[r].end; c = regions[c].end) parts[c].exposure *= share;
        part->own *= share;
        work *= share;
    }
    part->total = work + part->reads * part->read_exposure + part->writes * part->write_exposure;
}

PROGSG__FN void progsg__overlap(progsg__planner *planner) {
    const progsg__facts *facts = planner->rules->facts;
    progsg__part *parts = planner->parts;
    progsg__row *rows = planner->plan.rows;
    size_t race_bytes = 2 * (size_t)facts->region_count * sizeof *planner->races;
    memset(planner->races, 0, race_bytes);
    progsg__overlap_transfers(planner);
    memset(planner->races, 0, race_bytes);
    for (int32_t r = facts->region_count - 1; r >= 0; r--) progsg__overlap_region(planner, r);
    parts[0].exposure = 1;
    for (int32_t r = 0; r < facts->region_count; r++) {
        if (r) parts[r].exposure *= parts[facts->regions[r].parent].exposure;
        rows[r].cost[PROGSG__CYCLES] = parts[r].own * parts[r].exposure + (r == 0);
    }
    for (int32_t i = 0; i < planner->transfer_count; i++) {
        const progsg__transfer *transfer = &planner->transfers[i];
        const progsg__part *home = &parts[transfer->home];
        rows[facts->region_count + transfer->array].cost[PROGSG__CYCLES] +=
            transfer->cycles * home->exposure *
            (transfer->is_write ? home->write_exposure : home->read_exposure);
    }
}

#endif
