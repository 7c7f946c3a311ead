/* Syntax tree in; out, the canonical token stream, and where each piece of the tree stands in it.
 *
 * Functions come in call order. A variable is named by its class (integer, real or memory) and its
 * first use in the function, and a number by its magnitude. Labels, pragmas, casts, declarations
 * that do nothing and the contents of tables are left out; parentheses follow from precedence. */
#ifndef PROGSG__TOKENS_H
#define PROGSG__TOKENS_H

#include "../front/syntax.h"

#define PROGSG__WORDS_4(p) p "0", p "1", p "2", p "3"
#define PROGSG__WORDS_8(p) PROGSG__WORDS_4(p), p "4", p "5", p "6", p "7"
#define PROGSG__WORDS_10(p) PROGSG__WORDS_8(p), p "8", p "9"

/* clang-format off */
static const char *const progsg__token_words[] = {
    "...", "(", ")", "[", "]", "{", "}", ",", ";", "?", ":", ".", "deref", "address", "range",
    "if", "else", "for", "while", "do", "switch", "case", "break", "continue", "return", "goto",
    "label", "void", "int8", "int16", "int32", "int64", "fixed", "float", "double", "struct",
    "stream", "0.0", "real",
    /* By progsg__operator from 1, then its assignments */
    "+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^", "<", "<=", ">", ">=", "==", "!=",
    "&&", "||", "negate", "!", "~",
    "=", "+=", "-=", "*=", "/=", "%=", "<<=", ">>=", "&=", "|=", "^=",
    /* By progsg__builtin */
    "sqrt", "exp", "log", "pow", "trig", "fmod", "round", "abs", "min", "max", "memcpy", "memset",
    "assert", "read", "write", "test",
    /* Numbers, by their length in bits */
    PROGSG__WORDS_10("n0"), PROGSG__WORDS_8("n1"),
    /* Names */
    PROGSG__WORDS_8("i"), PROGSG__WORDS_8("x"), PROGSG__WORDS_8("a"), PROGSG__WORDS_8("f")};

enum {
    PROGSG__WORD_ELIDED, PROGSG__WORD_OPEN, PROGSG__WORD_CLOSE, PROGSG__WORD_INDEX,
    PROGSG__WORD_END_INDEX, PROGSG__WORD_BEGIN, PROGSG__WORD_END, PROGSG__WORD_COMMA,
    PROGSG__WORD_SEMICOLON, PROGSG__WORD_QUESTION, PROGSG__WORD_COLON, PROGSG__WORD_DOT,
    PROGSG__WORD_DEREF, PROGSG__WORD_ADDRESS, PROGSG__WORD_RANGE,
    PROGSG__WORD_IF, PROGSG__WORD_ELSE, PROGSG__WORD_FOR, PROGSG__WORD_WHILE, PROGSG__WORD_DO,
    PROGSG__WORD_SWITCH, PROGSG__WORD_CASE, PROGSG__WORD_BREAK, PROGSG__WORD_CONTINUE,
    PROGSG__WORD_RETURN, PROGSG__WORD_GOTO, PROGSG__WORD_LABEL,
    PROGSG__WORD_VOID, PROGSG__WORD_INT8, PROGSG__WORD_FIXED = PROGSG__WORD_INT8 + 4,
    PROGSG__WORD_FLOAT, PROGSG__WORD_DOUBLE, PROGSG__WORD_STRUCT, PROGSG__WORD_STREAM,
    PROGSG__WORD_REAL_ZERO, PROGSG__WORD_REAL,
    PROGSG__WORD_OPERATOR = PROGSG__WORD_REAL, /* no operator has the number 0 */
    PROGSG__WORD_ASSIGN = PROGSG__WORD_OPERATOR + (int)PROGSG__DO_COMPLEMENT + 1,
    PROGSG__WORD_BUILTIN = PROGSG__WORD_ASSIGN + (int)PROGSG__DO_XOR + 1,
    PROGSG__WORD_NUMBER = PROGSG__WORD_BUILTIN + (int)PROGSG__BUILTIN_STREAM_TEST + 1,
    PROGSG__WORD_NAME = PROGSG__WORD_NUMBER + 18
};
/* clang-format on */

enum { PROGSG__NAME_INTEGER, PROGSG__NAME_REAL, PROGSG__NAME_MEMORY, PROGSG__NAME_FUNCTION };

enum {
    PROGSG__NAMES_IN_CLASS = 8, /* then they repeat */
    PROGSG__TOKENS_DEPTH = 200, /* what is nested deeper is elided */
    PROGSG__TOKENS_TIGHTEST = 14
};

typedef struct progsg__landmark {
    const void *piece;
    int32_t value;
} progsg__landmark;

/* A hash table from pieces of the tree to numbers, at most half full. */
typedef struct progsg__landmarks {
    progsg__landmark *slots;
    size_t capacity, count;
} progsg__landmarks;

typedef struct progsg__spelling {
    const progsg__function *function; /* in which the word holds */
    int32_t word;
} progsg__spelling;

typedef struct progsg__tokens {
    int32_t *words; /* in scratch, as is the rest */
    int32_t count;
    progsg__landmarks places; /* of expressions, loops, variables and functions */

    progsg__job *job;
    progsg__landmarks function_numbers;
    const progsg__function *function;
    progsg__spelling *spellings; /* by variable */
    int32_t named[PROGSG__NAME_FUNCTION];
    int depth;
} progsg__tokens;

static progsg__landmark *progsg__landmark_slot(const progsg__landmarks *table, const void *piece) {
    size_t at = (size_t)((uint64_t)(uintptr_t)piece * 0x9E3779B97F4A7C15u >> 32);
    for (;; at++) {
        progsg__landmark *slot = &table->slots[at & (table->capacity - 1)];
        if (!slot->piece || slot->piece == piece) return slot;
    }
}

/* The first value given for a piece stays. */
static void progsg__landmark_add(progsg__job *job, progsg__landmarks *table, const void *piece,
                                 int32_t value) {
    if (2 * table->count >= table->capacity) {
        progsg__landmarks old = *table;
        table->capacity = old.capacity ? 2 * old.capacity : 64;
        table->slots = PROGSG__TEMP(job, progsg__landmark, table->capacity);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.slots[i].piece)
                *progsg__landmark_slot(table, old.slots[i].piece) = old.slots[i];
    }
    progsg__landmark *slot = progsg__landmark_slot(table, piece);
    if (slot->piece) return;
    slot->piece = piece;
    slot->value = value;
    table->count++;
}

/* The token that stands for an expression (its operator), a loop (its keyword), a variable (its
 * first use) or a function (its name); -1 for NULL and for what the stream leaves out. */
PROGSG__FN int32_t progsg__tokens_find(const progsg__tokens *out, const void *piece) {
    const progsg__landmark *slot = progsg__landmark_slot(&out->places, piece);
    return slot->piece ? slot->value : -1;
}

static void progsg__tokens_put(progsg__tokens *out, int32_t word) {
    *PROGSG__APPEND(out->job, &out->job->scratch, int32_t, out->words, out->count) = word;
}

/* Writes the word that stands for a piece. */
static void progsg__tokens_mark(progsg__tokens *out, const void *piece, int32_t word) {
    progsg__landmark_add(out->job, &out->places, piece, out->count);
    progsg__tokens_put(out, word);
}

static int32_t progsg__tokens_number(int64_t value) {
    int32_t word = PROGSG__WORD_NUMBER;
    for (; value && word + 1 < PROGSG__WORD_NAME; value /= 2) word++;
    return word;
}

static int32_t progsg__tokens_name(int32_t name_class, int32_t number) {
    return PROGSG__WORD_NAME + name_class * PROGSG__NAMES_IN_CLASS +
           number % PROGSG__NAMES_IN_CLASS;
}

static int32_t progsg__tokens_function_name(progsg__tokens *out, const progsg__function *function) {
    return progsg__tokens_name(PROGSG__NAME_FUNCTION,
                               progsg__landmark_slot(&out->function_numbers, function)->value);
}

static int32_t progsg__tokens_class(const progsg__type *type) {
    if (type->kind == PROGSG__TYPE_INT) return PROGSG__NAME_INTEGER;
    if (type->kind == PROGSG__TYPE_FLOAT || type->kind == PROGSG__TYPE_FIXED)
        return PROGSG__NAME_REAL;
    return PROGSG__NAME_MEMORY;
}

static void progsg__tokens_variable(progsg__tokens *out, const progsg__variable *variable) {
    progsg__spelling *spelling = &out->spellings[variable->id];
    if (spelling->function != out->function) {
        int32_t name_class = progsg__tokens_class(variable->type);
        spelling->function = out->function;
        spelling->word = progsg__tokens_name(name_class, out->named[name_class]++);
    }
    progsg__tokens_mark(out, variable, spelling->word);
}

/* The word for what a type holds in the end, through pointers and arrays. */
static int32_t progsg__tokens_type(const progsg__type *type) {
    while (type->kind == PROGSG__TYPE_POINTER || type->kind == PROGSG__TYPE_ARRAY)
        type = type->element;
    switch (type->kind) {
    case PROGSG__TYPE_INT:
        return PROGSG__WORD_INT8 + (type->bits > 8) + (type->bits > 16) + (type->bits > 32);
    case PROGSG__TYPE_FIXED: return PROGSG__WORD_FIXED;
    case PROGSG__TYPE_FLOAT: return type->bits > 32 ? PROGSG__WORD_DOUBLE : PROGSG__WORD_FLOAT;
    case PROGSG__TYPE_STRUCT: return PROGSG__WORD_STRUCT;
    case PROGSG__TYPE_STREAM: return PROGSG__WORD_STREAM;
    default: return PROGSG__WORD_VOID;
    }
}

/* type name, then a number for each known extent */
static void progsg__tokens_declarator(progsg__tokens *out, const progsg__variable *variable) {
    const progsg__type *type = variable->declared ? variable->declared : variable->type;
    progsg__tokens_put(out, progsg__tokens_type(type));
    progsg__tokens_variable(out, variable);
    for (; type->kind == PROGSG__TYPE_ARRAY || type->kind == PROGSG__TYPE_POINTER;
         type = type->element)
        progsg__tokens_put(out, type->length ? progsg__tokens_number(type->length)
                                             : (int32_t)PROGSG__WORD_DEREF);
}

/* How tightly an expression binds, as in C. */
static int progsg__tokens_precedence(const progsg__expr *expr) {
    static const unsigned char binary[] = {0, 12, 12, 13, 13, 13, 11, 11, 8, 6,
                                           7, 10, 10, 10, 10, 9,  9,  5,  4};
    switch (expr->kind) {
    case PROGSG__EXPR_COMMA: return 1;
    case PROGSG__EXPR_ASSIGN:
    case PROGSG__EXPR_POSTFIX: return 2;
    case PROGSG__EXPR_CHOOSE: return 3;
    case PROGSG__EXPR_BINARY: return binary[expr->op];
    default: return PROGSG__TOKENS_TIGHTEST;
    }
}

static void progsg__tokens_expr(progsg__tokens *out, const progsg__expr *expr, int least);

static void progsg__tokens_infix(progsg__tokens *out, const progsg__expr *expr, int32_t word) {
    int precedence = progsg__tokens_precedence(expr);
    progsg__tokens_expr(out, expr->a, precedence);
    progsg__tokens_mark(out, expr, word);
    progsg__tokens_expr(out, expr->b, precedence + 1);
}

static void progsg__tokens_prefix(progsg__tokens *out, const progsg__expr *expr, int32_t word) {
    progsg__tokens_mark(out, expr, word);
    progsg__tokens_expr(out, expr->a, PROGSG__TOKENS_TIGHTEST);
}

static void progsg__tokens_deref(progsg__tokens *out, const progsg__expr *expr) {
    const progsg__expr *sum = expr->a;
    if (sum->kind != PROGSG__EXPR_BINARY || sum->op != PROGSG__DO_ADD) {
        progsg__tokens_prefix(out, expr, PROGSG__WORD_DEREF);
        return;
    }
    progsg__tokens_expr(out, sum->a, PROGSG__TOKENS_TIGHTEST);
    progsg__tokens_mark(out, expr, PROGSG__WORD_INDEX);
    progsg__tokens_expr(out, sum->b, 0);
    progsg__tokens_put(out, PROGSG__WORD_END_INDEX);
}

static void progsg__tokens_call(progsg__tokens *out, const progsg__expr *expr, int32_t callee) {
    progsg__tokens_mark(out, expr, callee);
    progsg__tokens_put(out, PROGSG__WORD_OPEN);
    for (int32_t i = 0; i < expr->item_count; i++) {
        if (i) progsg__tokens_put(out, PROGSG__WORD_COMMA);
        progsg__tokens_expr(out, expr->items[i], 2);
    }
    progsg__tokens_put(out, PROGSG__WORD_CLOSE);
}

static void progsg__tokens_bare(progsg__tokens *out, const progsg__expr *expr) {
    int32_t sign = PROGSG__WORD_OPERATOR + (int32_t)expr->op;
    switch (expr->kind) {
    case PROGSG__EXPR_INT:
        if (expr->integer < 0)
            progsg__tokens_put(out, PROGSG__WORD_OPERATOR + (int)PROGSG__DO_NEGATE);
        progsg__tokens_mark(out, expr, progsg__tokens_number(expr->integer));
        break;
    case PROGSG__EXPR_FLOAT:
        progsg__tokens_mark(out, expr,
                            expr->real == 0 ? PROGSG__WORD_REAL_ZERO : PROGSG__WORD_REAL);
        break;
    case PROGSG__EXPR_VARIABLE:
        progsg__landmark_add(out->job, &out->places, expr, out->count);
        progsg__tokens_variable(out, expr->variable);
        break;
    case PROGSG__EXPR_UNARY: progsg__tokens_prefix(out, expr, sign); break;
    case PROGSG__EXPR_BINARY: progsg__tokens_infix(out, expr, sign); break;
    case PROGSG__EXPR_ASSIGN:
    case PROGSG__EXPR_POSTFIX:
        progsg__tokens_infix(out, expr, PROGSG__WORD_ASSIGN + (int32_t)expr->op);
        break;
    case PROGSG__EXPR_CHOOSE:
        progsg__tokens_infix(out, expr, PROGSG__WORD_QUESTION);
        progsg__tokens_put(out, PROGSG__WORD_COLON);
        progsg__tokens_expr(out, expr->c, 3);
        break;
    case PROGSG__EXPR_COMMA: progsg__tokens_infix(out, expr, PROGSG__WORD_COMMA); break;
    case PROGSG__EXPR_ADDRESS: progsg__tokens_prefix(out, expr, PROGSG__WORD_ADDRESS); break;
    case PROGSG__EXPR_DEREF: progsg__tokens_deref(out, expr); break;
    case PROGSG__EXPR_MEMBER:
        progsg__tokens_expr(out, expr->a, PROGSG__TOKENS_TIGHTEST);
        progsg__tokens_mark(out, expr, PROGSG__WORD_DOT);
        progsg__tokens_put(
            out, progsg__tokens_name(progsg__tokens_class(expr->type), (int32_t)expr->integer));
        break;
    case PROGSG__EXPR_BITS:
        progsg__tokens_expr(out, expr->a, PROGSG__TOKENS_TIGHTEST);
        progsg__tokens_mark(out, expr, PROGSG__WORD_RANGE);
        progsg__tokens_expr(out, expr->b, PROGSG__TOKENS_TIGHTEST);
        progsg__tokens_expr(out, expr->c, PROGSG__TOKENS_TIGHTEST);
        break;
    case PROGSG__EXPR_CALL:
        progsg__tokens_call(out, expr, progsg__tokens_function_name(out, expr->function));
        break;
    case PROGSG__EXPR_BUILTIN:
        progsg__tokens_call(out, expr, PROGSG__WORD_BUILTIN + (int32_t)expr->builtin);
        break;
    default: progsg__tokens_mark(out, expr, PROGSG__WORD_ELIDED); break;
    }
}

/* In parentheses if it binds less tightly than least. expr may be NULL. */
static void progsg__tokens_expr(progsg__tokens *out, const progsg__expr *expr, int least) {
    for (; expr && expr->kind == PROGSG__EXPR_CAST; expr = expr->a)
        progsg__landmark_add(out->job, &out->places, expr, out->count);
    if (!expr) return;
    if (out->depth == PROGSG__TOKENS_DEPTH) {
        progsg__tokens_mark(out, expr, PROGSG__WORD_ELIDED);
        return;
    }
    int enclosed = progsg__tokens_precedence(expr) < least;
    if (enclosed) progsg__tokens_put(out, PROGSG__WORD_OPEN);
    out->depth++;
    progsg__tokens_bare(out, expr);
    out->depth--;
    if (enclosed) progsg__tokens_put(out, PROGSG__WORD_CLOSE);
}

/* A scalar's declaration reads as an assignment, and as nothing if it gives no value or only names
 * an integer constant, which its uses have in its place. */
static void progsg__tokens_declaration(progsg__tokens *out, const progsg__variable *variable) {
    const progsg__expr *init = variable->init;
    if (progsg__tokens_class(variable->type) == PROGSG__NAME_MEMORY)
        progsg__tokens_declarator(out, variable);
    else if (!init || (variable->is_const && init->kind == PROGSG__EXPR_INT))
        return;
    else
        progsg__tokens_variable(out, variable);
    if (init) progsg__tokens_put(out, PROGSG__WORD_ASSIGN);
    progsg__tokens_expr(out, init, 3);
    progsg__tokens_put(out, PROGSG__WORD_SEMICOLON);
}

static void progsg__tokens_statement(progsg__tokens *out, const progsg__stmt *stmt);

static void progsg__tokens_list(progsg__tokens *out, const progsg__stmt *block) {
    if (out->depth == PROGSG__TOKENS_DEPTH) {
        progsg__tokens_put(out, PROGSG__WORD_ELIDED);
        return;
    }
    out->depth++;
    for (const progsg__stmt *stmt = block->body; stmt; stmt = stmt->next)
        progsg__tokens_statement(out, stmt);
    out->depth--;
}

static void progsg__tokens_block(progsg__tokens *out, const progsg__stmt *block) {
    progsg__tokens_put(out, PROGSG__WORD_BEGIN);
    progsg__tokens_list(out, block);
    progsg__tokens_put(out, PROGSG__WORD_END);
}

/* keyword init... expr [";" step] ["{" body "}" ["else" "{" otherwise "}"] | ";"] */
static void progsg__tokens_statement(progsg__tokens *out, const progsg__stmt *stmt) {
    if (stmt->kind == PROGSG__STMT_DECLARE) {
        progsg__tokens_declaration(out, stmt->variable);
        return;
    }
    if (stmt->kind >= PROGSG__STMT_IF) {
        int32_t word = PROGSG__WORD_FOR + ((int32_t)stmt->kind - PROGSG__STMT_FOR);
        progsg__tokens_mark(out, stmt, stmt->kind == PROGSG__STMT_IF ? PROGSG__WORD_IF : word);
    }
    if (stmt->init) progsg__tokens_list(out, stmt->init);
    progsg__tokens_expr(out, stmt->expr, 0);
    if (stmt->step || !stmt->body) progsg__tokens_put(out, PROGSG__WORD_SEMICOLON);
    progsg__tokens_expr(out, stmt->step, 0);
    if (stmt->body) progsg__tokens_block(out, stmt->body);
    if (!stmt->otherwise || !stmt->otherwise->body) return;
    progsg__tokens_put(out, PROGSG__WORD_ELSE);
    progsg__tokens_block(out, stmt->otherwise);
}

static void progsg__tokens_function(progsg__tokens *out, const progsg__function *function) {
    out->function = function;
    memset(out->named, 0, sizeof out->named);
    progsg__tokens_put(out, progsg__tokens_type(function->result));
    progsg__tokens_mark(out, function, progsg__tokens_function_name(out, function));
    for (int32_t i = 0; i < function->parameter_count; i++)
        progsg__tokens_declarator(out, function->parameters[i]);
    progsg__tokens_block(out, function->body);
}

PROGSG__FN progsg__tokens progsg__tokens_print(progsg__job *job, const progsg__unit *unit) {
    progsg__tokens out;
    memset(&out, 0, sizeof out);
    out.job = job;
    out.spellings = PROGSG__TEMP(job, progsg__spelling, unit->variable_count);
    for (int32_t i = 0; i < unit->function_count; i++)
        progsg__landmark_add(job, &out.function_numbers, unit->functions[i], i);
    for (int32_t i = 0; i < unit->function_count; i++)
        progsg__tokens_function(&out, unit->functions[i]);
    return out;
}

#endif
