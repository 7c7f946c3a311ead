/* A space under construction: the ways from a source's loops, functions and names to the regions
 * and arrays of its facts, and the steps that reading any directive shares. */
#ifndef PROGSG__DRAFT_H
#define PROGSG__DRAFT_H

#include "space.h"

enum { PROGSG__LOOP_KINDS = PROGSG__PARAMETER_PARTITION };

/* A function with its loops and variables, parameters first, in source order. */
typedef struct progsg__outline {
    const progsg__function *function;
    const progsg__stmt **loops;
    const progsg__variable **variables;
    int32_t loop_count, variable_count;
} progsg__outline;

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

static void progsg__outline_walk(progsg__job *job, progsg__outline *outline,
                                 const progsg__stmt *block) {
    for (const progsg__stmt *s = block ? block->body : NULL; s; s = s->next) {
        if (s->kind == PROGSG__STMT_DECLARE)
            *PROGSG__APPEND(job, &job->scratch, const progsg__variable *, outline->variables,
                            outline->variable_count) = s->variable;
        if (s->kind == PROGSG__STMT_FOR || s->kind == PROGSG__STMT_WHILE ||
            s->kind == PROGSG__STMT_DO)
            *PROGSG__APPEND(job, &job->scratch, const progsg__stmt *, outline->loops,
                            outline->loop_count) = s;
        progsg__outline_walk(job, outline, s->init);
        progsg__outline_walk(job, outline, s->body);
        progsg__outline_walk(job, outline, s->otherwise);
    }
}

/* In scratch. The parser's limit on nesting bounds the recursion. */
PROGSG__FN progsg__outline *progsg__outline_unit(progsg__job *job, const progsg__unit *unit) {
    progsg__outline *outlines = PROGSG__TEMP(job, progsg__outline, unit->function_count);
    for (int32_t f = 0; f < unit->function_count; f++) {
        progsg__outline *outline = &outlines[f];
        outline->function = unit->functions[f];
        for (int32_t p = 0; p < outline->function->parameter_count; p++)
            *PROGSG__APPEND(job, &job->scratch, const progsg__variable *, outline->variables,
                            outline->variable_count) = outline->function->parameters[p];
        progsg__outline_walk(job, outline, outline->function->body);
    }
    return outlines;
}

/* The first function of that name, or NULL. */
PROGSG__FN const progsg__outline *progsg__outline_find(const progsg__outline *outlines,
                                                       const progsg__unit *unit, const char *name) {
    for (int32_t f = 0; f < unit->function_count; f++)
        if (strcmp(outlines[f].function->name, name) == 0) return &outlines[f];
    return NULL;
}

/* The function's first variable of that name, else a global array, else NULL. */
PROGSG__FN const progsg__variable *progsg__outline_variable(const progsg__outline *outline,
                                                            const progsg__facts *facts,
                                                            const char *name) {
    for (int32_t v = 0; v < outline->variable_count; v++)
        if (outline->variables[v]->name && strcmp(outline->variables[v]->name, name) == 0)
            return outline->variables[v];
    for (int32_t a = 0; a < facts->alias_count; a++) {
        const progsg__variable *variable = facts->aliases[a].variable;
        if (variable->storage == PROGSG__STORAGE_STATIC && strcmp(variable->name, name) == 0)
            return variable;
    }
    return NULL;
}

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

/* ---- Clauses ---- */

/* The last clause with one of these keys, or NULL. */
PROGSG__FN const progsg__clause *progsg__clause_find(const progsg__pragma *pragma,
                                                     const char *keys) {
    for (int32_t c = pragma->clause_count - 1; c >= 0; c--)
        if (progsg__value_among(pragma->clauses[c].key, keys)) return &pragma->clauses[c];
    return NULL;
}

/* Whether such a clause is there, and is not switched off as in `off=false`. */
PROGSG__FN int progsg__clause_is_set(const progsg__pragma *pragma, const char *keys) {
    const progsg__clause *clause = progsg__clause_find(pragma, keys);
    return clause && !progsg__value_among(clause->text, "false off 0");
}

/* The word of `key=word`, or the older lone `word`, when it is one of words; otherwise "". */
PROGSG__FN const char *progsg__clause_word(const progsg__pragma *pragma, const char *key,
                                           const char *words) {
    for (int32_t c = 0; c < pragma->clause_count; c++) {
        const progsg__clause *clause = &pragma->clauses[c];
        const char *word = strcmp(clause->key, key) == 0 ? clause->text
                           : *clause->text               ? ""
                                                         : clause->key;
        if (progsg__value_among(word, words)) return word;
    }
    return "";
}

PROGSG__FN void progsg__clause_check_all(progsg__draft *draft, const progsg__pragma *pragma,
                                         const char *known, const char *usual) {
    for (int32_t c = 0; c < pragma->clause_count; c++) {
        const progsg__clause *clause = &pragma->clauses[c];
        if (*clause->key ? !progsg__value_among(clause->key, known) : !clause->placeholder)
            progsg__fail(draft->job, PROGSG_BAD_SOURCE, &clause->place,
                         "'%s' has no clause '%s'; its clauses include: %s", pragma->name,
                         *clause->key ? clause->key : clause->text, usual);
    }
}

/* The literal value of a clause: a constant expression, or a word that suits the role. */
PROGSG__FN int32_t progsg__clause_value(progsg__draft *draft, const progsg__clause *clause,
                                        progsg__role role) {
    int32_t value = progsg__value_read(clause->text, strlen(clause->text));
    if (role != PROGSG__ROLE_PARTITION && clause->value && clause->value->kind == PROGSG__EXPR_INT)
        value = clause->value->integer < 0 || clause->value->integer > PROGSG__MAX_FACTOR
                    ? (int32_t)PROGSG__VALUE_INVALID
                    : (int32_t)clause->value->integer;
    int is_type = value <= PROGSG__VALUE_COMPLETE && value >= PROGSG__VALUE_BLOCK;
    if ((role == PROGSG__ROLE_PARTITION ? is_type : value >= 0) && progsg__role_takes(role, value))
        return value;
    progsg__fail(draft->job, PROGSG_BAD_SOURCE, &clause->place, "%s must be %s, not '%s'",
                 clause->key,
                 role == PROGSG__ROLE_PARTITION   ? "cyclic, block or complete"
                 : role == PROGSG__ROLE_DIMENSION ? "a constant from 0"
                                                  : "a constant from 1 to 16777216",
                 clause->text);
}

/* Takes an operand from a clause, if there is one. Placeholders get their parameters later. */
PROGSG__FN void progsg__draft_operand(progsg__draft *draft, progsg__directive *directive, int which,
                                      const progsg__clause *clause, progsg__role role) {
    progsg__operand *operand = &directive->operands[which];
    if (!clause) return;
    operand->clause = clause;
    operand->role = role;
    if (!clause->placeholder) operand->value = progsg__clause_value(draft, clause, role);
}

/* The lone auto{ID} of a pragma, or NULL. */
PROGSG__FN const progsg__clause *progsg__clause_lone(const progsg__pragma *pragma) {
    for (int32_t c = 0; c < pragma->clause_count; c++)
        if (!*pragma->clauses[c].key) return &pragma->clauses[c];
    return NULL;
}

PROGSG__FN int progsg__operand_is_open(const progsg__operand *operand) {
    return operand->clause && operand->clause->placeholder;
}

PROGSG__FN int progsg__directive_is_open(const progsg__directive *directive) {
    for (int i = 0; i < PROGSG__OPERANDS; i++)
        if (progsg__operand_is_open(&directive->operands[i])) return 1;
    return 0;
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

/* Sets the variable that the directive names under one of keys, and its aliases as the targets.
 * A scalar, or an array that nothing uses, has none. */
PROGSG__FN void progsg__draft_target_aliases(progsg__draft *draft, progsg__directive *directive,
                                             const char *keys) {
    const progsg__pragma *pragma = directive->pragma;
    const progsg__clause *clause = progsg__clause_find(pragma, keys);
    if (!clause || !*clause->text)
        progsg__fail(draft->job, PROGSG_BAD_SOURCE, &pragma->place, "'%s' needs %.*s=NAME",
                     pragma->name, (int)strcspn(keys, " "), keys);
    if (!directive->variable) directive->variable = progsg__draft_variable(draft, clause);
    if (!directive->variable)
        progsg__fail(draft->job, PROGSG_BAD_SOURCE, &clause->place,
                     "'%s' names '%s', which is no variable of function '%s'", pragma->name,
                     clause->text, directive->function->name);
    for (int32_t a = -1;
         (a = progsg__draft_next_alias(draft, directive->variable, clause, a)) >= 0;)
        progsg__draft_target(draft, directive, a);
}

/* Sets flags for the dependences of the given kinds (a bit each) that the directive's loop, or
 * every loop of its function, carries through the variable of clause; with NULL, through arrays. */
PROGSG__FN void progsg__draft_mark(progsg__draft *draft, const progsg__directive *directive,
                                   const progsg__clause *clause, int kinds, uint8_t *flags) {
    const progsg__facts *facts = draft->facts;
    const progsg__variable *variable = clause ? progsg__draft_variable(draft, clause) : NULL;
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
