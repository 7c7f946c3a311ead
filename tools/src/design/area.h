/* Area, from the schedule. A scope needs enough cores for its operations at its II, and scopes
 * that never run at once share theirs within a module. Sharing costs multiplexers, which the tools
 * report by their inputs whatever their width. */
#ifndef PROGSG__AREA_H
#define PROGSG__AREA_H

#include "storage.h"

/* Cycles that one instance of a scope needs for its accesses. */
static double progsg__area_ports(const progsg__planner *planner, int32_t s) {
    const progsg__part *scope = &planner->parts[s];
    double cycles = scope->port_cycles * planner->floor->regions[s].width / scope->unroll;
    return PROGSG__MAX(1, cycles);
}

/* Cycles over which one unit of a scope can serve different operations. */
PROGSG__FN double progsg__area_reuse(const progsg__planner *planner, int32_t s) {
    const progsg__part *scope = &planner->parts[s];
    const progsg__row *row = &planner->plan.rows[s];
    /* A window that cannot be split among banks costs time, but shares few cores. */
    if (row->limit == PROGSG__LIMIT_PORTS && planner->memories[row->culprit].has_window)
        return progsg__blend(PROGSG__MAX(1, scope->recurrence), scope->interval,
                             planner->rules->traits.stalled_core_share);
    if (scope->style == PROGSG__STYLE_PIPELINED) return scope->interval;
    double ports = progsg__area_ports(planner, s);
    return PROGSG__MAX(ports, scope->depth / planner->rules->traits.reuse_depth);
}

static void progsg__area_find_scalars(progsg__planner *planner, int32_t g) {
    const progsg__access *access = planner->rules->groups[g].first;
    int32_t s = planner->parts[access->region].scope;
    if (planner->rules->groups[g].update_cycles <= 0 || planner->uses[g].choices > 1 ||
        planner->uses[g].accesses <= 1)
        return;
    planner->floor->stores[access->array].is_scalars |=
        !planner->parts[s].is_cut && !progsg__is_odd_factor(planner->floor->regions[s].width);
}

/* LUTs of the selectors that one access needs where an array has become scalars. */
static double progsg__area_selectors(const progsg__planner *planner, const progsg__access *access,
                                     double accesses, double choices) {
    const progsg__traits *traits = &planner->rules->traits;
    const progsg__array *array = &planner->rules->facts->arrays[access->array];
    const progsg__memory *memory = &planner->memories[access->array];
    const progsg__part *scope = &planner->parts[planner->parts[access->region].scope];
    /* A small array that is gathered from about as often as it has elements is read whole. */
    if (access->flat.irregular && accesses > 1)
        return array->elements <= 256 && 2 * accesses >= array->elements
                   ? traits->gather_muxes * array->elements * array->bits
                   : traits->gather_luts;
    /* A store that may hit any of them gives each a selector over all the outcomes. */
    if (!access->is_store || choices <= 1 || !memory->is_registers || array->dims > 1 ||
        !planner->floor->stores[access->array].is_scalars || scope->is_cut ||
        scope->style != PROGSG__STYLE_PIPELINED)
        return 0;
    return traits->register_muxes * progsg__min(scope->iterations, choices) *
           progsg__min(memory->elements, 512) * array->bits / accesses;
}

static void progsg__area_group(progsg__planner *planner, int32_t g) {
    const progsg__traits *traits = &planner->rules->traits;
    const progsg__access *access = planner->rules->groups[g].first;
    const progsg__memory *memory = &planner->memories[access->array];
    int32_t s = planner->parts[access->region].scope;
    progsg__logic *logic = &planner->floor->regions[s];
    double accesses = planner->uses[g].accesses, choices = planner->uses[g].choices;
    if (accesses <= 0) return;
    if (logic->holds_loops) accesses = ceil(accesses / planner->parts[s].unroll);
    logic->is_guarded |= access->is_guarded;
    logic->reads_table |= planner->rules->facts->arrays[access->array].kind == PROGSG__ARRAY_TABLE;
    if (!memory->is_registers || choices > 1) logic->accesses += accesses;
    logic->access_bits += accesses * planner->rules->facts->arrays[access->array].bits;
    logic->mux_inputs += accesses * PROGSG__MIN(choices - 1, 256) * (access->is_store ? 0.3 : 1);
    double selectors = accesses * progsg__area_selectors(planner, access, accesses, choices);
    double dividers = memory->divides && choices > 1 ? accesses : 0;

    if (accesses > 2 && !memory->is_bus && traits->patient_share < 1) {
        double *busiest = &logic->bank_cycles[access->is_store != 0];
        double banks =
            progsg__memory_banks(memory, planner->rules->facts->arrays[access->array].dims);
        *busiest = progsg__max(*busiest, progsg__max(1, accesses / banks / 2));
    }
    logic->selectors += selectors;
    logic->luts += selectors + dividers * traits->divider_luts;
    logic->ffs += selectors / 10 + dividers * traits->divider_ffs;
}

/* Copies of a batch in one instance of its scope. A reordered sum needs its common factor once. */
static double progsg__area_copies(const progsg__planner *planner, const progsg__batch *batch) {
    const progsg__rules *rules = planner->rules;
    if (batch->is_index && rules->traits.does_copy_indices <= 0) return 1;
    double copies = progsg__floor_copies(planner, batch->region, batch->varies);
    if (batch->is_index || !batch->role.scales || rules->traits.does_factor <= 0) return copies;
    const progsg__op *sum = &rules->facts->ops[batch->role.scales];
    if (!planner->parts[sum->region].reorders || rules->makeups[sum->region].is_guarded)
        return copies;
    uint32_t others = sum->varies & ~progsg__level_bit(&rules->facts->regions[sum->region]);
    return progsg__min(copies, progsg__floor_copies(planner, sum->region, others));
}

static void progsg__area_batch(progsg__planner *planner, const progsg__batch *batch) {
    const progsg__traits *traits = &planner->rules->traits;
    progsg__logic *logic = &planner->floor->regions[planner->parts[batch->region].scope];
    double copies = progsg__area_copies(planner, batch);
    double waves = planner->floor->regions[batch->region].waves;
    logic->operations += copies * batch->count;
    logic->luts += copies * batch->luts * traits->logic_luts;
    logic->ffs +=
        (waves > 1 ? copies / sqrt(waves) : copies) * batch->stage_bits * traits->stage_ffs;
    logic->slices += copies * batch->slices;
    if (batch->core < 0) return;
    /* Half the adders of a tree start together, and one of a chain. */
    const progsg__part *sum = &planner->parts[batch->role.sums_in];
    if (batch->role.sums_in && sum->unroll > 1)
        waves *= sum->path > 2 * sum->unroll ? sum->unroll : 2;
    logic->cores[batch->core] += copies * batch->count;
    logic->peaks[batch->core] =
        progsg__max(logic->peaks[batch->core], copies * batch->role.peers / waves);
}

/* Cycles over which operations that are ready together start. The scheduler may crowd them beside
 * the quicker of the loads and the stores. */
static double progsg__area_pace(const progsg__planner *planner, int32_t s) {
    const double *cycles = planner->floor->regions[s].bank_cycles;
    double ports = progsg__area_ports(planner, s), quickest = ports;
    for (int is_store = 0; is_store < 2; is_store++)
        if (cycles[is_store] > 0) quickest = progsg__min(quickest, cycles[is_store]);
    return progsg__blend(quickest, ports, planner->rules->traits.patient_share);
}

/* Turns a scope's operations into units, and returns how many share one. Operations start as soon
 * as they are ready outside a pipeline, in one that a recurrence spans, and in a remainder. */
static double progsg__area_units(progsg__planner *planner, int32_t s, double reuse) {
    const progsg__traits *traits = &planner->rules->traits;
    const progsg__part *scope = &planner->parts[s];
    progsg__logic *logic = &planner->floor->regions[s];
    int is_tight = scope->depth < 1.5 * scope->interval && !logic->is_guarded &&
                   planner->plan.rows[s].limit != PROGSG__LIMIT_PORTS;
    double eagerness = scope->style != PROGSG__STYLE_PIPELINED ? traits->eager_share
                                                               : is_tight * traits->tight_share;
    double ports = progsg__area_pace(planner, s), shared = 0;
    for (int core = 0; planner->floor->batches.cores >> core; core++) {
        double operations = logic->cores[core], peak = logic->peaks[core];
        if (operations <= 0) continue;
        double units = progsg__blend(operations / reuse, peak / ports, eagerness);
        if (scope->unrolls_rest)
            units =
                progsg__blend(units, peak * scope->rest / logic->width, traits->remainder_share);
        logic->cores[core] = units = ceil(units);
        double waiting = operations / sqrt(logic->waves) - units;
        shared += PROGSG__MAX(0, waiting);
    }
    return shared;
}

static void progsg__area_scope(progsg__planner *planner, int32_t s) {
    const progsg__traits *traits = &planner->rules->traits;
    const progsg__part *scope = &planner->parts[s];
    const progsg__logic *logic = &planner->floor->regions[s];
    double *cost = planner->plan.rows[s].cost, reuse = progsg__area_reuse(planner, s);
    double shared = progsg__area_units(planner, s, reuse);
    double luts = logic->luts + traits->access_luts * logic->accesses +
                  traits->mux_luts * logic->mux_inputs + traits->sharing_luts * shared;
    double ffs = logic->ffs + traits->access_ffs * logic->accesses +
                 traits->mux_ffs * logic->mux_inputs + traits->sharing_ffs * shared + scope->depth;
    if (scope->style == PROGSG__STYLE_PIPELINED) {
        luts += traits->pipeline_luts + traits->state_luts * scope->interval;
        ffs += traits->pipeline_ffs +
               traits->delay_ffs * logic->access_bits * scope->depth / scope->interval;
    } else {
        luts += traits->scope_luts + traits->state_luts * scope->depth;
        ffs += 40;
    }
    cost[PROGSG__LUT] += logic->logic_copies * luts;
    cost[PROGSG__FF] += logic->logic_copies * ffs;
    cost[PROGSG__DSP] += logic->logic_copies * logic->slices / PROGSG__MIN(reuse, 4);
}

PROGSG__FN double progsg__core_slices(const progsg__target *target, int core) {
    int is_older = core == PROGSG__CORE_MUL + 1 && target->tool == PROGSG__MERLIN_2018_3;
    return is_older ? 11 : progsg__cores[core].dsp;
}

/* The scope that needs the most of a core pays for it; the others pay for their way in. */
static void progsg__area_share(progsg__planner *planner, int core) {
    const progsg__rules *rules = planner->rules;
    const progsg__traits *traits = &rules->traits;
    const progsg__core *unit = &progsg__cores[core];
    progsg__logic *logic = planner->floor->regions;
    for (int32_t r = 0; r < rules->facts->region_count; r++) {
        int32_t *owner = &logic[logic[r].module].owner;
        if (logic[r].module == r || logic[r].cores[core] * logic[r].core_copies >
                                        logic[*owner].cores[core] * logic[*owner].core_copies)
            *owner = r;
    }
    for (int32_t r = 0; r < rules->facts->region_count; r++) {
        double units = logic[r].cores[core] * logic[r].core_copies;
        double *cost = planner->plan.rows[r].cost;
        if (units <= 0) continue;
        double paid = units * (logic[logic[r].module].owner == r ? 1 : traits->unshared_cores);
        cost[PROGSG__LUT] +=
            paid * unit->lut * traits->core_luts + (units - paid) * traits->sharing_luts;
        cost[PROGSG__FF] += paid * unit->ff * traits->core_ffs;
        cost[PROGSG__DSP] += paid * progsg__core_slices(&rules->target, core);
    }
}

PROGSG__FN void progsg__area(progsg__planner *planner) {
    const progsg__rules *rules = planner->rules;
    const progsg__facts *facts = rules->facts;
    progsg__floor_link(planner);
    for (int32_t g = 0; g < rules->group_count; g++) progsg__area_find_scalars(planner, g);
    for (int32_t g = 0; g < rules->group_count; g++) progsg__area_group(planner, g);
    for (int32_t b = 0; b < planner->floor->batches.count; b++)
        progsg__area_batch(planner, &planner->floor->batches.items[b]);
    for (int32_t r = 0; r < facts->region_count; r++)
        if (planner->parts[r].scope == r) progsg__area_scope(planner, r);
    for (int core = 0; planner->floor->batches.cores >> core; core++)
        if (planner->floor->batches.cores >> core & 1) progsg__area_share(planner, core);
    for (int32_t i = 0; i < facts->array_count; i++) progsg__storage_array(planner, i);
}

#endif
