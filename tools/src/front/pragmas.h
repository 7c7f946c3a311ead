/* Binds pragmas to loops and functions, and reads their values in the scope where they stand.
 *
 * An HLS pragma belongs to the innermost loop around it, or else to its function. So do ACCEL's
 * pragmas about data. Other ACCEL pragmas wait for the next loop of their block, and go to the
 * function if none comes. Pragmas that only mark the top function are in no list. */
#ifndef PROGSG__PRAGMAS_H
#define PROGSG__PRAGMAS_H

#include "expression.h"

typedef struct progsg__pragma_value {
    progsg__lexeme *lexemes;
    const progsg__expr *value;
} progsg__pragma_value;

static void progsg__pragmas_read_value(progsg__parser *p, void *data) {
    progsg__pragma_value *reading = (progsg__pragma_value *)data;
    const progsg__stmt *temporaries = NULL;
    p->now.at = reading->lexemes;
    p->now.tail = &temporaries;
    p->now.in_pragma = 1;
    const progsg__expr *value = progsg__parse_expression(p);
    if (progsg__parse_at_end(p) && !temporaries && !progsg__build_has_effect(value))
        reading->value = value;
    p->now.tail = NULL;
}

/* A value such as `cyclic` or `gmem0`, which names nothing in the program. */
static int progsg__pragmas_is_word(const progsg__parser *p, progsg__lexeme *value) {
    progsg__name_use use = progsg__lookup_begin(value);
    if (!progsg__lex_is_name(value) || value[1].word->kind != PROGSG__LEX_END) return 0;
    progsg__lookup_find(p, &use, 0);
    return !progsg__lookup_is_found(&use);
}

/* Each instance of a template has pragmas of its own. */
static progsg__pragma_line *progsg__pragmas_copy(progsg__parser *p, progsg__pragma_line *line) {
    progsg__pragma_line *copy = PROGSG__TEMP(p->job, progsg__pragma_line, 1);
    int32_t count = line->pragma->clause_count;
    *copy = *line;
    copy->pragma = PROGSG__KEEP(p->job, progsg__pragma, 1);
    *copy->pragma = *line->pragma;
    copy->pragma->clauses = copy->clauses = PROGSG__KEEP(p->job, progsg__clause, count);
    for (int32_t i = 0; i < count; i++) copy->clauses[i] = line->clauses[i];
    return line->again = copy;
}

static const progsg__pragma_line *progsg__pragmas_resolve(progsg__parser *p,
                                                          progsg__pragma_line *line) {
    if (line->is_taken) line = progsg__pragmas_copy(p, line);
    line->is_taken = 1;
    for (int32_t i = 0; i < line->pragma->clause_count; i++) {
        progsg__pragma_value reading = {line->values[i], NULL};
        if (reading.lexemes && !progsg__pragmas_is_word(p, reading.lexemes))
            progsg__parse_attempt(p, progsg__pragmas_read_value, &reading);
        line->clauses[i].value = reading.value;
    }
    return line;
}

static void progsg__pragmas_append(const progsg__pragma ***end, progsg__pragma *pragma) {
    pragma->next = NULL;
    **end = pragma;
    *end = &pragma->next;
}

static int progsg__pragmas_is_listed(const progsg__pragma *pragma) {
    return pragma->flow != PROGSG__FLOW_NONE && !progsg__clauses_marks_top(pragma);
}

static int progsg__pragmas_waits(const progsg__pragma *pragma) {
    return pragma->flow == PROGSG__FLOW_MERLIN &&
           !progsg__clauses_named(
               pragma, "interface cache array_partition inline attribute register bundle burst");
}

static void progsg__pragmas_note_stray(progsg__parser *p, const progsg__pragma *pragma) {
    if (pragma->flow != PROGSG__FLOW_NONE || progsg__clauses_named(pragma, "scop")) return;
    char text[160];
    progsg__writer out = progsg__writer_make(text, sizeof text);
    progsg__write(&out, "'#pragma %s' has no effect (a directive begins with HLS or ACCEL)",
                  pragma->name);
    if (p->assumption_count < PROGSG__MAX_LISTED) progsg__parse_assume(p, pragma->place, text);
}

/* Takes the pragmas that stand before the cursor. */
static void progsg__pragmas_take(progsg__parser *p) {
    const progsg__cpp *cpp = p->cpp;
    for (; p->now.next_pragma < cpp->pragma_count; p->now.next_pragma++) {
        const progsg__pragma_line *line = &cpp->pragmas[p->now.next_pragma];
        if (line->position > progsg__parse_index(p, p->now.at)) break;
        progsg__pragmas_note_stray(p, line->pragma);
        if (line->is_loose || !progsg__pragmas_is_listed(line->pragma) ||
            (p->now.routine->entity->is_shell && !progsg__clauses_text(line->pragma, "variable")))
            continue;
        line = progsg__pragmas_resolve(p, &cpp->pragmas[p->now.next_pragma]);
        if (!progsg__pragmas_waits(line->pragma)) {
            progsg__pragmas_append(p->now.loop_pragmas ? &p->now.loop_pragmas
                                                       : &p->now.function_pragmas,
                                   line->pragma);
            continue;
        }
        p->waiting = (const progsg__pragma_line **)progsg__lex_reserve(
            p->job, (void *)p->waiting, p->waiting_count, &p->waiting_capacity,
            sizeof(progsg__pragma_line *));
        p->waiting[p->waiting_count++] = line;
    }
}

/* Moves to a list those of the block's waiting pragmas that stand after the lexeme at `position`.
 */
static void progsg__pragmas_release(progsg__parser *p, const progsg__pragma ***end,
                                    int32_t position) {
    int32_t first = p->waiting_count;
    while (first > p->now.first_waiting && p->waiting[first - 1]->position > position) first--;
    for (int32_t i = first; i < p->waiting_count; i++)
        progsg__pragmas_append(end, p->waiting[i]->pragma);
    p->waiting_count = first;
}

/* Takes a function's pragmas from outside its body, and for the top one those of the file. */
static void progsg__pragmas_take_outer(progsg__parser *p, const progsg__entity *function) {
    for (int32_t i = 0; function == p->top && i < p->cpp->pragma_count; i++) {
        progsg__pragma_line *line = &p->cpp->pragmas[i];
        if (!line->is_loose || !progsg__pragmas_is_listed(line->pragma)) continue;
        progsg__pragmas_append(&p->now.function_pragmas, progsg__pragmas_resolve(p, line)->pragma);
    }
    p->now.next_pragma = function->first_pragma;
    progsg__pragmas_take(p);
    progsg__pragmas_release(p, &p->now.function_pragmas, -1);
}

#endif
