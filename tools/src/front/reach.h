/* Walks what the top function reaches, reading each callee's body in turn, and completes the unit.
 *
 * It lists the functions, numbers the loops and variables, notes which variables are written, and
 * refuses recursion. The numbers depend only on the code: not on pragmas, nor on the file's order.
 */
#ifndef PROGSG__REACH_H
#define PROGSG__REACH_H

#include "statement.h"

typedef struct progsg__reach {
    progsg__parser *p;
    progsg__unit *unit;
    progsg__routine *routine;     /* being walked */
    const progsg__expr **waiting; /* initialisers of statics, and lengths of arrays */
    int32_t waiting_count, walked;
    int32_t flows; /* 1 << flow, for each flow that has a pragma */
} progsg__reach;

static void progsg__reach_later(progsg__reach *r, const progsg__expr *expr) {
    if (expr)
        *PROGSG__APPEND(r->p->job, &r->p->job->scratch, const progsg__expr *, r->waiting,
                        r->waiting_count) = expr;
}

/* The number of all that is made from one lexeme, or from none at -1: the first that is offered. */
static int32_t progsg__reach_number(const progsg__reach *r, int32_t lexeme, int32_t offered) {
    if (lexeme < 0) return offered;
    int32_t *link = &r->p->cpp->out.items[lexeme].link;
    if (!*link) *link = offered + 1;
    return *link - 1;
}

static void progsg__reach_variable(progsg__reach *r, const progsg__variable *variable) {
    if (variable->id >= 0) return;
    ((progsg__variable *)variable)->id = r->unit->variable_count++;
    ((progsg__variable *)variable)->origin =
        progsg__reach_number(r, variable->origin, variable->id);
    if (variable->storage == PROGSG__STORAGE_STATIC) progsg__reach_later(r, variable->init);
    for (const progsg__type *type = variable->declared; type; type = type->element)
        progsg__reach_later(r, type->length_expr);
}

static void progsg__reach_function(progsg__reach *r, progsg__routine *routine) {
    if (routine->is_listed++) return;
    *PROGSG__APPEND(r->p->job, &r->p->job->keep, const progsg__function *, r->unit->functions,
                    r->unit->function_count) = &routine->function;
}

/* may_write: the object is assigned; or, of a pointer, what it points to may be. */
static void progsg__reach_expr(progsg__reach *r, const progsg__expr *expr, int may_write,
                               int is_object) {
    if (!expr) return;
    int is_pointer = expr->type->kind == PROGSG__TYPE_POINTER;
    if (expr->variable) {
        progsg__reach_variable(r, expr->variable);
        if (may_write && is_object && !expr->variable->is_const)
            ((progsg__variable *)expr->variable)->is_written = 1;
    }
    switch (expr->kind) {
    case PROGSG__EXPR_ASSIGN:
    case PROGSG__EXPR_POSTFIX: progsg__reach_expr(r, expr->a, 1, 1); break;
    case PROGSG__EXPR_ADDRESS: progsg__reach_expr(r, expr->a, 1, 1); break;
    case PROGSG__EXPR_MEMBER:
    case PROGSG__EXPR_BITS: progsg__reach_expr(r, expr->a, may_write && is_object, 1); break;
    case PROGSG__EXPR_DEREF: progsg__reach_expr(r, expr->a, may_write && is_object, 0); break;
    default:
        if (expr->a)
            progsg__reach_expr(r, expr->a, may_write || !is_pointer,
                               expr->a->type->kind == PROGSG__TYPE_ARRAY);
    }
    progsg__reach_expr(r, expr->b, 1, 0);
    progsg__reach_expr(r, expr->c, 1, 0);
    for (int32_t i = 0; i < expr->item_count; i++) {
        int is_source =
            expr->kind == PROGSG__EXPR_BUILTIN && expr->builtin == PROGSG__BUILTIN_MEMCPY && i == 1;
        progsg__reach_expr(r, expr->items[i], !is_source,
                           expr->items[i]->type->kind == PROGSG__TYPE_STREAM);
    }
    if (!expr->function) return;
    progsg__call_site *call = PROGSG__APPEND(r->p->job, &r->p->job->scratch, progsg__call_site,
                                             r->routine->calls, r->routine->call_count);
    call->callee = (progsg__routine *)expr->function;
    call->place = expr->place;
    progsg__reach_function(r, call->callee);
}

static void progsg__reach_value(progsg__reach *r, const progsg__expr *expr) {
    progsg__reach_expr(r, expr, 1, 0);
}

static void progsg__reach_waiting(progsg__reach *r) {
    while (r->walked < r->waiting_count) progsg__reach_value(r, r->waiting[r->walked++]);
}

static void progsg__reach_flows(progsg__reach *r, const progsg__pragma *pragma) {
    for (; pragma; pragma = pragma->next) r->flows |= 1 << pragma->flow;
}

static void progsg__reach_block(progsg__reach *r, const progsg__stmt *block) {
    for (const progsg__stmt *stmt = block ? block->body : NULL; stmt; stmt = stmt->next) {
        if (stmt->kind >= PROGSG__STMT_FOR && stmt->kind <= PROGSG__STMT_DO) {
            ((progsg__stmt *)stmt)->loop_id =
                progsg__reach_number(r, stmt->loop_id, r->unit->loop_count);
            r->unit->loop_count += stmt->loop_id == r->unit->loop_count;
        }
        if (stmt->variable) progsg__reach_variable(r, stmt->variable);
        if (stmt->variable && stmt->variable->storage == PROGSG__STORAGE_LOCAL)
            progsg__reach_value(r, stmt->variable->init);
        progsg__reach_flows(r, stmt->pragmas);
        progsg__reach_block(r, stmt->init);
        progsg__reach_value(r, stmt->expr);
        progsg__reach_value(r, stmt->step);
        progsg__reach_block(r, stmt->body);
        progsg__reach_block(r, stmt->otherwise);
    }
}

/* Numbers the variables that only pragmas name, without counting them as written. */
static void progsg__reach_named(progsg__reach *r, const progsg__expr *expr) {
    if (!expr) return;
    if (expr->variable) progsg__reach_variable(r, expr->variable);
    progsg__reach_named(r, expr->a);
    progsg__reach_named(r, expr->b);
    progsg__reach_named(r, expr->c);
    for (int32_t i = 0; i < expr->item_count; i++) progsg__reach_named(r, expr->items[i]);
}

static void progsg__reach_check_calls(progsg__parser *p, progsg__routine *routine) {
    routine->is_active = 1;
    for (int32_t i = 0; i < routine->call_count; i++) {
        const progsg__call_site *call = &routine->calls[i];
        if (call->callee->is_active)
            progsg__fail(
                p->job, PROGSG_UNSUPPORTED, &call->place,
                "this call of '%s' is recursion, which cannot be modelled; rewrite it as a loop",
                call->callee->function.name);
        if (call->callee->is_checked) continue;
        if (++p->depth > PROGSG__MAX_NESTING)
            progsg__lex_over_limit(p->job, &call->place, "calls nest too deeply",
                                   PROGSG__MAX_NESTING);
        progsg__reach_check_calls(p, call->callee);
        p->depth--;
    }
    routine->is_active = 0;
    routine->is_checked = 1;
}

static progsg__unit *progsg__reach_unit(progsg__parser *p, progsg__routine *top) {
    progsg__unit *unit = PROGSG__KEEP(p->job, progsg__unit, 1);
    progsg__reach r = {p, unit, top, NULL, 0, 0, top->entity->name->word->marks};
    unit->file = p->cpp->file;
    unit->is_marked = r.flows >> PROGSG__FLOW_MERLIN & 1;
    progsg__reach_function(&r, top);
    for (int32_t i = 0; i < unit->function_count; i++) {
        const progsg__function *function = unit->functions[i];
        r.routine = (progsg__routine *)function;
        progsg__parse_body(p, r.routine);
        for (int32_t j = 0; j < function->parameter_count; j++)
            progsg__reach_variable(&r, function->parameters[j]);
        progsg__reach_flows(&r, function->pragmas);
        progsg__reach_block(&r, function->body);
        progsg__reach_waiting(&r);
    }
    progsg__reach_check_calls(p, top);
    for (int32_t i = 0; i < p->cpp->pragma_count; i++)
        for (const progsg__pragma_line *line = &p->cpp->pragmas[i]; line; line = line->again)
            for (int32_t j = 0; j < line->pragma->clause_count; j++)
                progsg__reach_named(&r, line->clauses[j].value);
    while (r.walked < r.waiting_count) progsg__reach_named(&r, r.waiting[r.walked++]);
    unit->flow = r.flows >> PROGSG__FLOW_MERLIN & 1  ? PROGSG__FLOW_MERLIN
                 : r.flows >> PROGSG__FLOW_VITIS & 1 ? PROGSG__FLOW_VITIS
                                                     : PROGSG__FLOW_NONE;
    return unit;
}

#endif
