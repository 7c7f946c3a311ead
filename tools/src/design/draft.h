/* A space under construction: the ways from a source's loops, functions and names to the regions
 * and arrays of its facts, and the steps that reading any directive shares. */
#ifndef PROGSG__DRAFT_H
#define PROGSG__DRAFT_H

#include "operands.h"
#include "outline.h"

enum { PROGSG__LOOP_KINDS = PROGSG__PARAMETER_PARTITION };

typedef struct progsg__draft {
    progsg__job *job;
    progsg_space *space;
    const progsg__facts *facts;
    progsg__outline *outlines;      /* one for each of the unit's functions */
    const progsg__outline *outline; /* of the directive being read */

    /* Lists in order, which -1 ends: each source loop's regions, each variable's aliases. */
    int32_t *loop_region, *next_region, *variable_alias, *next_alias;

    /* 1 + the last directive of each kind on each region, and on each dimension of each array. */
    int32_t (*loop_owners)[PROGSG__LOOP_KINDS];
    int32_t (*array_owners)[PROGSG__MAX_DIMS];

    uint8_t *waived, *reduced;
    const char **bundles; /* for each array: the name of its m_axi bundle, or NULL */
} progsg__draft;

static int32_t *progsg__draft_list_ends(progsg__job *job, int32_t count) {
    return (int32_t *)memset(PROGSG__TEMP(job, int32_t, count), -1,
                             (size_t)count * sizeof(int32_t));
}

PROGSG__FN progsg__draft progsg__draft_begin(progsg__job *job, progsg_space *space) {
    const progsg__facts *facts = space->facts;
    progsg__draft draft;
    memset(&draft, 0, sizeof draft);
    draft.job = job;
    draft.space = space;
    draft.facts = facts;
    draft.outlines = progsg__outline_unit(job, facts->unit);
    draft.loop_region = progsg__draft_list_ends(job, facts->unit->loop_count);
    draft.next_region = progsg__draft_list_ends(job, facts->region_count);
    for (int32_t r = facts->region_count - 1; r >= 0; r--) {
        const progsg__region *region = &facts->regions[r];
        if (region->kind != PROGSG__REGION_LOOP || !region->loop) continue;
        draft.next_region[r] = draft.loop_region[region->loop->loop_id];
        draft.loop_region[region->loop->loop_id] = r;
    }
    draft.variable_alias = progsg__draft_list_ends(job, facts->unit->variable_count);
    draft.next_alias = progsg__draft_list_ends(job, facts->alias_count);
    for (int32_t a = facts->alias_count - 1; a >= 0; a--) {
        draft.next_alias[a] = draft.variable_alias[facts->aliases[a].variable->origin];
        draft.variable_alias[facts->aliases[a].variable->origin] = a;
    }
    draft.loop_owners = (int32_t(*)[PROGSG__LOOP_KINDS])progsg__push(
        job, &job->scratch, (size_t)facts->region_count, sizeof *draft.loop_owners);
    draft.array_owners = (int32_t(*)[PROGSG__MAX_DIMS])progsg__push(
        job, &job->scratch, (size_t)facts->array_count, sizeof *draft.array_owners);
    draft.bundles = PROGSG__TEMP(job, const char *, facts->array_count);
    space->fixed = progsg__design_create(job, space);
    space->fixed.waived = draft.waived = PROGSG__KEEP(job, uint8_t, facts->dependence_count);
    space->fixed.reduced = draft.reduced = PROGSG__KEEP(job, uint8_t, facts->dependence_count);
    return draft;
}

/* Formats a short text into job->keep. */
PROGSG__PRINTF(2)
PROGSG__FN const char *progsg__draft_text(progsg__job *job, const char *format, ...) {
    char text[256];
    progsg__writer out = progsg__writer_make(text, sizeof text);
    va_list list;
    va_start(list, format);
    progsg__write_list(&out, format, list);
    va_end(list);
    return progsg__keep_text(job, text, strlen(text));
}

/* text and the place's file must last as long as the space. */
PROGSG__FN progsg_note *progsg__draft_note(progsg__draft *draft, progsg__place place,
                                           const char *text) {
    progsg_space *space = draft->space;
    for (int32_t i = PROGSG__MAX(space->note_count - 64, 0); i < space->note_count; i++)
        if (space->notes[i].line == place.line && strcmp(space->notes[i].text, text) == 0)
            return &space->notes[i];
    progsg_note *note =
        PROGSG__APPEND(draft->job, &draft->job->keep, progsg_note, space->notes, space->note_count);
    note->file = place.file ? place.file->name : "";
    note->line = place.file ? place.line : 0;
    note->text = text;
    return note;
}

/* Notes that a directive has no effect on estimates, and why. */
PROGSG__FN void progsg__draft_ignore(progsg__draft *draft, const progsg__directive *directive,
                                     const char *why) {
    progsg__draft_note(
        draft, directive->pragma->place,
        progsg__draft_text(draft->job, "'%s' is ignored: %s", directive->pragma->name, why));
}

/* ---- What a directive governs ---- */

PROGSG__FN void progsg__draft_target(progsg__draft *draft, progsg__directive *directive,
                                     int32_t target) {
    *PROGSG__APPEND(draft->job, &draft->job->keep, int32_t, directive->targets,
                    directive->target_count) = target;
}

/* Whether a directive holds in a function. A pragma in a template is read once for each instance;
 * any other directive holds in all of them. */
static int progsg__draft_holds_in(const progsg__directive *directive,
                                  const progsg__function *function) {
    const progsg__function *own = directive->function;
    return function == own ||
           (directive->origin != PROGSG__ORIGIN_SOURCE && own->is_generic &&
            function->place.file == own->place.file && function->place.offset == own->place.offset);
}

/* Makes its targets the regions of loop, or with NULL those of its function, at every call site. */
PROGSG__FN void progsg__draft_target_regions(progsg__draft *draft, progsg__directive *directive,
                                             const progsg__stmt *loop) {
    const progsg__facts *facts = draft->facts;
    for (int32_t r = loop ? draft->loop_region[loop->loop_id] : -1; r >= 0;
         r = draft->next_region[r])
        if (progsg__draft_holds_in(directive, facts->regions[r].function))
            progsg__draft_target(draft, directive, r);
    for (int32_t r = 0; !loop && r < facts->region_count; r++)
        if (progsg__draft_holds_in(directive, facts->regions[r].function) &&
            (r == 0 || facts->regions[r].kind == PROGSG__REGION_CALL))
            progsg__draft_target(draft, directive, r);
}

/* The variable at the root of a clause's value, as in `a` or `s->buffer`; NULL if there is none. */
PROGSG__FN const progsg__variable *progsg__draft_variable(progsg__draft *draft,
                                                          const progsg__clause *clause) {
    const progsg__expr *root = clause->value;
    while (root && root->kind != PROGSG__EXPR_VARIABLE) root = root->a;
    if (root) return root->variable;
    size_t size = strcspn(clause->text, ".-[ ");
    char *name = PROGSG__TEMP(draft->job, char, size + 1);
    return progsg__outline_variable(draft->outline, draft->facts,
                                    (const char *)memcpy(name, clause->text, size));
}

/* Whether a clause such as `variable=s.buffer` leaves out this one of its variable's arrays. */
static int progsg__draft_other_field(const progsg__clause *clause, const progsg__array *array) {
    const char *field = clause->text + strlen(clause->text);
    while (field > clause->text && field[-1] != '.' && field[-1] != '>') field--;
    int is_implied = clause->value && clause->value->kind == PROGSG__EXPR_MEMBER; /* this-> */
    if ((field == clause->text && !is_implied) || !array->in_struct) return 0;
    size_t size = strcspn(field, "[ ");
    for (const char *at = array->name; (at = strchr(at, '.')) != NULL;)
        if (strncmp(++at, field, size) == 0 && (!at[size] || at[size] == '.')) return 0;
    return 1;
}

/* The aliases that a clause names, one after another: pass -1 for the first. -1 ends. */
PROGSG__FN int32_t progsg__draft_next_alias(const progsg__draft *draft,
                                            const progsg__variable *variable,
                                            const progsg__clause *clause, int32_t alias) {
    const progsg__facts *facts = draft->facts;
    do alias = alias < 0 ? draft->variable_alias[variable->origin] : draft->next_alias[alias];
    while (alias >= 0 &&
           ((clause->value && facts->aliases[alias].variable != variable) ||
            progsg__draft_other_field(clause, &facts->arrays[facts->aliases[alias].array])));
    return alias;
}

/* Sets the variable that the directive names under key, and its aliases as the targets.
 * A scalar, or an array that nothing uses, has none. */
PROGSG__FN void progsg__draft_target_aliases(progsg__draft *draft, progsg__directive *directive,
                                             const char *key) {
    const progsg__pragma *pragma = directive->pragma;
    const progsg__clause *clause = progsg__clause_find(pragma, key);
    if (!clause || !*clause->text)
        progsg__fail(draft->job, PROGSG_BAD_SOURCE, &pragma->place, "'%s' needs %s=NAME",
                     pragma->name, key);
    if (!directive->variable) directive->variable = progsg__draft_variable(draft, clause);
    if (!directive->variable)
        progsg__fail(draft->job, PROGSG_BAD_SOURCE, &clause->place,
                     "'%s' names '%s', which is no variable of function '%s'", pragma->name,
                     clause->text, directive->function->name);
    for (int32_t a = -1;
         (a = progsg__draft_next_alias(draft, directive->variable, clause, a)) >= 0;)
        progsg__draft_target(draft, directive, a);
    const progsg__facts *facts = draft->facts; /* a directive changes nothing about streams */
    if (!directive->target_count ||
        facts->arrays[facts->aliases[directive->targets[0]].array].kind != PROGSG__ARRAY_STREAM)
        progsg__clause_check_single(draft->job, pragma, clause, 0);
}

/* Sets flags for the dependences of the given kinds (a bit each) that the directive's loop, or
 * every loop of its function, carries through the variable of clause; with NULL, through arrays. */
PROGSG__FN void progsg__draft_mark(progsg__draft *draft, const progsg__directive *directive,
                                   const progsg__clause *clause, int kinds, uint8_t *flags) {
    const progsg__facts *facts = draft->facts;
    const progsg__variable *variable = clause ? progsg__draft_variable(draft, clause) : NULL;
    progsg__clause_check_single(draft->job, directive->pragma, clause, flags == draft->reduced);
    if (clause && !variable) {
        progsg__draft_note(
            draft, clause->place,
            progsg__draft_text(draft->job, "'%s' names no variable, and is ignored", clause->text));
        return;
    }
    for (int32_t t = 0; t < directive->target_count; t++) {
        int32_t first = directive->targets[t];
        int32_t end = directive->loop ? first + 1 : facts->regions[first].end;
        for (const progsg__region *r = facts->regions + first; r < facts->regions + end; r++) {
            for (int32_t d = r->first_dependence; d < r->end_dependence; d++) {
                const progsg__dependence *dependence = &facts->dependences[d];
                int named = variable ? dependence->array < 0 && dependence->variable == variable
                                     : dependence->array >= 0;
                for (int32_t a = -1;
                     variable && (a = progsg__draft_next_alias(draft, variable, clause, a)) >= 0;)
                    named |= facts->aliases[a].array == dependence->array;
                if (named && (kinds >> dependence->kind & 1)) flags[d] = 1;
            }
        }
    }
}

#endif
