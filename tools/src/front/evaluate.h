/* Runs a constexpr function on constant arguments, to fold its call.
 *
 * It knows numbers, local variables, branches, loops and calls. On anything else, or past its
 * budget of steps or depth, it gives up, and the call stays in the tree. */
#ifndef PROGSG__EVALUATE_H
#define PROGSG__EVALUATE_H

#include "build.h"

enum { PROGSG__MAX_CONSTEXPR_STEPS = 1000000 }; /* for the whole source */

typedef struct progsg__local_value {
    const progsg__variable *variable;
    progsg__folded value;
    struct progsg__local_value *next;
} progsg__local_value;

typedef struct progsg__evaluation {
    progsg__parser *p;
    progsg__local_value *locals;
    progsg__folded result;
} progsg__evaluation;

/* How a statement ended. */
typedef enum progsg__outcome {
    PROGSG__OUTCOME_NEXT,
    PROGSG__OUTCOME_CONTINUE,
    PROGSG__OUTCOME_BREAK,
    PROGSG__OUTCOME_RETURN,
    PROGSG__OUTCOME_UNKNOWN
} progsg__outcome;

static int progsg__evaluate(progsg__evaluation *e, const progsg__expr *expr, progsg__folded *out);
static progsg__outcome progsg__evaluate_block(progsg__evaluation *e, const progsg__stmt *block);

static progsg__folded *progsg__evaluate_find(progsg__evaluation *e,
                                             const progsg__variable *variable) {
    for (progsg__local_value *local = e->locals; local; local = local->next, e->p->steps++)
        if (local->variable == variable) return &local->value;
    return NULL;
}

static int progsg__evaluate_set(progsg__evaluation *e, const progsg__variable *variable,
                                progsg__folded value) {
    if (!variable || variable->storage == PROGSG__STORAGE_STATIC) return 0;
    if (!progsg__evaluate_find(e, variable)) {
        progsg__local_value *local = PROGSG__TEMP(e->p->job, progsg__local_value, 1);
        local->variable = variable;
        local->next = e->locals;
        e->locals = local;
    }
    *progsg__evaluate_find(e, variable) = value;
    return 1;
}

static int progsg__evaluate_call(progsg__evaluation *e, const progsg__expr *call,
                                 progsg__folded *out) {
    progsg__routine *routine = (progsg__routine *)call->function;
    progsg__evaluation inner = {e->p, NULL, {NULL, 0, 0}};
    if (!routine->is_constexpr) return 0;
    for (int32_t i = 0; i < call->item_count; i++)
        if (!progsg__evaluate(e, call->items[i], out) ||
            !progsg__evaluate_set(&inner, call->function->parameters[i], *out))
            return 0;
    if (!routine->is_begun) progsg__parse_body(e->p, routine);
    if (!call->function->body) return 0;
    int returned = progsg__evaluate_block(&inner, call->function->body) == PROGSG__OUTCOME_RETURN;
    *out = inner.result;
    return returned;
}

static int progsg__evaluate_assign(progsg__evaluation *e, const progsg__expr *expr,
                                   progsg__folded *out) {
    progsg__folded b;
    if (!progsg__evaluate(e, expr->b, &b)) return 0;
    progsg__folded value = *out = b;
    if (expr->op != PROGSG__DO_NONE) {
        if (!progsg__evaluate(e, expr->a, out)) return 0;
        value = *out;
        if (!progsg__fold_cast(&value, b.type) ||
            !progsg__fold_binary(expr->op, &value, &b, b.type) ||
            !progsg__fold_cast(&value, expr->type))
            return 0;
    }
    if (expr->kind == PROGSG__EXPR_ASSIGN) *out = value;
    return progsg__evaluate_set(e, expr->a->variable, value);
}

static int progsg__evaluate_node(progsg__evaluation *e, const progsg__expr *expr,
                                 progsg__folded *out) {
    progsg__folded b;
    const progsg__folded *known;
    switch (expr->kind) {
    case PROGSG__EXPR_INT:
    case PROGSG__EXPR_FLOAT: *out = progsg__fold_of(expr); return 1;
    case PROGSG__EXPR_VARIABLE:
        known = progsg__evaluate_find(e, expr->variable);
        if (known) *out = *known;
        return known != NULL;
    case PROGSG__EXPR_UNARY:
        return progsg__evaluate(e, expr->a, out) && progsg__fold_unary(expr->op, out);
    case PROGSG__EXPR_CAST:
        return progsg__evaluate(e, expr->a, out) && progsg__fold_cast(out, expr->type);
    case PROGSG__EXPR_BINARY:
        if (!progsg__evaluate(e, expr->a, out)) return 0;
        if (expr->op == (out->integer ? PROGSG__DO_OR_ELSE : PROGSG__DO_AND_THEN)) return 1;
        return progsg__evaluate(e, expr->b, &b) &&
               progsg__fold_binary(expr->op, out, &b, expr->type);
    case PROGSG__EXPR_CHOOSE:
        return progsg__evaluate(e, expr->a, out) &&
               progsg__evaluate(e, out->integer ? expr->b : expr->c, out);
    case PROGSG__EXPR_COMMA:
        return progsg__evaluate(e, expr->a, out) && progsg__evaluate(e, expr->b, out);
    case PROGSG__EXPR_ASSIGN:
    case PROGSG__EXPR_POSTFIX: return progsg__evaluate_assign(e, expr, out);
    case PROGSG__EXPR_CALL: return progsg__evaluate_call(e, expr, out);
    case PROGSG__EXPR_BUILTIN:
        return expr->builtin >= PROGSG__BUILTIN_ABS && expr->builtin <= PROGSG__BUILTIN_MAX &&
               progsg__evaluate(e, expr->items[0], out) &&
               progsg__evaluate(e, expr->items[expr->item_count - 1], &b) &&
               progsg__fold_select(e->p, expr->builtin, out, b);
    default: return 0;
    }
}

static int progsg__evaluate_has_budget(progsg__parser *p) {
    return p->depth + 1 < PROGSG__MAX_NESTING && p->steps < PROGSG__MAX_CONSTEXPR_STEPS &&
           ++p->steps;
}

static int progsg__evaluate(progsg__evaluation *e, const progsg__expr *expr, progsg__folded *out) {
    if (!progsg__evaluate_has_budget(e->p)) return 0;
    e->p->depth++;
    int known = progsg__evaluate_node(e, expr, out);
    e->p->depth--;
    return known;
}

static progsg__outcome progsg__evaluate_loop(progsg__evaluation *e, const progsg__stmt *loop) {
    progsg__folded value;
    if (progsg__evaluate_block(e, loop->init) != PROGSG__OUTCOME_NEXT)
        return PROGSG__OUTCOME_UNKNOWN;
    for (int tests = loop->kind != PROGSG__STMT_DO;; tests = 1) {
        if (tests && loop->expr) {
            if (!progsg__evaluate(e, loop->expr, &value)) return PROGSG__OUTCOME_UNKNOWN;
            if (!value.integer) return PROGSG__OUTCOME_NEXT;
        }
        progsg__outcome outcome = progsg__evaluate_block(e, loop->body);
        if (outcome == PROGSG__OUTCOME_BREAK) return PROGSG__OUTCOME_NEXT;
        if (outcome > PROGSG__OUTCOME_BREAK) return outcome;
        if (loop->step && !progsg__evaluate(e, loop->step, &value)) return PROGSG__OUTCOME_UNKNOWN;
    }
}

static progsg__outcome progsg__evaluate_statement(progsg__evaluation *e, const progsg__stmt *stmt) {
    const progsg__expr *expr = stmt->variable ? stmt->variable->init : stmt->expr;
    if (stmt->kind >= PROGSG__STMT_FOR && stmt->kind <= PROGSG__STMT_DO)
        return progsg__evaluate_loop(e, stmt);
    if (expr && !progsg__evaluate(e, expr, &e->result)) return PROGSG__OUTCOME_UNKNOWN;
    switch (stmt->kind) {
    case PROGSG__STMT_EXPR: return PROGSG__OUTCOME_NEXT;
    case PROGSG__STMT_DECLARE:
        return !expr || progsg__evaluate_set(e, stmt->variable, e->result)
                   ? PROGSG__OUTCOME_NEXT
                   : PROGSG__OUTCOME_UNKNOWN;
    case PROGSG__STMT_IF:
        return progsg__evaluate_block(e, e->result.integer ? stmt->body : stmt->otherwise);
    case PROGSG__STMT_BREAK: return PROGSG__OUTCOME_BREAK;
    case PROGSG__STMT_CONTINUE: return PROGSG__OUTCOME_CONTINUE;
    case PROGSG__STMT_RETURN: return expr ? PROGSG__OUTCOME_RETURN : PROGSG__OUTCOME_UNKNOWN;
    default: return PROGSG__OUTCOME_UNKNOWN;
    }
}

/* block may be NULL. */
static progsg__outcome progsg__evaluate_block(progsg__evaluation *e, const progsg__stmt *block) {
    progsg__outcome outcome = PROGSG__OUTCOME_NEXT;
    if (!progsg__evaluate_has_budget(e->p)) return PROGSG__OUTCOME_UNKNOWN;
    e->p->depth++;
    for (const progsg__stmt *stmt = block ? block->body : NULL;
         stmt && outcome == PROGSG__OUTCOME_NEXT; stmt = stmt->next, e->p->steps++)
        outcome = progsg__evaluate_statement(e, stmt);
    e->p->depth--;
    return outcome;
}

/* A literal in place of the call, or else the call. */
static const progsg__expr *progsg__evaluate_fold(progsg__parser *p, const progsg__expr *call) {
    progsg__evaluation evaluation = {p, NULL, {NULL, 0, 0}};
    progsg__folded value;
    return progsg__evaluate_call(&evaluation, call, &value)
               ? progsg__build_literal(p, value, &call->place)
               : call;
}

#endif
