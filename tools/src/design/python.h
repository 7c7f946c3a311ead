/* The Python of AutoDSE's `options`: its text in; a parameter's options and their guards out.
 *
 *     list:   term ("+" term)*
 *     term:   "[" test "for" name "in" list ("if" or)* "]" | "[" test,* "]" | "(" test,* ")"
 *             | "range" "(" test,+ ")" | "list" "(" list ")"
 *     test:   or ("if" or "else" test)?, with Python's operators and precedence below that
 *
 * Lists are worked out at once. Only a comprehension's conditions may name parameters. */
#ifndef PROGSG__PYTHON_H
#define PROGSG__PYTHON_H

#include "../base/number.h"
#include "space.h"

enum {
    PROGSG__MAX_OPTIONS = 1024,
    PROGSG__PYTHON_MAX_ITEMS = 16384,
    PROGSG__PYTHON_MAX_CODE = 4096,
    PROGSG__PYTHON_MAX_DEPTH = 64
};

/* Levels of precedence, loosest first. */
enum {
    PROGSG__PYTHON_OR,
    PROGSG__PYTHON_AND,
    PROGSG__PYTHON_NOT,
    PROGSG__PYTHON_COMPARE,
    PROGSG__PYTHON_SIGN = 10,
    PROGSG__PYTHON_POWER
};

typedef struct progsg__python_word {
    const char *text;
    progsg__code_kind code;
    int level; /* of an operator */
} progsg__python_word;

static const progsg__python_word progsg__python_operators[] = {
    {"or", PROGSG__CODE_OR, 0},        {"and", PROGSG__CODE_AND, 1},
    {"==", PROGSG__CODE_EQ, 3},        {"!=", PROGSG__CODE_NE, 3},
    {"<=", PROGSG__CODE_LE, 3},        {">=", PROGSG__CODE_GE, 3},
    {"<", PROGSG__CODE_LT, 3},         {">", PROGSG__CODE_GT, 3},
    {"|", PROGSG__CODE_BIT_OR, 4},     {"^", PROGSG__CODE_BIT_XOR, 5},
    {"&", PROGSG__CODE_BIT_AND, 6},    {"<<", PROGSG__CODE_SHL, 7},
    {">>", PROGSG__CODE_SHR, 7},       {"+", PROGSG__CODE_ADD, 8},
    {"-", PROGSG__CODE_SUB, 8},        {"*", PROGSG__CODE_MUL, 9},
    {"/", PROGSG__CODE_DIV, 9},        {"%", PROGSG__CODE_MOD, 9},
    {"//", PROGSG__CODE_FLOOR_DIV, 9}, {"**", PROGSG__CODE_POW, 11}};

static const progsg__python_word progsg__python_functions[] = {
    {"abs", PROGSG__CODE_ABS, 0},      {"fabs", PROGSG__CODE_ABS, 0},
    {"ceil", PROGSG__CODE_CEIL, 0},    {"floor", PROGSG__CODE_FLOOR, 0},
    {"int", PROGSG__CODE_TRUNCATE, 0}, {"float", PROGSG__CODE_SAME, 0},
    {"str", PROGSG__CODE_SAME, 0},     {"sqrt", PROGSG__CODE_SQRT, 0},
    {"exp", PROGSG__CODE_EXP, 0},      {"log", PROGSG__CODE_LOG, 0},
    {"log2", PROGSG__CODE_LOG2, 0},    {"log10", PROGSG__CODE_LOG10, 0},
    {"pow", PROGSG__CODE_POW, 0},      {"fmod", PROGSG__CODE_FMOD, 0},
    {"min", PROGSG__CODE_MIN, 0},      {"max", PROGSG__CODE_MAX, 0}};

typedef struct progsg__python_item {
    double value;
    progsg__guard guard;
} progsg__python_item;

typedef struct progsg__python_list {
    progsg__python_item *items; /* in scratch */
    int32_t count;
} progsg__python_list;

typedef struct progsg__python {
    progsg__job *job;
    const progsg_space *space;
    const progsg__parameter *parameter;
    progsg__place place; /* of the text's opening quote */
    const char *text, *token;
    size_t token_size;
    const char *variable; /* of the comprehension being read */
    size_t variable_size;
    progsg__code *code; /* a stack: a part is compiled onto its end, then taken off */
    int32_t code_count, depth;
} progsg__python;

PROGSG__NORETURN static void progsg__python_fail(const progsg__python *python,
                                                 const char *problem) {
    progsg__place place = python->place;
    if (place.file && place.file->text[place.offset] == '"')
        place.offset += 1 + (int32_t)(python->token - python->text);
    int shown = (int)PROGSG__MIN(python->token_size, (size_t)80);
    progsg__fail(python->job, PROGSG_BAD_INPUT, &place, "in the options of %s, at %s%.*s%s: %s",
                 python->parameter->id, shown ? "'" : "their end", shown, python->token,
                 shown ? "'" : "", problem);
}

PROGSG__FN size_t progsg__python_name_size(const char *text) {
    return strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
}

static void progsg__python_next(progsg__python *python) {
    const char *at = python->token + python->token_size;
    at += strspn(at, " \t\r\n");
    size_t size = progsg__python_name_size(at);
    while (at[size] & 0x80) size++; /* so that a message shows whole characters */
    if (*at == '\'' || *at == '"') {
        size = 1 + strcspn(at + 1, *at == '"' ? "\"" : "'");
        size += at[size] != 0;
    } else if (*at >= '0' && *at <= '9') {
        size = strspn(at, "0123456789.");
    } else if (*at && !size) {
        size =
            (at[1] == '=' && strchr("=!<>", *at)) || (at[1] == *at && strchr("*/<>", *at)) ? 2 : 1;
    }
    python->token = at;
    python->token_size = size;
}

static int progsg__python_is(const progsg__python *python, const char *word) {
    return strlen(word) == python->token_size && strncmp(python->token, word, strlen(word)) == 0;
}

static int progsg__python_take(progsg__python *python, const char *word) {
    if (!progsg__python_is(python, word)) return 0;
    progsg__python_next(python);
    return 1;
}

static void progsg__python_expect(progsg__python *python, const char *word) {
    char problem[32];
    progsg__writer out = progsg__writer_make(problem, sizeof problem);
    if (progsg__python_take(python, word)) return;
    progsg__write(&out, "expected '%s'", word);
    progsg__python_fail(python, problem);
}

static void progsg__python_enter(progsg__python *python) {
    if (++python->depth > PROGSG__PYTHON_MAX_DEPTH)
        progsg__python_fail(python, "the expression is nested too deeply");
}

/* ---- Code ---- */

static progsg__code *progsg__python_emit(progsg__python *python, progsg__code_kind kind) {
    if (python->code_count == PROGSG__PYTHON_MAX_CODE)
        progsg__python_fail(python, "the expression has more than 4096 parts");
    progsg__code *code = &python->code[python->code_count++];
    memset(code, 0, sizeof *code);
    code->kind = kind;
    return code;
}

static void progsg__python_repeat(progsg__python *python, int32_t first, int32_t end) {
    for (; first < end; first++)
        *progsg__python_emit(python, PROGSG__CODE_END) = python->code[first];
}

/* Ends the code from first on and takes it off the stack; it lasts until more is compiled. */
static const progsg__code *progsg__python_finish(progsg__python *python, int32_t first,
                                                 int *names_parameters) {
    int height = 0;
    *names_parameters = 0;
    for (int32_t c = first; c < python->code_count; c++) {
        progsg__code_kind kind = python->code[c].kind;
        *names_parameters |= kind == PROGSG__CODE_PARAMETER;
        height +=
            (kind < PROGSG__CODE_NOT) - (kind >= PROGSG__CODE_OR) - (kind == PROGSG__CODE_CHOOSE);
        if (height > PROGSG__CONDITION_STACK)
            progsg__python_fail(python, "the expression is nested too deeply");
    }
    progsg__python_emit(python, PROGSG__CODE_END);
    python->code_count = first;
    return python->code + first;
}

/* ---- Expressions ---- */

static void progsg__python_test(progsg__python *python);
static void progsg__python_read_list(progsg__python *python, progsg__python_list *list);

static int progsg__python_call(progsg__python *python) {
    for (int i = 0; i < PROGSG__COUNT(progsg__python_functions); i++) {
        progsg__code_kind code = progsg__python_functions[i].code;
        if (!progsg__python_take(python, progsg__python_functions[i].text)) continue;
        progsg__python_expect(python, "(");
        progsg__python_test(python);
        if (code >= PROGSG__CODE_OR) {
            progsg__python_expect(python, ",");
            progsg__python_test(python);
        } else if (code == PROGSG__CODE_LOG && progsg__python_take(python, ",")) {
            progsg__python_emit(python, PROGSG__CODE_LOG2);
            progsg__python_test(python);
            progsg__python_emit(python, PROGSG__CODE_LOG2);
            code = PROGSG__CODE_DIV;
        }
        progsg__python_emit(python, code);
        progsg__python_expect(python, ")");
        return 1;
    }
    return 0;
}

static double progsg__python_literal(const progsg__python *python) {
    const char *token = python->token;
    size_t size = python->token_size;
    double number = 0;
    if (progsg__python_is(python, "True") || progsg__python_is(python, "False"))
        return *token == 'T';
    if (*token == '\'' || *token == '"') {
        if (size < 2 || token[size - 1] != *token)
            progsg__python_fail(python, "the quote is never closed");
        int32_t value = progsg__value_read(token + 1, size - 2);
        if (value == PROGSG__VALUE_INVALID) progsg__python_fail(python, "no pragma has this value");
        return progsg__condition_number(value);
    }
    if (size && size < 100 && progsg__number_real(token, size, &number) == size) return number;
    progsg__python_fail(python, progsg__python_name_size(token)
                                    ? "no parameter or known function has this name"
                                    : "expected a value");
}

static void progsg__python_atom(progsg__python *python) {
    int32_t parameter = progsg__space_find(python->space, python->token, python->token_size);
    if (progsg__python_take(python, "(")) {
        progsg__python_test(python);
        progsg__python_expect(python, ")");
        return;
    }
    if (python->variable && python->token_size == python->variable_size &&
        strncmp(python->token, python->variable, python->variable_size) == 0) {
        progsg__python_emit(python, PROGSG__CODE_OPTION);
    } else if (parameter >= 0) {
        if (&python->space->parameters[parameter] == python->parameter)
            progsg__python_fail(python, "a parameter cannot depend on itself");
        progsg__python_emit(python, PROGSG__CODE_PARAMETER)->parameter = parameter;
    } else if (progsg__python_call(python)) {
        return;
    } else {
        progsg__python_emit(python, PROGSG__CODE_NUMBER)->number = progsg__python_literal(python);
    }
    progsg__python_next(python);
}

/* A list inside an expression or a comprehension, where no option can be conditional. */
static progsg__python_list progsg__python_plain_list(progsg__python *python) {
    progsg__python_list list = {NULL, 0};
    progsg__python_read_list(python, &list);
    for (int32_t i = 0; i < list.count; i++)
        if (list.items[i].guard.code)
            progsg__python_fail(python, "only the outermost condition may name parameters");
    return list;
}

/* After the operand compiled from first on: ["not"] "in" list, as equalities joined by `or`. */
static void progsg__python_membership(progsg__python *python, int32_t first) {
    int32_t end = python->code_count;
    int is_negated = progsg__python_take(python, "not");
    progsg__python_expect(python, "in");
    progsg__python_list list = progsg__python_plain_list(python);
    progsg__python_emit(python, PROGSG__CODE_NUMBER)->number = 1e300; /* which equals nothing */
    progsg__python_emit(python, PROGSG__CODE_EQ);
    for (int32_t i = 0; i < list.count; i++) {
        progsg__python_repeat(python, first, end);
        progsg__python_emit(python, PROGSG__CODE_NUMBER)->number = list.items[i].value;
        progsg__python_emit(python, PROGSG__CODE_EQ);
        progsg__python_emit(python, PROGSG__CODE_OR);
    }
    if (is_negated) progsg__python_emit(python, PROGSG__CODE_NOT);
}

static const progsg__python_word *progsg__python_operator(const progsg__python *python) {
    for (int i = 0; i < PROGSG__COUNT(progsg__python_operators); i++)
        if (progsg__python_is(python, progsg__python_operators[i].text))
            return &progsg__python_operators[i];
    return NULL;
}

/* An expression whose operators are all of this level or tighter. */
static void progsg__python_expression(progsg__python *python, int level) {
    int32_t first = python->code_count, compared = 0, compared_end = 0;
    progsg__python_enter(python);
    if (level <= PROGSG__PYTHON_NOT && progsg__python_take(python, "not")) {
        progsg__python_expression(python, PROGSG__PYTHON_NOT);
        progsg__python_emit(python, PROGSG__CODE_NOT);
    } else if (progsg__python_take(python, "-")) {
        progsg__python_expression(python, PROGSG__PYTHON_SIGN);
        progsg__python_emit(python, PROGSG__CODE_NEGATE);
    } else {
        progsg__python_atom(python);
    }
    for (;;) {
        const progsg__python_word *word = progsg__python_operator(python);
        if (level <= PROGSG__PYTHON_COMPARE &&
            (progsg__python_is(python, "in") || progsg__python_is(python, "not"))) {
            progsg__python_membership(python, first);
            continue;
        }
        if (!word || word->level < level) break;
        int is_chained = word->level == PROGSG__PYTHON_COMPARE && compared_end;
        if (is_chained) progsg__python_repeat(python, compared, compared_end); /* a<b and b<c */
        progsg__python_next(python);
        compared = python->code_count;
        progsg__python_expression(python, word->level == PROGSG__PYTHON_POWER ? PROGSG__PYTHON_SIGN
                                                                              : word->level + 1);
        compared_end = word->level == PROGSG__PYTHON_COMPARE ? python->code_count : 0;
        progsg__python_emit(python, word->code);
        if (is_chained) progsg__python_emit(python, PROGSG__CODE_AND);
    }
    python->depth--;
}

static void progsg__python_test(progsg__python *python) {
    progsg__python_expression(python, PROGSG__PYTHON_OR);
    if (!progsg__python_take(python, "if")) return;
    progsg__python_enter(python);
    progsg__python_expression(python, PROGSG__PYTHON_OR);
    progsg__python_expect(python, "else");
    progsg__python_test(python);
    progsg__python_emit(python, PROGSG__CODE_CHOOSE);
    python->depth--;
}

/* ---- Lists ---- */

/* A test that names no parameter. Its code lasts until more is compiled. */
static const progsg__code *progsg__python_fixed(progsg__python *python) {
    int32_t first = python->code_count;
    int names_parameters;
    progsg__python_test(python);
    const progsg__code *code = progsg__python_finish(python, first, &names_parameters);
    if (names_parameters)
        progsg__python_fail(python, "only a comprehension's condition may name parameters");
    return code;
}

static double progsg__python_constant(progsg__python *python) {
    progsg__trial none = {NULL, -1, 0};
    python->variable = NULL;
    return progsg__condition_run(progsg__python_fixed(python), 0, &none);
}

static progsg__python_item *progsg__python_append(progsg__python *python, progsg__python_list *list,
                                                  double value) {
    if (list->count == PROGSG__PYTHON_MAX_ITEMS)
        progsg__python_fail(python, "the list has more than 16384 items");
    progsg__python_item *item = PROGSG__APPEND(python->job, &python->job->scratch,
                                               progsg__python_item, list->items, list->count);
    item->value = value;
    return item;
}

static void progsg__python_range(progsg__python *python, progsg__python_list *list) {
    progsg__python_expect(python, "(");
    double start = 0, stop = progsg__python_constant(python), step = 1;
    if (progsg__python_take(python, ",")) start = stop, stop = progsg__python_constant(python);
    if (progsg__python_take(python, ",")) step = progsg__python_constant(python);
    if (step == 0) progsg__python_fail(python, "a range's step cannot be zero");
    for (int32_t i = 0; step > 0 ? start + i * step < stop : start + i * step > stop; i++)
        progsg__python_append(python, list, start + i * step);
    progsg__python_expect(python, ")");
}

/* Moves to the `for` of the brackets just opened, and returns 0 if they have none. */
static int progsg__python_seek_for(progsg__python *python) {
    for (int depth = 0; python->token_size && depth >= 0; progsg__python_next(python)) {
        if (depth == 0 && progsg__python_is(python, "for")) return 1;
        depth += (strchr("([", *python->token) != NULL) - (strchr(")]", *python->token) != NULL);
    }
    return 0;
}

/* Compiles ("if" or)* into job->keep. */
static const progsg__code *progsg__python_conditions(progsg__python *python, int *is_open) {
    int32_t first = python->code_count;
    progsg__python_emit(python, PROGSG__CODE_NUMBER)->number = 1;
    while (progsg__python_take(python, "if")) {
        progsg__python_expression(python, PROGSG__PYTHON_OR);
        progsg__python_emit(python, PROGSG__CODE_AND);
    }
    size_t count = (size_t)(python->code_count - first) + 1;
    const progsg__code *code = progsg__python_finish(python, first, is_open);
    return (const progsg__code *)memcpy(PROGSG__KEEP(python->job, progsg__code, count), code,
                                        count * sizeof *code);
}

/* The reader stands at `for`, and element is a copy of it from just after the "[". */
static void progsg__python_comprehension(progsg__python *python, progsg__python *element,
                                         progsg__python_list *list) {
    progsg__trial none = {NULL, -1, 0};
    int is_open;
    progsg__python_next(python);
    if (!progsg__python_name_size(python->token)) progsg__python_fail(python, "expected a name");
    element->variable = python->token;
    element->variable_size = python->token_size;
    progsg__python_next(python);
    progsg__python_expect(python, "in");
    progsg__python_list source = progsg__python_plain_list(python);
    python->variable = element->variable;
    python->variable_size = element->variable_size;
    const progsg__code *condition = progsg__python_conditions(python, &is_open);
    progsg__python_expect(python, "]");
    const progsg__code *code = progsg__python_fixed(element);
    progsg__python_expect(element, "for");
    for (int32_t i = 0; i < source.count; i++) {
        double option = source.items[i].value;
        if (!is_open && progsg__condition_run(condition, option, &none) == 0) continue;
        progsg__python_item *item =
            progsg__python_append(python, list, progsg__condition_run(code, option, &none));
        item->guard.code = is_open ? condition : NULL;
        item->guard.option = option;
    }
}

static void progsg__python_term(progsg__python *python, progsg__python_list *list) {
    const char *close = progsg__python_is(python, "(") ? ")" : "]";
    if (progsg__python_take(python, "range")) {
        progsg__python_range(python, list);
    } else if (progsg__python_take(python, "list")) {
        progsg__python_expect(python, "(");
        progsg__python_read_list(python, list);
        progsg__python_expect(python, ")");
    } else {
        progsg__python_expect(python, *close == ')' ? "(" : "[");
        progsg__python opened = *python;
        if (progsg__python_seek_for(python)) {
            progsg__python_comprehension(python, &opened, list);
            return;
        }
        for (*python = opened; !progsg__python_is(python, close);) {
            progsg__python_append(python, list, progsg__python_constant(python));
            if (!progsg__python_take(python, ",")) break;
        }
        progsg__python_expect(python, close);
    }
}

static void progsg__python_read_list(progsg__python *python, progsg__python_list *list) {
    const char *variable = python->variable;
    size_t variable_size = python->variable_size;
    progsg__python_enter(python);
    do progsg__python_term(python, list);
    while (progsg__python_take(python, "+"));
    python->variable = variable;
    python->variable_size = variable_size;
    python->depth--;
}

/* The inverse of progsg__condition_number. */
PROGSG__FN int32_t progsg__python_value(double number) {
    double value = number < -1e100 ? floor(number / 1e101 + 0.5) : number;
    if (value < progsg__value_banked(PROGSG__VALUE_BLOCK, PROGSG__MAX_FACTOR) ||
        value > (double)PROGSG__MAX_FACTOR || value != floor(value) ||
        (value < 0 && number >= -1e100))
        return PROGSG__VALUE_INVALID;
    return (int32_t)value;
}

/* Sets the options and guards of a parameter from its options_text, which place locates. */
PROGSG__FN void progsg__python_options(progsg__job *job, const progsg_space *space,
                                       progsg__parameter *parameter, progsg__place place,
                                       progsg__code *workspace) {
    const char *text = parameter->options_text;
    progsg__python python = {job, space, parameter, place, text, text, 0, NULL, 0, workspace, 0, 0};
    progsg__python_list list = {NULL, 0};
    progsg__python_next(&python);
    progsg__python_read_list(&python, &list);
    if (python.token_size) progsg__python_fail(&python, "expected the end of the list");
    if (!list.count || list.count > PROGSG__MAX_OPTIONS)
        progsg__fail(job, PROGSG_BAD_INPUT, &place, "%s has %d options; it needs from 1 to %d",
                     parameter->id, list.count, PROGSG__MAX_OPTIONS);
    progsg__guard *guards = PROGSG__KEEP(job, progsg__guard, list.count);
    parameter->options = PROGSG__KEEP(job, int32_t, list.count);
    parameter->guards = PROGSG__KEEP(job, const progsg__guard *, list.count);
    for (int32_t i = 0; i < list.count; i++) {
        int32_t value = progsg__python_value(list.items[i].value);
        int32_t index = progsg__option_index(parameter, value);
        if (!progsg__role_takes(parameter->role, value))
            progsg__fail(job, PROGSG_BAD_INPUT, &place, "option %d of %s must be %s", i + 1,
                         parameter->id, progsg__role_values(parameter->role));
        if (index < 0) index = parameter->option_count++;
        parameter->options[index] = value;
        guards[i] = list.items[i].guard;
        guards[i].next = parameter->guards[index];
        parameter->guards[index] = &guards[i];
    }
}

#endif
