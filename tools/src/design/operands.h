/* A pragma's clauses in; out, the words and numbers that they give, as a directive's operands. */
#ifndef PROGSG__OPERANDS_H
#define PROGSG__OPERANDS_H

#include "space.h"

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

/* Fails if the clause with this key has a value that is not one of words. */
PROGSG__FN void progsg__clause_check_word(progsg__job *job, const progsg__pragma *pragma,
                                          const char *key, const char *words) {
    const progsg__clause *clause = progsg__clause_find(pragma, key);
    if (clause && *clause->text && !clause->placeholder &&
        !progsg__value_among(clause->text, words))
        progsg__fail(job, PROGSG_BAD_SOURCE, &clause->place, "%s cannot be '%s'; it takes: %s", key,
                     clause->text, words);
}

/* Fails if the clause, which may be NULL, is a list of names, or is repeated for another. */
PROGSG__FN void progsg__clause_check_single(progsg__job *job, const progsg__pragma *pragma,
                                            const progsg__clause *clause, int may_repeat) {
    if (!clause) return;
    int is_list = strchr(clause->text, ',') != NULL;
    for (const progsg__clause *other = pragma->clauses; !may_repeat && other < clause; other++)
        is_list |= strcmp(other->key, clause->key) == 0 && strcmp(other->text, clause->text) != 0;
    if (is_list)
        progsg__fail(job, PROGSG_UNSUPPORTED, &clause->place,
                     "'%s' names several variables; write one %s for each", pragma->name,
                     may_repeat ? "clause" : "directive");
}

/* Fails for a clause that is not known, and then lists the usual ones. */
PROGSG__FN void progsg__clause_check_all(progsg__job *job, const progsg__pragma *pragma,
                                         const char *known, const char *usual) {
    for (int32_t c = 0; c < pragma->clause_count; c++) {
        const progsg__clause *clause = &pragma->clauses[c];
        if (*clause->key ? !progsg__value_among(clause->key, known) : !clause->placeholder)
            progsg__fail(job, PROGSG_BAD_SOURCE, &clause->place,
                         "'%s' has no clause '%s'; its clauses include: %s", pragma->name,
                         *clause->key ? clause->key : clause->text, usual);
    }
    progsg__clause_check_word(job, pragma, "off", "true false on off 1 0");
}

/* The literal value of a clause: a constant expression, or a word that suits the role. */
PROGSG__FN int32_t progsg__clause_value(progsg__job *job, const progsg__clause *clause,
                                        progsg__role role) {
    int32_t value = progsg__value_read(clause->text, strlen(clause->text));
    if (role != PROGSG__ROLE_PARTITION && clause->value && clause->value->kind == PROGSG__EXPR_INT)
        value = clause->value->integer < 0 || clause->value->integer > PROGSG__MAX_FACTOR
                    ? (int32_t)PROGSG__VALUE_INVALID
                    : (int32_t)clause->value->integer;
    int is_type = value <= PROGSG__VALUE_COMPLETE && value >= PROGSG__VALUE_BLOCK;
    if ((role == PROGSG__ROLE_PARTITION ? is_type : value >= 0) && progsg__role_takes(role, value))
        return value;
    progsg__fail(job, PROGSG_BAD_SOURCE, &clause->place, "%s must be %s, not '%s'", clause->key,
                 role == PROGSG__ROLE_PARTITION   ? "cyclic, block or complete"
                 : role == PROGSG__ROLE_DIMENSION ? "a constant from 0"
                                                  : "a constant from 1 to 16777216",
                 clause->text);
}

/* Takes an operand from a clause, if there is one. Placeholders get their parameters later. */
PROGSG__FN void progsg__operand_take(progsg__job *job, progsg__directive *directive, int which,
                                     const progsg__clause *clause, progsg__role role) {
    progsg__operand *operand = &directive->operands[which];
    if (!clause) return;
    operand->clause = clause;
    operand->role = role;
    if (!clause->placeholder) operand->value = progsg__clause_value(job, clause, role);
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

#endif
