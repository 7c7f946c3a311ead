/* Generated spaces: adds directives with placeholders for the loops and arrays that have none.
 *
 * Loops are numbered breadth first and arrays in the order of the facts, so IDs depend on neither
 * names nor the order of functions. Only what can be written back into the main file gets one. */
#ifndef PROGSG__GENERATE_H
#define PROGSG__GENERATE_H

#include "directives.h"

enum {
    PROGSG__MOST_PIPELINED_COPIES = 4096, /* of an innermost body, under a Vitis pipeline */
    PROGSG__MOST_SPLIT = 256,             /* trips to unroll, or elements to split, completely */
    PROGSG__MOST_UNGOVERNED = 64          /* iterations that may lose their automatic pipeline */
};

/* What holds for a source loop at all of its call sites. */
typedef struct progsg__loop_shape {
    double trips;        /* the most */
    double inner_copies; /* of its innermost body, were all loops inside it unrolled */
    int32_t is_constant, is_canonical, can_tile, has_inner, inner_constant;
} progsg__loop_shape;

PROGSG__FN progsg__loop_shape progsg__generate_shape(const progsg__facts *facts,
                                                     const progsg__directive *directive) {
    progsg__loop_shape shape = {1, 1, 1, 1, 1, 0, 1};
    for (int32_t t = 0; t < directive->target_count; t++) {
        const progsg__region *loop = &facts->regions[directive->targets[t]];
        double copies[PROGSG__MAX_LEVELS + 1];
        shape.trips = PROGSG__MAX(shape.trips, loop->trips);
        shape.is_constant &= loop->is_constant != 0;
        shape.is_canonical &= loop->is_canonical != 0;
        shape.can_tile &= loop->is_canonical && loop->starts_constant && loop->step == 1;
        copies[loop->levels] = 1;
        for (const progsg__region *inner = loop + 1; inner < facts->regions + loop->end; inner++) {
            if (inner->kind != PROGSG__REGION_LOOP) continue;
            copies[inner->levels] = PROGSG__MIN(copies[inner->levels - 1] * inner->trips, 1e18);
            shape.inner_copies = PROGSG__MAX(shape.inner_copies, copies[inner->levels]);
            shape.inner_constant &= inner->is_constant != 0;
            shape.has_inner = 1;
        }
    }
    return shape;
}

/* The last directive of that kind on a region, or NULL. */
PROGSG__FN const progsg__directive *
progsg__generate_owner(const progsg__draft *draft, int32_t region, progsg__parameter_kind kind) {
    int32_t owner = draft->loop_owners[region][kind];
    return owner ? &draft->space->directives[owner - 1] : NULL;
}

/* Whether a pragma without placeholders has the tool unroll every loop inside this region. */
PROGSG__FN int progsg__generate_flattens(const progsg__draft *draft, int32_t region) {
    const progsg__directive *pipeline =
        progsg__generate_owner(draft, region, PROGSG__PARAMETER_PIPELINE);
    if (!pipeline) return 0;
    const progsg__operand *mode = &pipeline->operands[PROGSG__OPERAND_MODE];
    if (draft->space->target.flow == PROGSG__FLOW_MERLIN)
        return mode->value == PROGSG__VALUE_FLATTEN;
    return !progsg__directive_is_open(pipeline) && mode->value != PROGSG__VALUE_OFF;
}

/* Whether the source's own pragmas leave nothing to choose for a loop. */
static int progsg__generate_is_settled(const progsg__draft *draft, const progsg__directive *loop) {
    const progsg__directive *unroll =
        progsg__generate_owner(draft, loop->targets[0], PROGSG__PARAMETER_UNROLL);
    if (unroll && unroll->kind == PROGSG__PARAMETER_UNROLL &&
        !unroll->operands[PROGSG__OPERAND_NUMBER].clause &&
        unroll->operands[PROGSG__OPERAND_MODE].value != PROGSG__VALUE_OFF)
        return 1;
    for (int32_t t = 0; t < loop->target_count; t++) {
        int32_t r = draft->facts->regions[loop->targets[t]].parent;
        while (r >= 0 && !progsg__generate_flattens(draft, r)) r = draft->facts->regions[r].parent;
        if (r < 0) return 0;
    }
    return 1;
}

static int progsg__generate_suits(const progsg__draft *draft, const progsg__directive *loop,
                                  const progsg__loop_shape *shape, progsg__parameter_kind kind) {
    int is_merlin = draft->space->target.flow == PROGSG__FLOW_MERLIN;
    int is_for = loop->loop->kind == PROGSG__STMT_FOR;
    if (draft->loop_owners[loop->targets[0]][kind] ||
        draft->space->fixed.regions[loop->targets[0]].dataflow)
        return 0;
    if (kind == PROGSG__PARAMETER_PIPELINE) return !is_merlin || shape->has_inner;
    if (kind == PROGSG__PARAMETER_TILE)
        return is_merlin && is_for && shape->has_inner && shape->is_constant && shape->can_tile &&
               shape->trips >= 4;
    return shape->trips >= 2 && (is_for || !is_merlin) &&
           (shape->is_constant || (shape->is_canonical && !shape->has_inner));
}

/* Returns whether the loop of this region got any directive. */
static int progsg__generate_loop(progsg__draft *draft, const progsg__region *region, int number) {
    static const progsg__parameter_kind kinds[] = {
        PROGSG__PARAMETER_PIPELINE, PROGSG__PARAMETER_TILE, PROGSG__PARAMETER_UNROLL};
    static const char *const ids[] = {"PIPE", "TILE", "PARA"};
    progsg__job *job = draft->job;
    progsg__flow flow = draft->space->target.flow;
    const char *names[] = {"pipeline", "tile", flow == PROGSG__FLOW_MERLIN ? "parallel" : "unroll"};
    int32_t count = draft->space->directive_count;
    progsg__directive loop =
        progsg__directive_make(NULL, PROGSG__ORIGIN_GENERATED, region->function, region->loop);
    progsg__draft_target_regions(draft, &loop, region->loop);
    if (progsg__generate_is_settled(draft, &loop)) return 0;
    progsg__loop_shape shape = progsg__generate_shape(draft->facts, &loop);
    for (int k = 0; k < PROGSG__COUNT(kinds); k++) {
        if (!progsg__generate_suits(draft, &loop, &shape, kinds[k])) continue;
        progsg__clause *clauses;
        progsg__pragma *pragma =
            progsg__pragma_make(job, flow, names[k], region->place, 1, &clauses);
        clauses[pragma->clause_count++] = progsg__clause_make(
            job, k ? "factor" : "", progsg__draft_text(job, "auto{__%s__L%d}", ids[k], number),
            region->place);
        progsg__directive_add(draft, progsg__directive_make(pragma, PROGSG__ORIGIN_GENERATED,
                                                            region->function, region->loop));
    }
    return draft->space->directive_count > count;
}

/* For each variable, the function whose body takes pragmas about it. A function that has no
 * region gives NULL, since a pragma would make one of it and so change the estimate. */
static const progsg__function **progsg__generate_homes(progsg__draft *draft) {
    const progsg__facts *facts = draft->facts;
    const progsg__unit *unit = facts->unit;
    const progsg__function **homes =
        PROGSG__TEMP(draft->job, const progsg__function *, unit->variable_count);
    for (int32_t a = 0; a < facts->alias_count; a++)
        if (facts->aliases[a].variable->storage == PROGSG__STORAGE_STATIC)
            homes[facts->aliases[a].variable->id] = unit->functions[0];
    for (const progsg__outline *outline = draft->outlines;
         outline < draft->outlines + unit->function_count; outline++) {
        int32_t r = 0;
        while (r < facts->region_count && (facts->regions[r].function != outline->function ||
                                           (r && facts->regions[r].kind != PROGSG__REGION_CALL)))
            r++;
        for (int32_t v = 0; v < outline->variable_count; v++)
            homes[outline->variables[v]->id] = r < facts->region_count ? outline->function : NULL;
    }
    return homes;
}

static int progsg__generate_can_partition(const progsg__draft *draft, int32_t index) {
    const progsg__array *array = &draft->facts->arrays[index];
    const progsg__variable *variable = array->variable;
    const progsg__array_choice *fixed = &draft->space->fixed.arrays[index];
    if (!variable || array->in_struct || array->kind == PROGSG__ARRAY_STREAM || fixed->bundle ||
        fixed->is_fifo || draft->variable_alias[variable->origin] < 0 ||
        variable->after.file != draft->facts->unit->file)
        return 0;
    const progsg__type *type = variable->declared ? variable->declared : variable->type;
    return type->kind == PROGSG__TYPE_ARRAY && type->length > 0;
}

/* Returns whether the array got any directive. Its copies at other call sites share them. */
static int progsg__generate_array(progsg__draft *draft, int32_t index, int number,
                                  const progsg__function *const *homes) {
    progsg__job *job = draft->job;
    const progsg__array *array = &draft->facts->arrays[index];
    const progsg__variable *variable = array->variable;
    int32_t count = draft->space->directive_count;
    if (!progsg__generate_can_partition(draft, index) || !homes[variable->id]) return 0;
    for (int32_t d = 0; d < array->dims; d++) {
        int is_taken = array->extent[d] < 2;
        for (int32_t a = draft->variable_alias[variable->origin]; a >= 0; a = draft->next_alias[a])
            is_taken |= draft->array_owners[draft->facts->aliases[a].array][d] != 0;
        if (is_taken) continue;
        progsg__clause *clauses;
        progsg__place place = variable->place;
        progsg__pragma *pragma =
            progsg__pragma_make(job, PROGSG__FLOW_VITIS, "array_partition", place, 3, &clauses);
        const char *id = progsg__draft_text(job, "auto{__PART__A%d_D%d}", number, d + 1);
        clauses[0] = progsg__clause_make(job, "variable", variable->name, place);
        clauses[1] = progsg__clause_make(job, "type", id, place);
        clauses[2] = progsg__clause_make(job, "dim", progsg__draft_text(job, "%d", d + 1), place);
        pragma->clause_count = 3;
        progsg__directive directive =
            progsg__directive_make(pragma, PROGSG__ORIGIN_GENERATED, homes[variable->id], NULL);
        directive.variable = variable;
        progsg__directive_add(draft, directive);
    }
    return draft->space->directive_count > count;
}

/* Whether the program spells a loop out, which a constructor or the library does not. */
static int progsg__generate_is_written(const progsg__region *loop) {
    return loop->loop->span.end && strcmp(loop->place.file->name, "<built-in>") != 0;
}

/* Whether pragmas decide every loop that matters. None can reach a memcpy, or a loop in a macro or
 * a header, and only the tool's automatic pipelining speeds those up. */
static int progsg__generate_governs_all(progsg__draft *draft) {
    const progsg__facts *facts = draft->facts;
    double *visits = PROGSG__TEMP(draft->job, double, facts->region_count), ungoverned = 0;
    visits[0] = 1;
    for (int32_t r = 1; r < facts->region_count; r++) {
        const progsg__region *region = &facts->regions[r];
        if (!progsg__generate_flattens(draft, region->parent))
            visits[r] = visits[region->parent] * region->trips;
        if (region->kind == PROGSG__REGION_LOOP && !draft->space->fixed.regions[r].dataflow &&
            !draft->loop_owners[r][PROGSG__PARAMETER_PIPELINE] &&
            !draft->loop_owners[r][PROGSG__PARAMETER_UNROLL])
            ungoverned += visits[r];
    }
    return ungoverned <= (double)PROGSG__MOST_UNGOVERNED;
}

PROGSG__FN void progsg__generate(progsg__draft *draft) {
    const progsg__facts *facts = draft->facts;
    int loops = 0, arrays = 0;
    for (int32_t levels = 1; levels <= PROGSG__MAX_LEVELS; levels++) {
        for (int32_t r = 0; r < facts->region_count; r++) {
            const progsg__region *region = &facts->regions[r];
            if (region->kind != PROGSG__REGION_LOOP || region->levels != levels || !region->loop ||
                draft->loop_region[region->loop->loop_id] != r)
                continue;
            if (region->loop->span.editable && region->loop->place.file == facts->unit->file)
                loops += progsg__generate_loop(draft, region, loops);
            else if (progsg__generate_is_written(region))
                progsg__draft_note(
                    draft, region->place,
                    "this loop gets no parameters: it is in a macro or another file");
        }
    }
    if (draft->space->target.flow != PROGSG__FLOW_VITIS) return;
    draft->space->target.no_auto |= progsg__generate_governs_all(draft);
    const progsg__function **homes = progsg__generate_homes(draft);
    for (int32_t a = 0; a < facts->array_count; a++)
        arrays += progsg__generate_array(draft, a, arrays, homes);
}

#endif
