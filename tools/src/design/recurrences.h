/* What a loop's dependences cost: the chain through its unrolled copies, and the initiation
 * interval (II) that they force. A loop's children must have been done before it. */
#ifndef PROGSG__RECURRENCES_H
#define PROGSG__RECURRENCES_H

#include "circuit.h"

/* What an unrolled loop directly inside adds to the path of a dependence on the same variable. */
static double progsg__recurrence_inner(const progsg__planner *planner,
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
static double progsg__recurrence_branches(const progsg__planner *planner, int32_t r, double chain) {
    const progsg__traits *traits = &planner->rules->traits;
    const progsg__makeup *makeup = &planner->rules->makeups[r];
    const progsg__part *part = &planner->parts[r], *scope = &planner->parts[part->scope];
    if (part->unroll <= 1 || scope->style == PROGSG__STYLE_PIPELINED) return chain;
    double share = scope->updates_bus;
    if (part->is_uneven) share = progsg__max(share, traits->uneven_share);
    if (makeup->guards_store) share = progsg__max(share, traits->guarded_store_share);
    if (makeup->is_guarded) share = progsg__max(share, traits->guard_share);
    if (scope->divides &&
        (makeup->stores_rows || planner->rules->target.flow == PROGSG__FLOW_VITIS))
        share = progsg__max(share, traits->divider_share);
    if (scope->has_dynamic_store) share = progsg__max(share, traits->dynamic_share);
    double path = ceil(makeup->path) + (scope->updates_bus ? traits->bus_cycles / 2 : 0) +
                  (scope->divides ? traits->divider_cycles : 0);
    return progsg__blend(path + chain, path * part->unroll, share) - path;
}

typedef struct progsg__recurrence {
    double inner, chain; /* what unrolled loops inside it, and its own copies, add to the path */
    double interval, single_interval; /* as it is unrolled, and if it were not */
    int32_t is_tree;
} progsg__recurrence;

/* Whether Merlin's `reduction` clause takes effect. An unrolled pipeline around it voids it. */
static int progsg__recurrence_is_declared(const progsg__planner *planner, int32_t index) {
    const progsg__part *part = &planner->parts[planner->rules->facts->dependences[index].region];
    const progsg__part *scope = &planner->parts[part->scope];
    return planner->design->reduced[index] && !part->in_pipeline &&
           (scope == part || scope->unroll <= 1 || scope->style != PROGSG__STYLE_PIPELINED);
}

static progsg__recurrence progsg__recurrence_of(const progsg__planner *planner, int32_t index) {
    const progsg__rules *rules = planner->rules;
    const progsg__traits *traits = &rules->traits;
    const progsg__dependence *dependence = &rules->facts->dependences[index];
    const progsg__op *writer = &rules->facts->ops[dependence->from];
    const progsg__part *part = &planner->parts[dependence->region];
    int is_declared = progsg__recurrence_is_declared(planner, index);
    int is_aliased = rules->alias_cycles[index] > 0;
    /* An element stays in a register only if every iteration writes it, and nothing else reads it.
     */
    int is_stored = is_aliased || (writer->code == PROGSG__OP_STORE &&
                                   rules->facts->accesses[writer->access].is_guarded);
    int is_plain = !is_stored && !part->is_uneven && writer->code != PROGSG__OP_SELECT;
    double cycles = progsg__max(rules->chain_cycles[index], rules->alias_cycles[index]), memory = 0;
    double links = ceil(part->unroll / dependence->distance);
    if (dependence->array >= 0 && !planner->memories[dependence->array].is_registers)
        memory =
            dependence->is_fixed && !is_stored ? traits->promoted_cycles : traits->memory_cycles;

    if (dependence->array >= 0 && planner->memories[dependence->array].is_bus &&
        !dependence->is_fixed)
        memory += 2 * traits->bus_cycles;

    progsg__recurrence result;
    result.inner = progsg__recurrence_inner(planner, dependence);
    result.is_tree = dependence->reduction >= 0 && !is_aliased &&
                     (is_declared || !writer->is_float || (part->reorders && is_plain));
    if (result.is_tree) {
        cycles = rules->hardware[dependence->reduction].cycles;
        result.chain =
            links > 1 ? ceil(log2(links)) * (cycles + writer->is_float * traits->tree_cycles) : 0;
        result.interval =
            memory + cycles * (is_declared && part->unroll > 1 ? traits->split_interval
                                                               : traits->tree_interval);
    } else {
        double link = cycles + result.inner + (dependence->is_exact && !is_stored ? 0 : memory);
        result.chain = (links - 1) * link;
        result.interval = (result.inner + result.chain + cycles + memory) /
                          progsg__max(1, floor(dependence->distance / part->unroll));
    }
    result.single_interval = cycles + result.inner + memory;
    return result;
}

PROGSG__FN void progsg__recurrences(progsg__planner *planner, int32_t r) {
    const progsg__rules *rules = planner->rules;
    const progsg__region *region = &rules->facts->regions[r];
    progsg__part *part = &planner->parts[r];
    double inner = 0, chain = 0;
    for (int32_t i = region->first_dependence; i < region->end_dependence; i++) {
        if (rules->chain_cycles[i] < 0 ||
            (planner->design->waived[i] && rules->facts->dependences[i].array >= 0))
            continue;
        progsg__recurrence own = progsg__recurrence_of(planner, i);
        part->is_chained |= !own.is_tree;
        part->single_recurrence = progsg__max(part->single_recurrence, own.single_interval);
        chain = progsg__max(chain, own.chain);
        inner = progsg__max(inner, own.inner);
        if (own.interval <= part->recurrence) continue;
        part->recurrence = own.interval;
        planner->plan.rows[r].culprit = i;
    }
    for (int32_t c = r + 1; region->kind != PROGSG__REGION_LOOP && c < region->end;
         c = rules->facts->regions[c].end)
        inner += planner->parts[c].chain;
    part->path = progsg__recurrence_branches(planner, r, chain);
    part->chain = part->style == PROGSG__STYLE_UNROLLED ? part->path + inner : 0;
}

#endif
