/* Spells a directive with a point's values: clause by clause, as a pragma, or as a Tcl command.
 * With no point, placeholders stay as they are. */
#ifndef PROGSG__SPELLING_H
#define PROGSG__SPELLING_H

#include "tcl.h"

/* What a clause becomes: nothing, a key alone, or a key with a text or a value. */
typedef struct progsg__spelled_clause {
    const char *key; /* NULL: the clause is dropped; "": a lone placeholder */
    const char *text;
    int32_t value; /* used when text is NULL; a partition with its factor makes two clauses */
} progsg__spelled_clause;

/* Whether the directive's mode leaves its factor or II without a meaning. */
static int progsg__spelling_is_moot(const progsg__directive *directive, const int32_t *point) {
    int32_t mode = progsg__operand_value(directive, PROGSG__OPERAND_MODE, point);
    if (directive->kind != PROGSG__PARAMETER_PARTITION) return mode == PROGSG__VALUE_OFF;
    return mode != PROGSG__VALUE_CYCLIC && mode != PROGSG__VALUE_BLOCK;
}

PROGSG__FN progsg__spelled_clause progsg__spell_clause(progsg__job *job,
                                                       const progsg__directive *directive,
                                                       const progsg__clause *clause,
                                                       const int32_t *point) {
    progsg__spelled_clause spelling = {clause->key, clause->text, 0};
    int which = 0;
    while (which < PROGSG__OPERANDS && directive->operands[which].clause != clause) which++;
    if (!point && clause->placeholder) {
        size_t capacity = strlen(clause->placeholder) + sizeof "auto{}";
        progsg__writer out = progsg__writer_make(PROGSG__TEMP(job, char, capacity), capacity);
        progsg__write(&out, "auto{%s}", clause->placeholder);
        spelling.text = out.data;
    }
    if (which == PROGSG__OPERANDS || !point) return spelling;
    int32_t value = spelling.value = progsg__operand_value(directive, which, point);
    spelling.text = NULL;
    if (which == PROGSG__OPERAND_NUMBER) {
        if (value < 0 || progsg__spelling_is_moot(directive, point)) spelling.key = NULL;
    } else if (value == PROGSG__VALUE_NA) {
        spelling.key = NULL;
    } else if (directive->kind == PROGSG__PARAMETER_PARTITION) {
        if (which == PROGSG__OPERAND_MODE) spelling.key = "type";
    } else if (directive->kind != PROGSG__PARAMETER_TILE) {
        int is_word = value == PROGSG__VALUE_OFF || value == PROGSG__VALUE_FLATTEN;
        spelling.key = is_word ? progsg__value_words[-1 - value] : NULL;
        spelling.text = "";
    }
    return spelling;
}

/* Writes text as one Tcl word that stays text. */
PROGSG__FN void progsg__write_tcl_word(progsg__writer *out, const char *text) {
    progsg__write(out, "%s", *text ? "" : "{}");
    for (; *text; text++) {
        int code = (unsigned char)*text;
        if (code < ' ')
            progsg__write(out, "\\0%d%d", code / 8, code % 8);
        else
            progsg__write(out, strchr(" \"$;[\\]{}#", code) ? "\\%c" : "%c", code);
    }
}

/* What follows the key. before and between are " " and "=" in a pragma, " -" and " " in Tcl. */
PROGSG__FN void progsg__write_spelled_value(progsg__writer *out,
                                            const progsg__spelled_clause *spelling,
                                            const char *before, const char *between) {
    if (spelling->text && *between == ' ')
        progsg__write_tcl_word(out, spelling->text);
    else if (spelling->text)
        progsg__write(out, strpbrk(spelling->text, " \t") ? "\"%s\"" : "%s", spelling->text);
    else
        progsg__write_value(out, progsg__value_word(spelling->value));
    if (!spelling->text && progsg__value_banks(spelling->value))
        progsg__write(out, "%sfactor%s%d", before, between, progsg__value_banks(spelling->value));
}

static void progsg__write_upper(progsg__writer *out, const char *text) {
    for (; *text; text++)
        progsg__write(out, "%c", *text >= 'a' && *text <= 'z' ? *text - 'a' + 'A' : *text);
}

/* AutoDSE and HARP look for Merlin's keywords in capitals, and Vitis spells II so. */
PROGSG__FN void progsg__write_spelling(progsg__writer *out, const progsg__spelled_clause *spelling,
                                       progsg__flow flow, const char *before, const char *between) {
    if (!spelling->key) return;
    int has_value = !spelling->text || *spelling->text;
    progsg__write(out, "%s", before);
    if (has_value && (flow == PROGSG__FLOW_MERLIN || strcmp(spelling->key, "ii") == 0))
        progsg__write_upper(out, spelling->key);
    else
        progsg__write(out, "%s", spelling->key);
    if (!has_value) return;
    progsg__write(out, "%s", *spelling->key ? between : "");
    progsg__write_spelled_value(out, spelling, before, between);
}

/* Enough for any spelling of a pragma, or of one of its clauses. */
PROGSG__FN progsg__writer progsg__spelling_room(progsg__job *job, const progsg__pragma *pragma) {
    size_t capacity = 32 + strlen(pragma->name);
    for (int32_t c = 0; c < pragma->clause_count; c++) {
        const progsg__clause *clause = &pragma->clauses[c];
        capacity += 48 + strlen(clause->key) +
                    strlen(clause->placeholder ? clause->placeholder : clause->text);
    }
    return progsg__writer_make(PROGSG__TEMP(job, char, capacity), capacity);
}

/* In scratch. */
PROGSG__FN const char *progsg__spell_pragma(progsg__job *job, const progsg__directive *directive,
                                            const int32_t *point) {
    const progsg__pragma *pragma = directive->pragma;
    progsg__writer out = progsg__spelling_room(job, pragma);
    if (pragma->flow == PROGSG__FLOW_MERLIN) {
        progsg__write(&out, "#pragma ACCEL ");
        progsg__write_upper(&out, pragma->name);
    } else {
        progsg__write(&out, "#pragma HLS %s", pragma->name);
    }
    for (int32_t c = 0; c < pragma->clause_count; c++) {
        progsg__spelled_clause spelling =
            progsg__spell_clause(job, directive, &pragma->clauses[c], point);
        progsg__write_spelling(&out, &spelling, pragma->flow, " ", "=");
    }
    return out.data;
}

/* label is that of the directive's loop, or NULL for its function. */
PROGSG__FN void progsg__write_command(progsg__job *job, progsg__writer *out,
                                      const progsg__directive *directive, const int32_t *point,
                                      const char *label) {
    const progsg__pragma *pragma = directive->pragma;
    const progsg__clause *subject = progsg__clause_find(pragma, progsg__tcl_subject(pragma->name));
    progsg__write(out, "%s", progsg__tcl_prefix);
    progsg__write_tcl_word(out, pragma->name);
    for (int32_t c = 0; c < pragma->clause_count; c++) {
        const progsg__clause *clause = &pragma->clauses[c];
        progsg__spelled_clause spelling = progsg__spell_clause(job, directive, clause, point);
        if (directive->kind == PROGSG__PARAMETER_PARTITION &&
            progsg__value_among(clause->key, "cyclic block complete"))
            spelling.key = "type", spelling.text = clause->key;
        if (clause != subject) progsg__write_spelling(out, &spelling, pragma->flow, " -", " ");
    }
    progsg__write(out, " ");
    progsg__write_tcl_word(out, directive->function->name);
    progsg__write(out, "%s", label ? "/" : "");
    if (label) progsg__write_tcl_word(out, label);
    if (subject && strcmp(subject->text, "return") != 0) {
        progsg__write(out, " ");
        progsg__write_tcl_word(out, subject->text);
    }
    progsg__write(out, "\n");
}

#endif
