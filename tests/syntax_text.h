/* Reads source with the front end alone, and prints its tree or its lexemes as one line of text. */
#ifndef SYNTAX_TEXT_H
#define SYNTAX_TEXT_H

#include "../tools/src/front/front.h"

static void show_expr(progsg__writer *out, const progsg__expr *expr);

static void show_type(progsg__writer *out, const progsg__type *type) {
    static const char *const names[] = {"void", "i", "x", "f", "*", "[", "struct", "stream "};
    progsg__write(out, "%s",
                  type->kind == PROGSG__TYPE_INT && type->is_unsigned ? "u" : names[type->kind]);
    if (type->bits) progsg__write(out, "%d", type->bits);
    if (type->length) progsg__write(out, "%lld", (long long)type->length);
    if (type->length_expr) show_expr(out, type->length_expr);
    if (type->kind == PROGSG__TYPE_ARRAY) progsg__write(out, "]");
    if (type->element) show_type(out, type->element);
}

static void show_items(progsg__writer *out, const char *name, const progsg__expr *expr) {
    progsg__write(out, "%s%s", name, *name ? "(" : "{");
    for (int i = 0; i < expr->item_count; i++) {
        if (i) progsg__write(out, ", ");
        show_expr(out, expr->items[i]);
    }
    progsg__write(out, "%s", *name ? ")" : "}");
}

static void show_pair(progsg__writer *out, const progsg__expr *a, const char *sign,
                      const char *suffix, const progsg__expr *b) {
    progsg__write(out, "(");
    show_expr(out, a);
    progsg__write(out, " %s%s ", sign, suffix);
    show_expr(out, b);
    progsg__write(out, ")");
}

static void show_expr(progsg__writer *out, const progsg__expr *expr) {
    static const char *const signs[] = {
        "",  "+",  "-", "*",  "/",  "%",  "<<", ">>", "&", "|", "^",
        "<", "<=", ">", ">=", "==", "!=", "&&", "||", "-", "!", "~"};
    static const char *const builtins[] = {"SQRT",   "EXP",  "LOG",   "POW", "TRIG",   "FMOD",
                                           "ROUND",  "ABS",  "MIN",   "MAX", "MEMCPY", "MEMSET",
                                           "ASSERT", "READ", "WRITE", "TEST"};
    const char *sign = signs[expr->op];
    switch (expr->kind) {
    case PROGSG__EXPR_INT: progsg__write(out, "%lld", (long long)expr->integer); return;
    case PROGSG__EXPR_FLOAT:
        progsg__write(out, "%.2f%s", expr->real, expr->type->bits == 32 ? "f" : "");
        return;
    case PROGSG__EXPR_VARIABLE: progsg__write(out, "%s", expr->variable->name); return;
    case PROGSG__EXPR_BINARY: show_pair(out, expr->a, sign, "", expr->b); return;
    case PROGSG__EXPR_ASSIGN: show_pair(out, expr->a, sign, "=", expr->b); return;
    case PROGSG__EXPR_POSTFIX: show_pair(out, expr->a, sign, sign, expr->b); return;
    case PROGSG__EXPR_COMMA: show_pair(out, expr->a, ",", "", expr->b); return;
    case PROGSG__EXPR_CALL: show_items(out, expr->function->name, expr); return;
    case PROGSG__EXPR_BUILTIN: show_items(out, builtins[expr->builtin], expr); return;
    case PROGSG__EXPR_LIST: show_items(out, "", expr); return;
    case PROGSG__EXPR_UNARY: progsg__write(out, "%s", sign); break;
    case PROGSG__EXPR_ADDRESS: progsg__write(out, "&"); break;
    case PROGSG__EXPR_DEREF: progsg__write(out, "*"); break;
    case PROGSG__EXPR_CAST:
        progsg__write(out, "<");
        show_type(out, expr->type);
        progsg__write(out, ">");
        break;
    default: break;
    }
    show_expr(out, expr->a);
    if (expr->kind == PROGSG__EXPR_MEMBER)
        progsg__write(out, ".%s", expr->a->type->fields[expr->integer].name);
    if (expr->kind == PROGSG__EXPR_CHOOSE) progsg__write(out, " ? ");
    if (expr->c) show_pair(out, expr->b, ":", "", expr->c);
}

/* A value that reads as an expression is shown as one, and any other in quotes. */
static void show_pragmas(progsg__writer *out, const progsg__pragma *pragma) {
    for (; pragma; pragma = pragma->next) {
        progsg__write(out, "#%s", pragma->name);
        for (int i = 0; i < pragma->clause_count; i++) {
            const progsg__clause *clause = &pragma->clauses[i];
            progsg__write(out, " %s%s", clause->key, *clause->text ? "=" : "");
            if (clause->value)
                show_expr(out, clause->value);
            else if (clause->placeholder)
                progsg__write(out, "?%s", clause->placeholder);
            else if (*clause->text)
                progsg__write(out, "'%s'", clause->text);
        }
        progsg__write(out, "# ");
    }
}

static void show_variable(progsg__writer *out, const progsg__variable *variable) {
    progsg__write(out, "%s%s:", variable->storage == PROGSG__STORAGE_STATIC ? "static " : "",
                  variable->name);
    show_type(out, variable->declared);
    if (!variable->init) return;
    progsg__write(out, " = ");
    show_expr(out, variable->init);
}

static void show_block(progsg__writer *out, const progsg__stmt *block) {
    static const char *const words[] = {"?",        "",        "",        "if ",   "for ",
                                        "while ",   "do ",     "switch ", "case ", "break",
                                        "continue", "return ", "goto ",   ""};
    if (!block) return;
    progsg__write(out, "{");
    for (const progsg__stmt *stmt = block->body; stmt; stmt = stmt->next) {
        show_pragmas(out, stmt->pragmas);
        progsg__write(out, "%s", words[stmt->kind]);
        if (stmt->label) progsg__write(out, "%s:", stmt->label);
        if (stmt->variable) show_variable(out, stmt->variable);
        show_block(out, stmt->init);
        if (stmt->expr) show_expr(out, stmt->expr);
        if (stmt->step) show_expr(out, stmt->step);
        show_block(out, stmt->body);
        show_block(out, stmt->otherwise);
        if (stmt->next) progsg__write(out, "; ");
    }
    progsg__write(out, "}");
}

static void show_unit(progsg__writer *out, const progsg__unit *unit) {
    for (int i = 0; i < unit->function_count; i++) {
        const progsg__function *function = unit->functions[i];
        progsg__write(out, "%s%s(", i ? " " : "", function->name);
        for (int j = 0; j < function->parameter_count; j++) {
            if (j) progsg__write(out, ", ");
            show_variable(out, function->parameters[j]);
            if (!i && unit->arguments[j].known)
                progsg__write(out, "=%lld", (long long)unit->arguments[j].value);
        }
        progsg__write(out, ") ");
        show_pragmas(out, function->pragmas);
        show_block(out, function->body);
    }
}

typedef struct reading {
    const char *source;
    size_t size;
    progsg_parse_options options;
    int wants_lexemes;
    const progsg__unit *unit; /* until the next reading */
    progsg_error error;
} reading;

static char shown[1 << 20];
static progsg__arena last_arena;

static void show_reading(progsg__job *job, void *context) {
    reading *r = (reading *)context;
    progsg__writer out = progsg__writer_make(shown, sizeof shown);
    if (!r->wants_lexemes) {
        r->unit = progsg__read_unit(job, r->source, r->size, &r->options);
        return;
    }
    progsg__cpp *cpp = progsg__cpp_create(job, &r->options);
    progsg__cpp_run(cpp, r->source, r->size);
    for (const progsg__lexeme *at = cpp->out.items + cpp->first_own; at->word->size; at++)
        progsg__write(&out, "%s%s", out.size ? " " : "", at->word->text);
}

/* The tree or the lexemes, or else "line:column: message". The text lasts until the next call. */
static const char *show(reading *r) {
    progsg__arena_free(last_arena);
    last_arena.last = NULL;
    r->unit = NULL;
    int ok = progsg__job_run(&r->options.allocator, r->options.max_bytes, show_reading, r,
                             &last_arena, &r->error);
    if (ok && r->wants_lexemes) return shown;
    progsg__writer out = progsg__writer_make(shown, sizeof shown);
    if (ok)
        show_unit(&out, r->unit);
    else
        progsg__write(&out, "%d:%d: %s", r->error.line, r->error.column, r->error.message);
    return shown;
}

static reading reading_of(const char *name, const char *source) {
    reading r;
    memset(&r, 0, sizeof r);
    r.source = source;
    r.size = strlen(source);
    r.options.name = name;
    return r;
}

#endif
