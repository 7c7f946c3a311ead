/* Memory ports: how many cycles one iteration of each scope needs for its accesses, given how the
 * arrays are partitioned, and the partitions that a tool picks to bring that down to one. */
#ifndef PROGSG__PORTS_H
#define PROGSG__PORTS_H

#include "circuit.h"

/* Whether it is no power of two. */
PROGSG__FN int progsg__is_odd_factor(double factor) {
    uint64_t whole = (uint64_t)(factor < 1e18 ? factor : 0);
    return (whole & (whole - 1)) != 0;
}

/* The largest power of two that is less than the factor. */
static double progsg__ports_power_under(double factor) {
    double power = 1;
    while (2 * power < factor) power *= 2;
    return power;
}

/* With all_copies, concurrent copies of the scope count as well. */
static inline progsg__touch progsg__ports_touch(const progsg__planner *planner,
                                                const progsg__group *group, int32_t dim,
                                                int all_copies) {
    const progsg__access *access = group->first;
    const progsg__subscript *subscript = &access->subscripts[dim];
    progsg__touch reach = {group->distinct[dim],
                           (double)(group->high[dim] - group->low[dim]),
                           group->step[dim],
                           subscript->unknown != 0,
                           0,
                           0};
    int32_t scope = planner->parts[access->region].scope;
    PROGSG__EACH_DRIVE (drive, group, dim) {
        int64_t stride = drive->pace;
        const progsg__part *loop = &planner->parts[drive->loop];
        if (loop->unroll > 1 && (drive->loop >= scope || (all_copies && loop->is_concurrent))) {
            reach.count *= loop->unroll;
            reach.is_scattered |= drive->is_irregular;
            reach.span += (double)stride * (loop->unroll - 1);
            reach.step = progsg__common_divisor(reach.step, stride);
        } else {
            reach.is_wider |= loop->is_concurrent;
        }
        if (loop->tiles * loop->iterations > 1)
            reach.moving = progsg__common_divisor(reach.moving,
                                                  stride * (int64_t)progsg__min(loop->unroll, 1e9));
    }
    if (!reach.is_scattered && reach.step && reach.count > 1) {
        double steps = reach.step == 1 ? reach.span : floor(reach.span / (double)reach.step);
        reach.count = progsg__min(reach.count, steps + 1);
    }
    return reach;
}

/* Once the loops have their forms and scopes. */
PROGSG__FN void progsg__ports_find_touches(progsg__planner *planner) {
    const progsg__rules *rules = planner->rules;
    for (int32_t g = 0; g < rules->group_count; g++) {
        const progsg__group *group = &rules->groups[g];
        for (int32_t d = 0; d < rules->facts->arrays[group->first->array].dims; d++)
            planner->touches[PROGSG__MAX_DIMS * g + d] = progsg__ports_touch(planner, group, d, 0);
    }
}

/* One for each dimension. */
static const progsg__touch *progsg__ports_touches(const progsg__planner *planner,
                                                  const progsg__group *group) {
    return planner->touches + PROGSG__MAX_DIMS * (group - planner->rules->groups);
}

/* What group g touches in all concurrent copies of its scope. */
static inline progsg__touch progsg__ports_reach(const progsg__planner *planner, int32_t g,
                                                int32_t dim) {
    const progsg__touch *own = &planner->touches[PROGSG__MAX_DIMS * g + dim];
    return own->is_wider ? progsg__ports_touch(planner, &planner->rules->groups[g], dim, 1) : *own;
}

/* The banks that the scheduler can tell apart among those indices. */
static double progsg__ports_banks(const progsg__touch *reach, int32_t partition, double factor,
                                  double extent, double rotation_share) {
    if (reach->is_scattered || reach->count == 1) return 1;
    int is_split = factor >= extent;
    if (is_split ? reach->moving != 0 : partition == PROGSG__CYCLIC) {
        /* Of a moving index into single elements, the scheduler knows the lowest bits. */
        int64_t known =
            progsg__common_divisor(is_split ? (int64_t)1 << 30 : (int64_t)factor, reach->moving);
        int64_t apart = known / progsg__common_divisor(known, reach->step);
        int64_t spread = (int64_t)factor;
        return progsg__blend(progsg__min(reach->count, (double)apart),
                             progsg__min(reach->count, (double)spread), 1 - rotation_share);
    }
    if (reach->moving) return 1;
    return progsg__min(reach->count, floor(reach->span / ceil(extent / factor)) + 1);
}

/* Raises an array's cyclic factors until no two accesses of an iteration share a bank. */
PROGSG__FN void progsg__ports_partition(progsg__planner *planner, int32_t index, int pipelines_only,
                                        double most_banks) {
    const progsg__rules *rules = planner->rules;
    const progsg__array *array = &rules->facts->arrays[index];
    progsg__memory *memory = &planner->memories[index];
    double banks = 1;
    for (int32_t d = array->dims - 1; d >= 0; d--) {
        double need = 1, extent = (double)array->extent[d];
        for (int32_t g = rules->first_group[index]; g < rules->first_group[index + 1]; g++) {
            int32_t scope = planner->parts[rules->groups[g].first->region].scope;
            if (pipelines_only && planner->parts[scope].style != PROGSG__STYLE_PIPELINED) continue;
            progsg__touch reach = progsg__ports_reach(planner, g, d);
            if (reach.is_scattered || reach.count <= 1) continue;
            int is_dense = reach.span < 2 * reach.count * (double)reach.step;
            double own = is_dense && reach.step == 1 && reach.moving > 1
                             ? progsg__min(reach.count, (double)reach.moving)
                             : reach.count;
            own = progsg__min(own, 1e9);
            double most = progsg__max(need, own), both = most;
            if (rules->target.flow == PROGSG__FLOW_VITIS)
                both = need * own / (double)progsg__common_divisor((int64_t)need, (int64_t)own);
            need = both <= 4 * most ? both : most;
            need = need > 0.9 * extent ? progsg__min(extent, 1e9) : progsg__min(need, 1e9);
        }
        memory->partition[d] = PROGSG__CYCLIC;
        memory->factor[d] =
            progsg__max(1, progsg__min(progsg__min(need, extent), floor(most_banks / banks)));
        banks *= memory->factor[d];
    }
}

PROGSG__FN double progsg__memory_banks(const progsg__memory *memory, int32_t dims) {
    double banks = 1;
    for (int32_t d = 0; d < dims; d++) banks *= progsg__max(1, memory->factor[d]);
    return banks;
}

/* What is left of a group's conflicts under Merlin, which splits each buffer for the loops that use
 * it and finds the rows of a flat array. Only a window over an odd number of rows defeats it. */
static double progsg__ports_resolve(const progsg__planner *planner, const progsg__group *group,
                                    double load, double accesses) {
    const progsg__rules *rules = planner->rules;
    int32_t index = group->first->array, last = rules->facts->arrays[index].dims - 1;
    if (group->first->is_store || group->is_updated) {
        double extent = (double)rules->facts->arrays[index].extent[last];
        int is_split = planner->memories[index].factor[last] >= extent &&
                       progsg__is_multiple(extent, accesses);
        if (last == 0 || is_split) return 1;
        return planner->memories[index].has_window
                   ? load
                   : progsg__blend(1, load, rules->traits.dispute_share);
    }
    const progsg__touch *touches = progsg__ports_touches(planner, group);
    int is_odd = 0;
    for (int32_t d = 0; d < last && accesses > 3; d++) {
        double window = touches[d].count - (double)touches[d].moving + 1;
        is_odd |= touches[d].moving && window > 1 && progsg__is_odd_factor(window);
    }
    if (is_odd && touches[last].count > 3)
        return progsg__blend(5, 1.3 * accesses,
                             planner->memories[index].is_lopsided ? 1
                                                                  : rules->traits.stencil_share) *
               rules->traits.read_ports / 2;
    return progsg__blend(1, load, rules->traits.conflict_share);
}

/* Accesses of one iteration to the busiest bank; records the group's use. */
static double progsg__ports_load(progsg__planner *planner, const progsg__group *group,
                                 double *accesses) {
    const progsg__access *access = group->first;
    const progsg__array *array = &planner->rules->facts->arrays[access->array];
    progsg__memory *memory = &planner->memories[access->array];
    const progsg__traits *traits = &planner->rules->traits;
    double box = 1, banks = 1, choices = 1;
    int divides = 0, compares = 0; /* to find the bank, where no bits of the index name it */
    for (int32_t d = 0; d < array->dims; d++) {
        const progsg__touch *reach = progsg__ports_touches(planner, group) + d;
        double factor = progsg__max(1, memory->factor[d]), extent = (double)array->extent[d];
        if (memory->is_paired && d == array->dims - 1 && factor > 2)
            factor = progsg__max(progsg__ports_power_under(factor), memory->lanes);
        box *= reach->count;
        if (factor <= 1) continue;
        banks *= progsg__ports_banks(reach, memory->partition[d], factor, extent,
                                     access->is_store || group->is_updated ? traits->store_share
                                     : group->distinct[d] > 1              ? traits->window_share
                                                              : traits->rotation_share);
        if (!reach->moving) continue;
        int is_cyclic = memory->partition[d] == PROGSG__CYCLIC;
        double open =
            factor /
            (is_cyclic ? (double)progsg__common_divisor((int64_t)factor, reach->moving) : 1);
        choices *= open;
        if (open <= 1 || factor >= extent) continue;
        divides |= is_cyclic && progsg__is_odd_factor(open);
        compares |= !is_cyclic && progsg__is_odd_factor(ceil(extent / factor));
    }
    *accesses =
        progsg__min(box, group->count * progsg__copies_of(planner, access->region, access->varies));
    progsg__part *scope = &planner->parts[planner->parts[access->region].scope];
    progsg__use *use = &planner->uses[group - planner->rules->groups];
    use->accesses = *accesses, use->choices = choices;
    memory->is_dynamic |= choices > 1;
    memory->divides |= divides || compares;
    scope->divides |= divides;
    planner->waits[group - planner->rules->groups] +=
        divides ? traits->divider_cycles : 0.5 * compares;
    scope->has_dynamic_store |= choices > 1 && access->is_store;
    return progsg__max(1, *accesses / banks);
}

static void progsg__ports_group(progsg__planner *planner, const progsg__group *group) {
    const progsg__rules *rules = planner->rules;
    const progsg__access *access = group->first;
    const progsg__array *array = &rules->facts->arrays[access->array];
    progsg__memory *memory = &planner->memories[access->array];
    int32_t s = planner->parts[access->region].scope;
    progsg__part *scope = &planner->parts[s];
    if (group->twin >= 0 && planner->parts[rules->groups[group->twin].first->region].scope == s)
        return;
    double accesses, load = progsg__ports_load(planner, group, &accesses), ports = 2;
    if (memory->is_registers) return;
    if (rules->target.flow == PROGSG__FLOW_MERLIN && !access->flat.irregular)
        load = progsg__ports_resolve(planner, group, load, accesses);
    int is_pipelined = scope->style == PROGSG__STYLE_PIPELINED;
    if (memory->is_bus || array->kind == PROGSG__ARRAY_STREAM) {
        load = accesses, ports = progsg__max(1, memory->lanes);
        if (array->kind == PROGSG__ARRAY_STREAM)
            load = ceil(accesses / progsg__min(array->elements, accesses));
    } else if (access->flat.irregular && rules->target.flow == PROGSG__FLOW_MERLIN) {
        ports = 1;
    } else if (is_pipelined && !access->is_store && !group->is_updated && !memory->is_external) {
        ports = rules->traits.read_ports;
        memory->replicas = progsg__max(memory->replicas, progsg__min(load, ports) - 1);
    }
    uint32_t own = progsg__level_bit(&rules->facts->regions[s]);
    if (is_pipelined && own && !(access->varies & own) && array->kind != PROGSG__ARRAY_STREAM) {
        scope->hoisted_cycles = progsg__max(scope->hoisted_cycles, ceil(load / 2));
        return;
    }
    int32_t bundle = memory->is_bus ? planner->design->arrays[access->array].bundle : 0;
    int32_t stamp = bundle ? -bundle : access->array + 1;
    double *pressure = &scope->pressure[memory->is_bus && access->is_store];
    if (scope->stamp != stamp || progsg__has_own_buffers(rules, access->array))
        scope->pressure[0] = scope->pressure[1] = 0;
    scope->stamp = stamp;
    *pressure += load / ports;
    scope->updates_bus |= memory->is_bus && group->update_cycles > 0;
    scope->blind_port_cycles = progsg__max(scope->blind_port_cycles, accesses / 2);
    memory->worst_pressure = progsg__max(memory->worst_pressure, *pressure);
    if (*pressure > scope->port_cycles) {
        scope->port_cycles = *pressure;
        scope->port_culprit = access->array;
    }
    if (own && access->subscripts[array->dims - 1].stride[rules->facts->regions[s].levels - 1])
        scope->update_cycles = progsg__max(scope->update_cycles, group->update_cycles);
    for (int32_t level = 0; group->update_cycles > 0 && level < rules->facts->regions[s].levels - 1;
         level++) {
        const progsg__part *outer = &planner->parts[rules->makeups[s].around[level]];
        scope->is_entangled |=
            access->subscripts[array->dims - 1].stride[level] && outer->iterations > 1;
    }
}

PROGSG__FN void progsg__ports_count(progsg__planner *planner) {
    const progsg__rules *rules = planner->rules;
    for (int32_t r = 0; r < rules->facts->region_count; r++) planner->parts[r].stamp = 0;
    /* Arrays of one bundle share its bus, so they are counted together. */
    for (int32_t bundle = 0, last = 0; bundle <= last; bundle++)
        for (int32_t i = 0; i < rules->facts->array_count; i++) {
            int32_t own = planner->memories[i].is_bus ? planner->design->arrays[i].bundle : 0;
            last = PROGSG__MAX(last, own);
            for (int32_t g = rules->first_group[i]; own == bundle && g < rules->first_group[i + 1];
                 g++)
                progsg__ports_group(planner, &rules->groups[g]);
        }
}

#endif
