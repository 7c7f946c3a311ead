/* Area, from the schedule. A scope needs enough cores for its operations at its II, and scopes
 * that never run at once share theirs within a module. Sharing costs multiplexers, which the tools
 * report by their inputs whatever their width. */
#ifndef PROGSG__AREA_H
#define PROGSG__AREA_H

#include "storage.h"

/* Cycles over which one unit of a scope can serve different operations. */
static double progsg__area_reuse(const progsg__planner *planner, int32_t s) {
    const progsg__part *scope = &planner->parts[s];
    if (scope->style == PROGSG__STYLE_PIPELINED) return scope->interval;
    double ports = scope->port_cycles * planner->floor->regions[s].width / scope->unroll;
    return fmax(1, fmax(ports, scope->depth / planner->rules->traits.reuse_depth));
}

static void progsg__area_group(progsg__planner *planner, int32_t g) {
    const progsg__traits *traits = &planner->rules->traits;
    const progsg__access *access = planner->rules->groups[g].first;
    const progsg__array *array = &planner->rules->facts->arrays[access->array];
    const progsg__memory *memory = &planner->memories[access->array];
    int32_t s = planner->parts[access->region].scope;
    const progsg__part *scope = &planner->parts[s];
    progsg__logic *logic = &planner->floor->regions[s];
    double accesses = planner->uses[g].accesses, choices = planner->uses[g].choices;
    if (accesses <= 0) return;
    if (logic->holds_loops) accesses = ceil(accesses / scope->unroll);
    logic->is_guarded |= access->is_guarded;
    if (!memory->is_registers || choices > 1) logic->accesses += accesses;
    logic->value_bits += accesses * array->bits;
    logic->mux_inputs += accesses * PROGSG__MIN(choices - 1, traits->widest_mux) *
                         (access->is_store ? traits->store_muxes : 1);
    double luts = 0, ffs = 0; /* for each access */
    if (memory->is_bus) luts += traits->axi_luts, ffs += traits->axi_ffs;
    if (memory->divides && choices > 1) luts += traits->divider_luts, ffs += traits->divider_ffs;
    /* A small array that is gathered from as often as it has elements is read through selectors. */
    if (access->flat.irregular && accesses > 1) {
        int is_selected = array->elements <= 256 && 2 * accesses >= array->elements;
        luts += is_selected ? traits->gather_muxes * array->elements * array->bits
                            : traits->gather_luts;
    }
    logic->luts += accesses * luts;
    logic->ffs += accesses * (ffs + 0.1 * luts);
    /* Registers that other code writes one by one become scalars. A store that may hit any of them
     * then gives each a selector over all the outcomes. */
    if (memory->is_registers && array->dims == 1 && access->is_store && choices > 1 &&
        scope->style == PROGSG__STYLE_PIPELINED && planner->floor->scalars[access->array] &&
        scope->tiles <= 1) {
        double bits =
            PROGSG__MIN(scope->iterations, choices) * fmin(memory->elements, 512) * array->bits;
        logic->luts += traits->register_muxes * bits;
        logic->ffs += traits->register_muxes * bits * 0.08;
    }
}

static void progsg__area_op(progsg__planner *planner, int32_t index) {
    const progsg__rules *rules = planner->rules;
    const progsg__op *op = &rules->facts->ops[index];
    const progsg__hardware *unit = &rules->hardware[index];
    const progsg__demand *demand = &planner->floor->demands[index];
    if (unit->cycles <= 0 && op->code != PROGSG__OP_STORE) return;
    int32_t s = planner->parts[op->region].scope;
    progsg__logic *logic = &planner->floor->regions[s];
    double *cost = planner->plan.rows[s].cost;
    uint32_t varies = op->varies;
    if (demand->scales && rules->traits.does_factor > 0 && planner->parts[op->region].reorders &&
        !rules->makeups[op->region].is_guarded)
        varies =
            rules->facts->ops[demand->scales].varies &
            ~progsg__level_bit(&rules->facts->regions[rules->facts->ops[demand->scales].region]);
    double copies = progsg__floor_copies(planner, op->region, op->varies);
    if (varies != op->varies)
        copies =
            fmin(copies,
                 progsg__floor_copies(planner, rules->facts->ops[demand->scales].region, varies));
    if (op->is_index) copies = progsg__blend(1, copies, rules->traits.index_share);
    logic->operations += copies;
    if (unit->core >= 0) {
        double ready = copies * demand->peers / planner->floor->regions[op->region].waves;
        const progsg__part *sum = &planner->parts[demand->sums_in];
        if (demand->sums_in && sum->unroll > 1)
            ready /= sum->path > 2 * sum->unroll ? sum->unroll : 2;
        logic->cores[unit->core] += copies;
        logic->peaks[unit->core] = PROGSG__MAX(logic->peaks[unit->core], ready);
    }
    cost[PROGSG__LUT] += copies * logic->logic_copies * unit->lut * rules->traits.logic_luts;
    cost[PROGSG__FF] +=
        copies /
        progsg__blend(1, planner->floor->regions[op->region].waves, rules->traits.wave_share) *
        logic->logic_copies * op->bits * PROGSG__MIN(1, unit->cycles) * rules->traits.stage_ffs;
    if (unit->dsp <= 0 || op->is_index) return;
    cost[PROGSG__DSP] += copies * logic->logic_copies * unit->dsp /
                         fmin(progsg__area_reuse(planner, s), rules->traits.multiplier_uses);
}

/* Turns a scope's operations into cores, with the multiplexers that sharing them takes. Outside a
 * pipeline, operations start as soon as the memory ports allow. */
static void progsg__area_scope(progsg__planner *planner, int32_t s) {
    const progsg__traits *traits = &planner->rules->traits;
    const progsg__part *scope = &planner->parts[s];
    progsg__logic *logic = &planner->floor->regions[s];
    int is_pipelined = scope->style == PROGSG__STYLE_PIPELINED;
    double *cost = planner->plan.rows[s].cost, reuse = progsg__area_reuse(planner, s), shared = 0;
    double ports = PROGSG__MAX(1, scope->port_cycles * logic->width / scope->unroll);
    double eagerness = !is_pipelined ? traits->eager_share
                       : scope->depth < 1.5 * scope->interval && !logic->is_guarded
                           ? traits->tight_share
                           : 0;

    for (int core = 0; core < PROGSG__CORES; core++) {
        if (logic->cores[core] <= 0) continue;
        double units = logic->cores[core] / reuse;
        units = progsg__blend(units, logic->peaks[core] / ports, eagerness);
        if (scope->unrolls_rest)
            units = progsg__blend(units, logic->peaks[core] * scope->rest / logic->width,
                                  traits->rest_core_share);
        units = ceil(units);
        shared += PROGSG__MAX(
            logic->cores[core] / progsg__blend(1, logic->waves, traits->wave_share) - units, 0);
        logic->cores[core] = units * logic->core_copies;
    }
    double states = is_pipelined ? scope->interval : scope->depth;
    double delay = is_pipelined ? scope->depth / scope->interval / 64 : 0;
    cost[PROGSG__LUT] +=
        logic->logic_copies *
        ((is_pipelined ? traits->pipeline_luts : traits->scope_luts) + logic->luts +
         traits->state_luts * states + traits->access_luts * logic->accesses +
         traits->mux_luts * logic->mux_inputs + traits->share_luts * shared);
    cost[PROGSG__FF] +=
        logic->logic_copies *
        ((is_pipelined ? traits->pipeline_ffs : 40) + logic->ffs + scope->depth +
         traits->access_ffs * logic->accesses + traits->mux_ffs * logic->mux_inputs +
         traits->share_ffs * shared + traits->delay_ffs * delay * logic->value_bits);
    planner->floor->operations += logic->operations * scope->copies;
    planner->floor->accesses += logic->accesses * scope->copies;
}

/* The scope that needs the most of a core pays for it; the others pay for their way in. */
static void progsg__area_share(progsg__planner *planner, int core) {
    const progsg__rules *rules = planner->rules;
    const progsg__core *unit = &progsg__cores[core];
    progsg__logic *logic = planner->floor->regions;
    double slices = unit->dsp;
    if (core == PROGSG__CORE_MUL + 1 && rules->target.tool == PROGSG__MERLIN_2018_3) slices = 11;
    for (int32_t r = 0; r < rules->facts->region_count; r++) {
        int32_t *owner = &logic[logic[r].module].owner;
        if (logic[r].module == r || logic[r].cores[core] > logic[*owner].cores[core]) *owner = r;
    }
    for (int32_t r = 0; r < rules->facts->region_count; r++) {
        double units = logic[r].cores[core], *cost = planner->plan.rows[r].cost;
        if (units <= 0) continue;
        double paid =
            units * (logic[logic[r].module].owner == r ? 1 : rules->traits.unshared_cores);
        cost[PROGSG__LUT] +=
            paid * unit->lut * rules->traits.core_luts + (units - paid) * rules->traits.share_luts;
        cost[PROGSG__FF] += paid * unit->ff * rules->traits.core_ffs;
        cost[PROGSG__DSP] += paid * slices;
    }
}

PROGSG__FN void progsg__area(progsg__planner *planner) {
    const progsg__rules *rules = planner->rules;
    const progsg__facts *facts = rules->facts;
    progsg__floor_link(planner);
    memset(planner->floor->scalars, 0, (size_t)facts->array_count);
    for (int32_t g = 0; g < rules->group_count; g++) {
        const progsg__access *access = rules->groups[g].first;
        planner->floor->scalars[access->array] |=
            access->is_store && planner->uses[g].choices <= 1 && planner->uses[g].accesses > 1 &&
            planner->parts[planner->parts[access->region].scope].tiles <= 1 &&
            !progsg__is_odd_factor(
                planner->floor->regions[planner->parts[access->region].scope].width);
    }
    for (int32_t g = 0; g < rules->group_count; g++) progsg__area_group(planner, g);
    for (int32_t i = 0; i < facts->op_count; i++) progsg__area_op(planner, i);
    for (int32_t r = 0; r < facts->region_count; r++)
        if (planner->parts[r].scope == r) progsg__area_scope(planner, r);
    for (int core = 0; core < PROGSG__CORES; core++)
        if (planner->floor->cores >> core & 1) progsg__area_share(planner, core);
    for (int32_t i = 0; i < facts->array_count; i++) progsg__storage_array(planner, i);
}

#endif
