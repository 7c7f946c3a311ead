/* Area, from the schedule. A scope needs enough cores for its operations at its II, and scopes
 * that never run at once share theirs within a module. Arrays cost their banks and their bus. */
#ifndef PROGSG__AREA_H
#define PROGSG__AREA_H

#include "ports.h"

typedef struct progsg__logic {
    int32_t module, owner;
    double core_copies, operations, accesses, mux_bits;
    double cores[PROGSG__CORES];
} progsg__logic;

typedef struct progsg__floor {
    progsg__logic *blocks; /* a region */
} progsg__floor;

PROGSG__FN progsg__floor *progsg__floor_create(progsg__job *job, const progsg__rules *rules) {
    progsg__floor *plan = PROGSG__KEEP(job, progsg__floor, 1);
    plan->blocks = PROGSG__KEEP(job, progsg__logic, rules->facts->region_count);
    return plan;
}

static void progsg__area_link(progsg__planner *planner) {
    const progsg__facts *facts = planner->rules->facts;
    progsg__logic *blocks = planner->floor->blocks;
    memset(blocks, 0, (size_t)facts->region_count * sizeof *blocks);
    blocks[0].core_copies = 1;
    for (int32_t r = 1; r < facts->region_count; r++) {
        int32_t up = facts->regions[r].parent;
        const progsg__part *part = &planner->parts[r], *parent = &planner->parts[up];
        int is_apart = parent->style == PROGSG__STYLE_STAGED || part->is_concurrent ||
                       part->overlaps_tiles || planner->design->regions[r].inlined == PROGSG__OFF;
        double width = parent->unroll + (parent->rest > 0);
        if (part->scope == r && !parent->is_concurrent)
            width = progsg__blend(1, width, planner->rules->traits.copy_cores);
        blocks[r].module = is_apart ? r : blocks[up].module;
        blocks[r].core_copies = blocks[up].core_copies * width;
    }
}

static void progsg__area_group(progsg__planner *planner, int32_t g) {
    const progsg__traits *traits = &planner->rules->traits;
    const progsg__access *access = planner->rules->groups[g].first;
    const progsg__array *array = &planner->rules->facts->arrays[access->array];
    const progsg__memory *memory = &planner->memories[access->array];
    int32_t s = planner->parts[access->region].scope;
    progsg__logic *block = &planner->floor->blocks[s];
    double accesses = planner->uses[g].accesses, choices = planner->uses[g].choices;
    block->accesses += accesses;
    block->mux_bits += accesses * (choices - 1) * array->bits;
    if (planner->parts[s].style != PROGSG__STYLE_PIPELINED) return;
    /* Each register that a moving store may hit gets a multiplexer over all the outcomes. */
    if (memory->is_registers && array->dims == 1 && access->is_store && choices > 1)
        block->mux_bits +=
            traits->register_muxes * choices * fmin(memory->elements, 512) * array->bits;
    /* A small array that is gathered from many times at once is read through a full selector. */
    if (access->flat.irregular && accesses > 1 && array->elements <= 256)
        block->mux_bits += traits->gather_muxes * accesses * array->elements * array->bits;
}

/* Cycles over which one unit of a scope can serve different operations. */
static double progsg__area_reuse(const progsg__traits *traits, const progsg__part *scope) {
    if (scope->style == PROGSG__STYLE_PIPELINED) return scope->interval;
    return fmax(1, fmax(scope->port_cycles, scope->depth / traits->reuse_depth));
}

/* DSP slices that no schedule can share. They bound the estimate where the pragmas alone decide the
 * circuit, with a margin for multipliers that fold away. */
static void progsg__area_require(progsg__planner *planner, double slices) {
    if (planner->rules->target.no_auto)
        planner->plan.least[PROGSG__DSP] += 0.8 * fmin(slices, 1e30);
}

static void progsg__area_op(progsg__planner *planner, int32_t index) {
    const progsg__rules *rules = planner->rules;
    const progsg__op *op = &rules->facts->ops[index];
    const progsg__hardware *unit = &rules->hardware[index];
    if (unit->cycles <= 0 && op->code != PROGSG__OP_STORE) return;
    int32_t s = planner->parts[op->region].scope;
    progsg__part *scope = &planner->parts[s];
    double *cost = planner->plan.rows[s].cost;
    double copies = op->is_index ? 1 : progsg__copies_of(planner, op->region, op->varies);
    planner->floor->blocks[s].operations += copies;
    if (unit->core >= 0) planner->floor->blocks[s].cores[unit->core] += copies;
    copies *= scope->copies;
    cost[PROGSG__LUT] += copies * unit->lut * rules->traits.logic_luts;
    cost[PROGSG__FF] += copies * op->bits * fmin(1, unit->cycles) * rules->traits.stage_ffs;
    if (unit->dsp <= 0 || op->is_index) return;
    double slices = copies * unit->dsp / fmin(progsg__area_reuse(&rules->traits, scope), 4);
    cost[PROGSG__DSP] += slices;
    progsg__area_require(planner, slices);
}

/* Turns a scope's operations into cores, with the multiplexers that sharing them takes. */
static void progsg__area_scope(progsg__planner *planner, int32_t s) {
    const progsg__traits *traits = &planner->rules->traits;
    progsg__part *scope = &planner->parts[s];
    double *cost = planner->plan.rows[s].cost, reuse = progsg__area_reuse(traits, scope),
           shared_bits = 0;
    for (int core = 0; core < PROGSG__CORES; core++) {
        if (planner->floor->blocks[s].cores[core] <= 0) continue;
        double units = ceil(planner->floor->blocks[s].cores[core] / reuse);
        shared_bits += (planner->floor->blocks[s].cores[core] - units) * (core & 1 ? 128 : 64);
        planner->floor->blocks[s].cores[core] = units * planner->floor->blocks[s].core_copies;
    }
    double states = scope->style == PROGSG__STYLE_PIPELINED ? scope->interval : scope->depth;
    cost[PROGSG__LUT] +=
        scope->copies *
        (60 + 5 * states + traits->access_luts * planner->floor->blocks[s].accesses +
         traits->mux_luts * (planner->floor->blocks[s].mux_bits + shared_bits / 2));
    cost[PROGSG__FF] +=
        scope->copies * (40 + scope->depth + 8 * planner->floor->blocks[s].accesses);
}

/* The scope that needs the most of a core pays for it; the others pay for their way in. */
static void progsg__area_share(progsg__planner *planner, int core) {
    const progsg__rules *rules = planner->rules;
    const progsg__core *unit = &progsg__cores[core];
    progsg__logic *blocks = planner->floor->blocks;
    double slices = unit->dsp;
    if (core == PROGSG__CORE_MUL + 1 && rules->target.tool == PROGSG__MERLIN_2018_3) slices = 11;
    for (int32_t r = 0; r < rules->facts->region_count; r++) {
        int32_t *owner = &blocks[blocks[r].module].owner;
        if (blocks[r].module == r || blocks[r].cores[core] > blocks[*owner].cores[core]) *owner = r;
    }
    for (int32_t r = 0; r < rules->facts->region_count; r++) {
        double units = blocks[r].cores[core], *cost = planner->plan.rows[r].cost;
        double paid = units * (blocks[blocks[r].module].owner == r ? 1 : 0.02);
        cost[PROGSG__LUT] += paid * unit->lut * rules->traits.core_luts +
                             (units - paid) * rules->traits.mux_luts * 64;
        cost[PROGSG__FF] += paid * unit->ff * rules->traits.core_ffs;
        cost[PROGSG__DSP] += paid * slices;
        if (planner->parts[r].interval == 1) progsg__area_require(planner, paid * slices);
    }
}

/* 18-kbit blocks are 512 words of 36 bits, 1,024 of 18, and so on down to 16,384 of one. */
static double progsg__area_blocks(double words, double bits) {
    double depth = 512, width = 36;
    for (; depth < words && width > 1; depth *= 2) width = floor(width / 2);
    return fmin(ceil(bits / width) * ceil(words / depth), ceil(bits / 36) * ceil(words / 512));
}

static void progsg__area_array(progsg__planner *planner, int32_t index) {
    const progsg__rules *rules = planner->rules;
    const progsg__array *array = &rules->facts->arrays[index];
    const progsg__memory *memory = &planner->memories[index];
    progsg__row *row = &planner->plan.rows[rules->facts->region_count + index];
    double banks = fmin(progsg__memory_banks(memory, array->dims), fmax(1, memory->elements));
    double words = ceil(memory->elements / banks), bits = array->bits, *cost = row->cost;
    row->banks = banks;
    row->bus_bits = memory->lanes * bits;
    row->buffer_elements = memory->is_external ? 0 : memory->elements;
    banks *= memory->copies;
    cost[PROGSG__LUT] = 10 + 14 * banks;
    if (memory->lanes > 0) {
        cost[PROGSG__LUT] += 1000 + 4 * row->bus_bits;
        cost[PROGSG__FF] += 1000 + 6 * row->bus_bits;
        cost[PROGSG__BRAM] += fmin(30, fmax(2, row->bus_bits / 16));
    }
    if (memory->is_external) return;
    if (words <= 1) {
        cost[PROGSG__FF] += array->is_written || memory->lanes > 0 ? banks * bits : 0;
    } else if (words * bits <= rules->traits.small_bank_bits) {
        cost[PROGSG__LUT] += banks * bits;
        cost[PROGSG__FF] += banks * bits;
        cost[PROGSG__BRAM] += banks * 0.02;
    } else {
        double blocks = banks * progsg__area_blocks(words, bits) * fmax(1, memory->replicas);
        cost[PROGSG__BRAM] += blocks * (words > rules->traits.ultra_depth ? 0.05 : 1);
    }
}

PROGSG__FN void progsg__area(progsg__planner *planner) {
    const progsg__facts *facts = planner->rules->facts;
    uint32_t used = 0;
    progsg__area_link(planner);
    for (int32_t g = 0; g < planner->rules->group_count; g++) progsg__area_group(planner, g);
    for (int32_t i = 0; i < facts->op_count; i++) {
        progsg__area_op(planner, i);
        if (planner->rules->hardware[i].core >= 0) used |= 1u << planner->rules->hardware[i].core;
    }
    for (int32_t r = 0; r < facts->region_count; r++)
        if (planner->parts[r].scope == r) progsg__area_scope(planner, r);
    for (int core = 0; core < PROGSG__CORES; core++)
        if (used >> core & 1) progsg__area_share(planner, core);
    for (int32_t i = 0; i < facts->array_count; i++) progsg__area_array(planner, i);
}

#endif
