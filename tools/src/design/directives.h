/* Directives: pragmas from the source, from Tcl or generated go in, one at a time; each is checked
 * against the flow, given its meaning and recorded in the space, with the slots that it sets. */
#ifndef PROGSG__DIRECTIVES_H
#define PROGSG__DIRECTIVES_H

#include "accel_pragmas.h"
#include "hls_pragmas.h"

/* Why the values that point gives a directive do not go together; NULL if they do. */
PROGSG__FN const char *progsg__directive_fault(const progsg__facts *facts,
                                               const progsg__directive *directive,
                                               const int32_t *point) {
    if (progsg__directive_absent(directive, point)) return NULL;
    int32_t mode = progsg__operand_value(directive, PROGSG__OPERAND_MODE, point);
    int32_t number = progsg__operand_value(directive, PROGSG__OPERAND_NUMBER, point);
    int32_t dim = progsg__operand_value(directive, PROGSG__OPERAND_DIM, point);
    if (directive->kind == PROGSG__PARAMETER_TILE && mode > 0 && number % mode)
        return "parallel_factor must divide the tile's factor";
    if (directive->kind != PROGSG__PARAMETER_PARTITION) return NULL;
    if ((mode == PROGSG__VALUE_CYCLIC || mode == PROGSG__VALUE_BLOCK) && number < 1)
        return "a cyclic or block partition needs a factor";
    for (int32_t t = 0, first; t < directive->target_count; t++)
        if (progsg__partition_dims(facts, &facts->aliases[directive->targets[t]], dim, &first) >
            first)
            return NULL;
    return directive->target_count && dim > 1 ? "the array has no such dimension" : NULL;
}

/* Merlin takes HLS's trip counts, and reads its `pipeline` as `pipeline flatten`. */
static void progsg__directive_for_merlin(progsg__draft *draft, progsg__directive *directive) {
    const progsg__pragma *pragma = directive->pragma;
    int32_t *mode = &directive->operands[PROGSG__OPERAND_MODE].value;
    if (progsg__value_among(pragma->name, "loop_tripcount")) return;
    if (progsg__value_among(pragma->name, "pipeline") && directive->loop) {
        progsg__hls_pipeline(draft, directive);
        if (*mode != PROGSG__VALUE_OFF) *mode = PROGSG__VALUE_FLATTEN;
        if (!progsg__directive_is_open(directive)) return;
    }
    progsg__fail(draft->job, PROGSG_BAD_INPUT, &pragma->place,
                 "this '#pragma HLS %s' is for plain Vitis, but the target is %s; %s", pragma->name,
                 draft->space->target.name,
                 draft->facts->unit->flow == PROGSG__FLOW_MERLIN
                     ? "write it as an ACCEL pragma, or remove the ACCEL pragmas"
                     : "choose a vitis target");
}

static void progsg__directive_check(progsg__draft *draft, const progsg__directive *directive) {
    const progsg__pragma *pragma = directive->pragma;
    for (int32_t c = 0; c < pragma->clause_count; c++) {
        const progsg__clause *clause = &pragma->clauses[c];
        int is_used = !clause->placeholder;
        for (int i = 0; i < PROGSG__OPERANDS; i++)
            is_used |= directive->operands[i].clause == clause;
        if (!is_used)
            progsg__fail(draft->job, PROGSG_UNSUPPORTED, &clause->place,
                         "auto{%s} cannot stand here; it can be a pipeline's mode or II, a factor, "
                         "or a partition's type or dim",
                         clause->placeholder);
    }
    if (progsg__directive_is_open(directive)) return;
    const char *fault = progsg__directive_fault(draft->facts, directive, NULL);
    if (fault) progsg__fail(draft->job, PROGSG_BAD_SOURCE, &pragma->place, "%s", fault);
}

/* The directive before it in a slot is overridden when this one is its twin from Tcl. */
static void progsg__directive_take(progsg_space *space, int32_t *owner) {
    const progsg__directive *late = &space->directives[space->directive_count - 1];
    progsg__directive *early = *owner ? &space->directives[*owner - 1] : NULL;
    if (early && early != late && late->origin == PROGSG__ORIGIN_TCL && early->kind == late->kind &&
        early->variable == late->variable && early->target_count == late->target_count &&
        early->operands[PROGSG__OPERAND_DIM].value == late->operands[PROGSG__OPERAND_DIM].value)
        early->is_overridden = 1;
    *owner = space->directive_count;
}

/* The same for a directive that has no slot: the source's own about that one thing gives way. */
static void progsg__directive_override(progsg_space *space, const progsg__directive *late) {
    const char *name = late->pragma->name;
    int is_about_data = late->variable && progsg__value_among(name, "interface stream");
    if (!is_about_data && !progsg__value_among(name, "inline dataflow loop_flatten loop_tripcount"))
        return;
    for (progsg__directive *early = space->directives; early->origin == PROGSG__ORIGIN_SOURCE;
         early++)
        early->is_overridden |= early->function == late->function &&
                                early->variable == late->variable &&
                                (is_about_data ? early->target_count && late->target_count &&
                                                     early->targets[0] == late->targets[0]
                                               : early->loop == late->loop) &&
                                progsg__value_among(early->pragma->name, name) &&
                                !progsg__clause_is_set(early->pragma, "recursive region") &&
                                !progsg__clause_is_set(late->pragma, "recursive region");
}

static void progsg__directive_record(progsg__draft *draft, const progsg__directive *directive) {
    progsg_space *space = draft->space;
    *PROGSG__APPEND(draft->job, &draft->job->keep, progsg__directive, space->directives,
                    space->directive_count) = *directive;
    if (directive->origin == PROGSG__ORIGIN_TCL) progsg__directive_override(space, directive);
    for (int32_t t = 0; directive->kind != PROGSG__PARAMETER_OTHER && t < directive->target_count;
         t++) {
        int32_t target = directive->targets[t], d;
        if (directive->kind != PROGSG__PARAMETER_PARTITION) {
            progsg__directive_take(space, &draft->loop_owners[target][directive->kind]);
            if (directive->kind == PROGSG__PARAMETER_TILE &&
                directive->operands[PROGSG__OPERAND_MODE].clause)
                progsg__directive_take(space,
                                       &draft->loop_owners[target][PROGSG__PARAMETER_UNROLL]);
            continue;
        }
        const progsg__alias *alias = &draft->facts->aliases[target];
        int32_t dim = directive->operands[PROGSG__OPERAND_DIM].value;
        for (int32_t end = progsg__partition_dims(draft->facts, alias, dim, &d); d < end; d++)
            progsg__directive_take(space, &draft->array_owners[alias->array][d]);
    }
}

PROGSG__FN progsg__directive progsg__directive_make(const progsg__pragma *pragma,
                                                    progsg__origin origin,
                                                    const progsg__function *function,
                                                    const progsg__stmt *loop) {
    progsg__directive directive;
    memset(&directive, 0, sizeof directive);
    directive.kind = PROGSG__PARAMETER_OTHER;
    directive.origin = origin;
    directive.pragma = pragma;
    directive.function = function;
    directive.loop = loop;
    directive.gate = -1;
    for (int i = 0; i < PROGSG__OPERANDS; i++) {
        directive.operands[i].parameter = -1;
        directive.operands[i].value = PROGSG__VALUE_NA;
    }
    return directive;
}

/* Unless the directive has its variable already, draft->outline must be its function's. */
PROGSG__FN void progsg__directive_add(progsg__draft *draft, progsg__directive directive) {
    const progsg__pragma *pragma = directive.pragma;
    int is_merlin = draft->space->target.flow == PROGSG__FLOW_MERLIN;
    if (pragma->flow == PROGSG__FLOW_VITIS && is_merlin)
        progsg__directive_for_merlin(draft, &directive);
    else if (pragma->flow == PROGSG__FLOW_VITIS)
        progsg__hls_read(draft, &directive);
    else if (is_merlin)
        progsg__accel_read(draft, &directive);
    else if (!progsg__value_among(pragma->name, "kernel"))
        progsg__fail(
            draft->job, PROGSG_BAD_INPUT, &pragma->place,
            "'#pragma ACCEL %s' is for Merlin, but the target is %s; choose a merlin target",
            pragma->name, draft->space->target.name);
    progsg__directive_check(draft, &directive);
    progsg__directive_record(draft, &directive);
}

/* Merlin's `parallel flatten` unrolls every loop inside, whatever that loop's own pragmas say. */
static void progsg__directive_imply(progsg__draft *draft, progsg__directive outer) {
    const progsg__region *regions = draft->facts->regions;
    progsg__directive inner =
        progsg__directive_make(outer.pragma, PROGSG__ORIGIN_IMPLIED, outer.function, outer.loop);
    inner.kind = PROGSG__PARAMETER_UNROLL;
    for (int32_t t = 0; t < outer.target_count; t++)
        for (int32_t r = outer.targets[t] + 1; r < regions[outer.targets[t]].end; r++)
            if (regions[r].kind == PROGSG__REGION_LOOP) progsg__draft_target(draft, &inner, r);
    progsg__directive_record(draft, &inner);
}

/* Reads every pragma of the source, those of loops that never run too. */
PROGSG__FN void progsg__directive_read_source(progsg__draft *draft) {
    progsg_space *space = draft->space;
    for (int32_t f = 0; f < draft->facts->unit->function_count; f++) {
        const progsg__outline *outline = draft->outline = &draft->outlines[f];
        for (int32_t l = -1; l < outline->loop_count; l++) {
            const progsg__stmt *loop = l < 0 ? NULL : outline->loops[l];
            for (const progsg__pragma *pragma = loop ? loop->pragmas : outline->function->pragmas;
                 pragma; pragma = pragma->next)
                progsg__directive_add(draft, progsg__directive_make(pragma, PROGSG__ORIGIN_SOURCE,
                                                                    outline->function, loop));
        }
    }
    for (int32_t d = 0; d < space->directive_count; d++)
        if (space->directives[d].kind == PROGSG__PARAMETER_UNROLL &&
            space->directives[d].operands[PROGSG__OPERAND_MODE].value == PROGSG__VALUE_FLATTEN)
            progsg__directive_imply(draft, space->directives[d]);
}

/* A pragma with room for capacity clauses, which is not in the source. */
PROGSG__FN progsg__pragma *progsg__pragma_make(progsg__job *job, progsg__flow flow,
                                               const char *name, progsg__place place,
                                               int32_t capacity, progsg__clause **clauses) {
    progsg__pragma *pragma = PROGSG__KEEP(job, progsg__pragma, 1);
    pragma->flow = flow;
    pragma->name = name;
    pragma->place = place;
    pragma->clauses = *clauses = PROGSG__KEEP(job, progsg__clause, capacity);
    return pragma;
}

/* A clause for such a pragma. text may be auto{ID}. */
PROGSG__FN progsg__clause progsg__clause_make(progsg__job *job, const char *key, const char *text,
                                              progsg__place place) {
    progsg__clause clause = {key, text, NULL, NULL, place, 0};
    size_t size = strlen(text);
    if (size > 5 && progsg__value_spells(text, 5, "auto{") && text[size - 1] == '}')
        clause.placeholder = progsg__keep_text(job, text + 5, size - 6);
    return clause;
}

#endif
