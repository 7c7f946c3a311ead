/* The schedule of each scope: its depth, its initiation interval (II) and its own cycles.
 * Operations start as soon as their operands are ready; a loop that stays rolled is a barrier. */
#ifndef PROGSG__SCHEDULE_H
#define PROGSG__SCHEDULE_H

#include "circuit.h"

/* What an unrolled loop directly inside adds to the path of a dependence on the same variable. */
static double progsg__schedule_inner_chain(const progsg__planner *planner,
                                           const progsg__dependence *outer) {
    const progsg__facts *facts = planner->rules->facts;
    double longest = 0;
    for (int32_t c = outer->region + 1; c < facts->regions[outer->region].end;
         c = facts->regions[c].end) {
        const progsg__region *child = &facts->regions[c];
        if (planner->parts[c].chain <= longest || child->end_op <= outer->to ||
            child->first_op > outer->from)
            continue;
        int is_on_path = child->kind != PROGSG__REGION_LOOP;
        for (int32_t i = child->first_dependence; i < child->end_dependence; i++)
            is_on_path |= facts->dependences[i].variable == outer->variable &&
                          planner->rules->chain_cycles[i] > 0;
        if (is_on_path) longest = planner->parts[c].chain;
    }
    return longest;
}

/* Outside a pipeline, a branch between unrolled copies makes each wait for the one before. */
static double progsg__schedule_branches(const progsg__planner *planner, int32_t r, double chain) {
    const progsg__traits *traits = &planner->rules->traits;
    const progsg__makeup *makeup = &planner->rules->makeups[r];
    const progsg__part *part = &planner->parts[r], *scope = &planner->parts[part->scope];
    if (part->unroll <= 1 || scope->style == PROGSG__STYLE_PIPELINED) return chain;
    double share = scope->updates_bus;
    if (part->is_uneven) share = fmax(share, traits->uneven_share);
    if (makeup->guards_store) share = fmax(share, traits->guarded_store_share);
    if (makeup->is_guarded) share = fmax(share, traits->guard_share);
    if (scope->divides &&
        (makeup->stores_rows || planner->rules->target.flow == PROGSG__FLOW_VITIS))
        share = fmax(share, traits->divider_share);
    if (scope->has_dynamic_store) share = fmax(share, traits->dynamic_share);
    double path = ceil(makeup->path) + (scope->updates_bus ? traits->bus_cycles / 2 : 0) +
                  (scope->divides ? traits->divider_cycles : 0);
    return progsg__blend(path + chain, path * part->unroll, share) - path;
}

/* Finds the chain through a region's unrolled copies, and the II that its recurrences force. */
static void progsg__schedule_recurrences(progsg__planner *planner, int32_t r, double unroll) {
    const progsg__rules *rules = planner->rules;
    const progsg__region *region = &rules->facts->regions[r];
    progsg__part *part = &planner->parts[r];
    double inner_chain = 0, own_chain = 0;
    part->recurrence = part->single_recurrence = 0;
    for (int32_t i = region->first_dependence; i < region->end_dependence; i++) {
        const progsg__dependence *dependence = &rules->facts->dependences[i];
        if (rules->chain_cycles[i] < 0 || (planner->design->waived[i] && dependence->array >= 0))
            continue;
        int is_float = rules->facts->ops[dependence->from].is_float;
        int is_declared = planner->design->reduced[i] && part->reorders && !part->in_pipeline &&
                          (part->scope == r || planner->parts[part->scope].unroll <= 1 ||
                           planner->parts[part->scope].style != PROGSG__STYLE_PIPELINED);
        const progsg__op *writer = &rules->facts->ops[dependence->from];
        int is_aliased = rules->alias_cycles[i] > 0;
        int is_guarded = is_aliased || (writer->code == PROGSG__OP_STORE &&
                                        rules->facts->accesses[writer->access].is_guarded);
        int is_plain = !is_guarded && !part->is_uneven && writer->code != PROGSG__OP_SELECT;
        int is_tree = dependence->reduction >= 0 && !is_aliased &&
                      (is_declared || !is_float || (part->reorders && is_plain));
        double links = ceil(unroll / dependence->distance),
               cycles = fmax(rules->chain_cycles[i], rules->alias_cycles[i]);
        double inner = progsg__schedule_inner_chain(planner, dependence), memory = 0;
        if (dependence->array >= 0 && !planner->memories[dependence->array].is_registers)
            memory = dependence->is_fixed && !is_guarded ? rules->traits.promoted_cycles
                                                         : rules->traits.memory_cycles;
        double chain, loop;
        if (is_tree) {
            cycles = rules->hardware[dependence->reduction].cycles;
            chain = inner + ceil(log2(links)) * (cycles + is_float * rules->traits.tree_cycles);
            loop = memory + cycles * (is_declared && unroll > 1 ? rules->traits.split_interval
                                                                : rules->traits.tree_interval);
        } else {
            double link = cycles + inner + (dependence->is_exact && !is_guarded ? 0 : memory);
            chain = inner + (links - 1) * link;
            part->is_chained = 1;
            loop = (chain + cycles + memory) / fmax(1, floor(dependence->distance / unroll));
        }
        part->single_recurrence = fmax(part->single_recurrence, cycles + inner + memory);
        own_chain = fmax(own_chain, chain - inner);
        inner_chain = fmax(inner_chain, inner);
        if (loop <= part->recurrence) continue;
        part->recurrence = loop;
        planner->plan.rows[r].culprit = i;
    }
    for (int32_t c = r + 1; region->kind != PROGSG__REGION_LOOP && c < region->end;
         c = rules->facts->regions[c].end)
        inner_chain += planner->parts[c].chain;
    own_chain = progsg__schedule_branches(planner, r, own_chain);
    part->path = own_chain;
    part->chain = part->style == PROGSG__STYLE_UNROLLED ? own_chain + inner_chain : 0;
}

typedef struct progsg__clock {
    int32_t scope;
    double barrier[2], latest[2]; /* with and without the chains of unrolled loops */
} progsg__clock;

static void progsg__schedule_op(progsg__planner *planner, progsg__clock *clock, int32_t index) {
    const progsg__facts *facts = planner->rules->facts;
    const progsg__op *op = &facts->ops[index];
    int32_t first = facts->regions[clock->scope].first_op;
    double start[2] = {clock->barrier[0], clock->barrier[1]};
    for (int k = 0; k < 4; k++) {
        int32_t from = k < 3 ? op->in[k] : op->after;
        if (from < first || from >= index) continue;
        if (planner->parts[facts->ops[from].region].scope != clock->scope) continue;
        for (int v = 0; v < 2; v++) start[v] = PROGSG__MAX(start[v], planner->ready[2 * from + v]);
    }
    double cycles = planner->rules->hardware[index].cycles;
    if (op->is_index) cycles = 0;
    if (op->code == PROGSG__OP_LOAD || op->code == PROGSG__OP_STORE)
        cycles += planner->waits[planner->rules->group_of[op->access]];
    for (int v = 0; v < 2; v++) {
        planner->ready[2 * index + v] = start[v] + cycles;
        clock->latest[v] = PROGSG__MAX(clock->latest[v], start[v] + cycles);
    }
}

/* Recurses only into dissolved regions, which the analysis limits in depth. */
static void progsg__schedule_region(progsg__planner *planner, progsg__clock *clock, int32_t r) {
    const progsg__region *regions = planner->rules->facts->regions;
    int32_t op = regions[r].first_op;
    for (int32_t c = r + 1; c < regions[r].end; c = regions[c].end) {
        for (; op < regions[c].first_op; op++) progsg__schedule_op(planner, clock, op);
        if (planner->parts[c].style == PROGSG__STYLE_UNROLLED)
            progsg__schedule_region(planner, clock, c);
        else
            for (int v = 0; v < 2; v++)
                clock->barrier[v] = clock->latest[v] = ceil(clock->latest[v]);
        op = PROGSG__MAX(op, regions[c].end_op);
    }
    for (; op < regions[r].end_op; op++) progsg__schedule_op(planner, clock, op);
    double chain = planner->parts[r].path;
    if (r == clock->scope || chain <= 0) return;
    for (op = regions[r].first_op; op < regions[r].end_op; op++) {
        planner->ready[2 * op] += chain;
        clock->latest[0] = PROGSG__MAX(clock->latest[0], planner->ready[2 * op]);
    }
}

static void progsg__schedule_interval(progsg__planner *planner, int32_t r) {
    progsg__part *part = &planner->parts[r];
    progsg__row *row = &planner->plan.rows[r];
    double recurrence = ceil(part->recurrence - 0.05), ports = ceil(part->port_cycles - 0.05);

    if (planner->rules->makeups[r].guards_store &&
        planner->parts[planner->rules->facts->regions[r].parent].style == PROGSG__STYLE_FLATTENED)
        ports = floor(0.5 + progsg__blend(fmax(1, ports), part->unroll,
                                          planner->rules->traits.flat_guard_share));
    double asked = fmax(planner->design->regions[r].interval, part->callee_interval);
    if (part->is_unhinted && part->update_cycles > 0) {
        const progsg__rules *rules = planner->rules;
        for (int32_t c = r + 1; c < rules->facts->regions[r].end; c = rules->facts->regions[c].end)
            if (planner->design->regions[c].reduction == PROGSG__ON ||
                rules->makeups[c].scalar_flow)
                recurrence =
                    fmax(recurrence, ceil(rules->traits.stall_share * planner->parts[c].chain));
    }
    if (part->is_unhinted)
        recurrence = floor(0.5 + progsg__blend(fmax(1, recurrence), part->update_cycles,
                                               planner->rules->traits.unhinted_share));
    part->interval = fmax(fmax(1, asked), fmax(recurrence, ports));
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
               more * progsg__blend(fmax(1, link), path, traits->rest_share);
    int is_tree = !part->is_chained && !makeup->is_guarded && part->reorders;
    double share = makeup->guards_store ? traits->guarded_store_share
                                        : makeup->stores_rows * traits->row_store_share;
    if (makeup->stores_rows && part->divides) share = fmax(share, traits->divider_share);
    return path +
           progsg__blend(1 + link * (is_tree ? ceil(log2(part->rest)) : more), more * path, share);
}

static void progsg__schedule_scope(progsg__planner *planner, int32_t r) {
    const progsg__rules *rules = planner->rules;
    progsg__part *part = &planner->parts[r];
    progsg__clock clock = {r, {0, 0}, {0, 0}};
    progsg__schedule_region(planner, &clock, r);
    int is_straight = progsg__is_straight(planner, r);
    double path = clock.latest[0], ports = fmax(0, part->port_cycles - 1);
    double steps = part->tiles * part->iterations;
    if (is_straight)
        part->depth = ceil(fmax(path + part->path, clock.latest[1] + ports));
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
    double fill = fmax(0, part->depth - part->interval) + rules->traits.entry_cycles;
    part->own = part->runs * steps * part->interval + starts * (fill + part->hoisted_cycles);
    if (part->rest > 0) part->own += part->runs * progsg__schedule_rest(planner, r, path);
}

PROGSG__FN void progsg__schedule(progsg__planner *planner) {
    for (int32_t r = planner->rules->facts->region_count - 1; r >= 0; r--) {
        progsg__part *part = &planner->parts[r];
        planner->plan.rows[r].culprit = -1;
        progsg__schedule_recurrences(planner, r, part->unroll);
        if (part->scope == r) progsg__schedule_scope(planner, r);
        if (part->style == PROGSG__STYLE_FLATTENED) part->own = 0;
    }
}

#endif
