/* What the flow rules work out once for a kernel and target: each operation's hardware, the
 * length of each recurrence, and accesses gathered into groups that move together. */
#ifndef PROGSG__PROFILE_H
#define PROGSG__PROFILE_H

#include "makeup.h"

/* The longest path from one op to a later one, or -1 if there is none. */
static double progsg__profile_path(const progsg__rules *rules, int32_t start, int32_t end,
                                   double *reach) {
    const progsg__op *ops = rules->facts->ops;
    if (end <= start || end - start >= PROGSG__PATH_WINDOW) return end == start ? 0 : -1;
    reach[0] = 0;
    for (int32_t i = start + 1; i <= end; i++) {
        int is_memory = ops[i].code == PROGSG__OP_LOAD || ops[i].code == PROGSG__OP_STORE;
        double longest = -1;
        for (int k = 0; k < 4; k++) {
            int32_t from = k < 3 ? ops[i].in[k] : ops[i].after;
            if (from >= start && from < i) longest = progsg__max(longest, reach[from - start]);
        }
        reach[i - start] = longest < 0 || is_memory ? longest : longest + rules->hardware[i].cycles;
    }
    return reach[end - start];
}

static int progsg__profile_moves_alike(const progsg__access *a, const progsg__access *b,
                                       int32_t dims) {
    for (int32_t d = 0; d < dims; d++) {
        const progsg__subscript *x = &a->subscripts[d], *y = &b->subscripts[d];
        if (x->unknown != y->unknown || memcmp(x->stride, y->stride, sizeof x->stride) != 0)
            return 0;
    }
    return a->is_store == b->is_store;
}

static int progsg__profile_are_twins(const progsg__facts *facts, const progsg__access *a,
                                     const progsg__access *b) {
    const progsg__region *x = &facts->regions[a->region], *y = &facts->regions[b->region];
    int is_nested = x->parent == b->region || y->parent == a->region;
    if (a->flat.offset != b->flat.offset) return 0;
    if (is_nested) return !(a->varies >> PROGSG__MIN(x->levels, y->levels));
    return x->parent == y->parent && x->trips == y->trips && !facts->arrays[a->array].is_written;
}

static progsg__group *progsg__profile_group(progsg__rules *rules, const progsg__access *access) {
    int32_t dims = rules->facts->arrays[access->array].dims, twin = -1;
    int32_t oldest = rules->group_count - PROGSG__GROUP_WINDOW;
    for (int32_t g = PROGSG__MAX(oldest, rules->first_group[access->array]); g < rules->group_count;
         g++) {
        const progsg__access *first = rules->groups[g].first;
        if (!progsg__profile_moves_alike(first, access, dims)) continue;
        if (first->region == access->region) return &rules->groups[g];
        if (progsg__profile_are_twins(rules->facts, first, access)) twin = g;
    }
    progsg__group *group = &rules->groups[rules->group_count++];
    group->first = access;
    group->twin = twin;
    for (int32_t d = 0; d < dims; d++)
        group->low[d] = group->high[d] = access->subscripts[d].offset;
    return group;
}

/* Returns how many there are. drives may be NULL. */
static size_t progsg__profile_drives(const progsg__rules *rules, progsg__group *group,
                                     progsg__drive *drives) {
    const progsg__access *access = group->first;
    const int64_t limit = (int64_t)1 << 30;
    size_t count = 0;
    group->drives[0] = drives;
    for (int32_t d = 0; d < rules->facts->arrays[access->array].dims; d++) {
        for (int32_t level = 0; access->varies >> level; level++) {
            int64_t stride = access->subscripts[d].stride[level];
            int64_t held = PROGSG__MIN(PROGSG__MAX(stride, -limit), limit);
            progsg__drive drive = {rules->makeups[access->region].around[level],
                                   (int32_t)(access->subscripts[d].irregular >> level & 1),
                                   held < 0 ? -held : held, (double)stride};
            if (!stride && !drive.is_irregular) continue;
            if (drives) drives[count] = drive;
            count++;
        }
        if (drives) group->drives[d + 1] = drives + count;
    }
    return count;
}

static void progsg__profile_sharing(progsg__rules *rules, const progsg__access *access) {
    const progsg__array *array = &rules->facts->arrays[access->array];
    rules->makeups[0].holds_stream |= array->kind == PROGSG__ARRAY_STREAM;
    for (int32_t r = access->region; r > 0; r = rules->facts->regions[r].parent) {
        const progsg__region *region = &rules->facts->regions[r];
        progsg__makeup *makeup = &rules->makeups[r];
        makeup->holds_stream |= array->kind == PROGSG__ARRAY_STREAM;
        makeup->holds_gather |= access->flat.irregular != 0;
        if (array->accesses[0] < region->first_access ||
            array->accesses[array->access_count - 1] >= region->end_access)
            *(access->is_store ? &makeup->writes_shared : &makeup->reads_shared) = 1;
    }
}

static void progsg__profile_halo(progsg__rules *rules, const progsg__group *group) {
    const progsg__access *access = group->first;
    int32_t dims = rules->facts->arrays[access->array].dims;
    for (int32_t d = 0; d < dims; d++)
        for (int32_t level = 0; access->varies >> level; level++) {
            int64_t stride = access->subscripts[d].stride[level];
            progsg__makeup *loop = &rules->makeups[rules->makeups[access->region].around[level]];
            if (!stride) continue;
            loop->has_halo |= (double)(group->high[d] - group->low[d]) >= fabs((double)stride);
            loop->cuts_rows |= d == dims - 1 && (d > 0 || access->varies >> level > 1);
        }
}

/* The length of the rows that a flat index such as i * N + j walks along; 0 for any other. */
static int64_t progsg__profile_pitch(const progsg__access *access) {
    int64_t pitch = 0;
    int has_columns = 0;
    for (int32_t level = 0; access->varies >> level; level++) {
        int64_t stride = access->flat.stride[level];
        if (stride == 1 || stride == -1)
            has_columns = 1;
        else
            pitch = progsg__common_divisor(pitch, stride);
    }
    return has_columns ? pitch : 0;
}

/* Distinct elements that an access touches at least: a loop multiplies them if its stride leaps
 * over all that the loops with smaller strides reach. */
static double progsg__profile_footprint(const progsg__rules *rules, const progsg__access *access) {
    double elements = 1, span = 0;
    if (access->flat.irregular || access->is_guarded) return 1;
    for (;;) {
        double stride = 0, trips = 0;
        for (int32_t level = 0; access->varies >> level; level++) {
            double own = fabs((double)access->flat.stride[level]);
            double count =
                rules->facts->regions[rules->makeups[access->region].around[level]].trips_min;
            if (own > span && count > 1 && (stride <= 0 || own < stride))
                stride = own, trips = count;
        }
        if (stride <= 0) return rules->makeups[access->region].visits > 0 ? elements : 0;
        elements *= trips;
        span += stride * (trips - 1);
    }
}

static void progsg__profile_array(progsg__rules *rules, int32_t index, double *reach) {
    const progsg__array *array = &rules->facts->arrays[index];
    const progsg__access *last_load = NULL;
    rules->first_group[index] = rules->group_count;
    for (int32_t i = 0; i < array->access_count; i++) {
        const progsg__access *access = &rules->facts->accesses[array->accesses[i]];
        progsg__group *group = progsg__profile_group(rules, access);
        rules->group_of[array->accesses[i]] = (int32_t)(group - rules->groups);
        if (!group->count++) progsg__profile_sharing(rules, access);
        rules->footprints[index] =
            progsg__max(rules->footprints[index],
                        progsg__min(array->elements, progsg__profile_footprint(rules, access)));
        rules->pitches[index] =
            array->dims > 1
                ? array->extent[array->dims - 1]
                : progsg__common_divisor(rules->pitches[index], progsg__profile_pitch(access));
        for (int32_t d = 0; d < array->dims; d++) {
            int64_t offset = access->subscripts[d].offset;
            group->low[d] = PROGSG__MIN(group->low[d], offset);
            group->high[d] = PROGSG__MAX(group->high[d], offset);
            group->step[d] =
                progsg__common_divisor(group->step[d], offset - group->first->subscripts[d].offset);
            double span = (double)(group->high[d] - group->low[d]);
            group->distinct[d] =
                progsg__min(group->count, span / progsg__max(1, (double)group->step[d]) + 1);
        }
        if (!access->is_store) last_load = access;
        if (!access->is_store || !last_load) continue;
        group->update_cycles =
            progsg__max(group->update_cycles,
                        1 + progsg__profile_path(rules, last_load->op, access->op, reach));
        rules->groups[rules->group_of[last_load - rules->facts->accesses]].is_updated |=
            last_load->region == access->region;
    }
    rules->first_group[index + 1] = rules->group_count;
    for (int32_t g = rules->first_group[index]; g < rules->group_count; g++)
        progsg__profile_halo(rules, &rules->groups[g]);
}

static void progsg__profile_op(progsg__rules *rules, int32_t index) {
    const progsg__op *op = &rules->facts->ops[index];
    progsg__hardware *unit = &rules->hardware[index];
    progsg__makeup *makeup = &rules->makeups[op->region];
    *unit = progsg__hardware_of(rules->facts->ops, op, &rules->traits, rules->target.clock_ns);
    if (unit->core >= PROGSG__CORE_DIV && op->code != PROGSG__OP_COMPARE)
        unit->cycles = floor(0.5 + unit->cycles * rules->traits.heavy_scale);
    if (op->code == PROGSG__OP_LOAD || op->code == PROGSG__OP_STORE) {
        const progsg__access *access = &rules->facts->accesses[op->access];
        makeup->memory_ops++;
        makeup->is_gather |= access->flat.irregular != 0;
        makeup->is_guarded |= access->is_guarded;
        makeup->guards_store |= access->is_guarded && access->is_store;
        int moves = (access->varies & progsg__level_bit(&rules->facts->regions[op->region])) != 0;
        makeup->stores_rows |=
            access->is_store && moves && rules->facts->arrays[access->array].dims > 1;
        makeup->invariant_stores += access->is_store && !moves;
    }
    makeup->float_ops += unit->core >= 0 && unit->core < PROGSG__CORE_DIV;
    makeup->heavy_ops += unit->core >= PROGSG__CORE_DIV;
    makeup->subtractions +=
        op->code == PROGSG__OP_ADD && op->is_float && op->expr && op->expr->op == PROGSG__DO_SUB;
    makeup->integer_ops += unit->lut > 0 && !op->is_index;
    if (op->varies & progsg__level_bit(&rules->facts->regions[op->region])) return;
    makeup->invariant_ops += unit->core >= 0 || op->code == PROGSG__OP_LOAD;
}

/* In a loop with variable bounds, a tool cannot tell the element that it accumulates from the other
 * elements that it reads, as in a[i][j] -= a[i][k] * a[k][j]. The longest path from one of those.
 */
static double progsg__profile_alias(const progsg__rules *rules,
                                    const progsg__dependence *dependence, double *reach) {
    const progsg__facts *facts = rules->facts;
    const progsg__region *loop = &facts->regions[dependence->region];
    if (dependence->array < 0 || !dependence->is_fixed || loop->is_constant) return 0;
    int32_t store = facts->ops[dependence->from].access;
    double longest = 0;
    for (int32_t i = PROGSG__MAX(loop->first_access, store - PROGSG__GROUP_WINDOW); i < store;
         i++) {
        const progsg__access *access = &facts->accesses[i];
        if (access->array == dependence->array && !access->is_store &&
            access->region == dependence->region && (access->varies & progsg__level_bit(loop)))
            longest = progsg__max(longest,
                                  progsg__profile_path(rules, access->op, dependence->from, reach));
    }
    return longest;
}

static void progsg__profile_dependence(progsg__rules *rules, int32_t index, double *reach) {
    const progsg__dependence *dependence = &rules->facts->dependences[index];
    progsg__makeup *makeup = &rules->makeups[dependence->region];
    rules->chain_cycles[index] = -1;
    if (dependence->kind != PROGSG__DEPENDENCE_FLOW || dependence->is_covered) {
        makeup->array_order++;
        return;
    }
    if (rules->facts->ops[dependence->to].is_index) return;
    rules->chain_cycles[index] =
        progsg__profile_path(rules, dependence->to, dependence->from, reach);
    rules->alias_cycles[index] = progsg__profile_alias(rules, dependence, reach);
    makeup->reductions += dependence->reduction >= 0;
    ++*(dependence->array < 0 ? &makeup->scalar_flow : &makeup->array_flow);
}

static void progsg__profile_critical_path(progsg__rules *rules, int32_t r, double *ready) {
    const progsg__region *region = &rules->facts->regions[r];
    for (int32_t i = region->first_op; i < region->end_op; i++) {
        const progsg__op *op = &rules->facts->ops[i];
        ready[i] = 0;
        for (int k = 0; k < 3; k++)
            if (op->in[k] >= region->first_op && op->in[k] < i)
                ready[i] = progsg__max(ready[i], ready[op->in[k]]);
        ready[i] += op->is_index ? 0 : rules->hardware[i].cycles;
        rules->makeups[r].path = progsg__max(rules->makeups[r].path, ready[i]);
    }
}

static int progsg__profile_are_apart(const progsg__facts *facts, const progsg__region *first,
                                     const progsg__region *last) {
    for (int32_t i = last->first_access; i < last->end_access; i++) {
        int32_t earliest = facts->arrays[facts->accesses[i].array].accesses[0];
        if (earliest >= first->first_access && earliest < first->end_access) return 0;
    }
    return 1;
}

/* A child waits for the earlier ones whose arrays it uses or whose results it reads. Those that
 * wait equally long form a wave. after has an entry for each array and then each op. */
static void progsg__profile_waves(progsg__rules *rules, int32_t r, int32_t *after,
                                  int32_t *leaders) {
    const progsg__facts *facts = rules->facts;
    const progsg__region *parent = &facts->regions[r];
    int32_t *results = after + facts->array_count, waves = 0, op = parent->first_op;
    for (int32_t i = parent->first_access; i < parent->end_access; i++)
        after[facts->accesses[i].array] = 0;
    for (int32_t c = r + 1; c < parent->end; c = facts->regions[c].end) {
        const progsg__region *child = &facts->regions[c];
        int32_t wave = 0;
        if (child->end == parent->end && c > r + 1)
            rules->makeups[c].first_is_free =
                progsg__profile_are_apart(facts, &facts->regions[r + 1], child);
        for (; op < child->end_op; op++) {
            const progsg__op *user = &facts->ops[op];
            int is_access = user->code == PROGSG__OP_LOAD || user->code == PROGSG__OP_STORE;
            results[op] = is_access ? after[facts->accesses[user->access].array] : 0;
            for (int k = 0; k < 3; k++)
                if (user->in[k] >= parent->first_op && user->in[k] < op)
                    results[op] = PROGSG__MAX(results[op], results[user->in[k]]);
            if (op >= child->first_op) wave = PROGSG__MAX(wave, results[op]);
        }
        if (wave == waves) leaders[waves++] = c;
        rules->makeups[c].wave =
            child->kind == PROGSG__REGION_ARM ? child->first_arm : leaders[wave];
        for (int32_t i = child->first_op; i < child->end_op; i++) results[i] = wave + 1;
        for (int32_t i = child->first_access; i < child->end_access; i++)
            if (!progsg__has_own_buffers(rules, facts->accesses[i].array))
                after[facts->accesses[i].array] = wave + 1;
    }
    rules->makeups[r].waves = waves;
}

PROGSG__FN const progsg__rules *progsg__rules_prepare(progsg__job *job, const progsg__facts *facts,
                                                      const progsg__target *target) {
    progsg__rules *rules = PROGSG__KEEP(job, progsg__rules, 1);
    double *reach = PROGSG__TEMP(job, double, PROGSG__PATH_WINDOW);
    rules->facts = facts;
    rules->target = *target;
    rules->traits = progsg__traits_of(target->tool);
    rules->hardware = PROGSG__KEEP(job, progsg__hardware, facts->op_count);
    rules->chain_cycles = PROGSG__KEEP(job, double, facts->dependence_count);
    rules->makeups = PROGSG__KEEP(job, progsg__makeup, facts->region_count);
    rules->groups = PROGSG__KEEP(job, progsg__group, facts->access_count);
    rules->group_of = PROGSG__KEEP(job, int32_t, facts->access_count);
    rules->first_group = PROGSG__KEEP(job, int32_t, facts->array_count + 1);
    rules->pitches = PROGSG__KEEP(job, int64_t, facts->array_count);
    rules->footprints = PROGSG__KEEP(job, double, facts->array_count);
    rules->alias_cycles = PROGSG__KEEP(job, double, facts->dependence_count);
    rules->makeups[0].visits = 1;
    for (int32_t r = 1; r < facts->region_count; r++) {
        const progsg__region *region = &facts->regions[r];
        progsg__makeup *makeup = &rules->makeups[r], *parent = &rules->makeups[region->parent];
        memcpy(makeup->around, parent->around, sizeof makeup->around);
        if (region->kind == PROGSG__REGION_LOOP) makeup->around[region->levels - 1] = r;
        parent->only_child = parent->children++ ? 0 : r;
        makeup->visits = parent->visits * region->trips;
    }
    for (int32_t i = 0; i < facts->op_count; i++) progsg__profile_op(rules, i);
    for (int32_t i = 0; i < facts->array_count; i++) progsg__profile_array(rules, i, reach);
    for (progsg__group *group = rules->groups; group < rules->groups + rules->group_count;
         group++) {
        size_t count = progsg__profile_drives(rules, group, NULL);
        progsg__profile_drives(rules, group, PROGSG__KEEP(job, progsg__drive, count + 1));
    }
    for (int32_t i = 0; i < facts->dependence_count; i++)
        progsg__profile_dependence(rules, i, reach);
    int32_t *after = PROGSG__TEMP(job, int32_t, facts->array_count + facts->op_count);
    int32_t *leaders = PROGSG__TEMP(job, int32_t, facts->region_count);
    double *ready = PROGSG__TEMP(job, double, facts->op_count);
    for (int32_t r = 0; r < facts->region_count; r++) {
        progsg__profile_waves(rules, r, after, leaders);
        progsg__profile_critical_path(rules, r, ready);
    }
    return rules;
}

#endif
