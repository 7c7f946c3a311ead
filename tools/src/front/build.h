/* Builds typed expressions: checks operands, makes conversions explicit and folds constants.
 *
 * Comparisons and logical operators give bool, and every condition is a bool: `x` is `x != 0`.
 * No expression is deeper than PROGSG__MAX_EXPRESSION_DEPTH, so later passes may recurse. */
#ifndef PROGSG__BUILD_H
#define PROGSG__BUILD_H

#include "fold.h"

/* Every expression is the first member of one of these. */
typedef struct progsg__expr_detail {
    progsg__expr expr;
    int32_t size; /* its nodes, counting shared ones each time */
    int32_t depth, has_effect;
    const progsg__expr *high, *low; /* the parts of a concatenation */
} progsg__expr_detail;

static progsg__expr_detail *progsg__build_details(const progsg__expr *expr) {
    return (progsg__expr_detail *)expr;
}

static int progsg__build_has_effect(const progsg__expr *expr) {
    return progsg__build_details(expr)->has_effect;
}

/* Accounts for an operand, which may be NULL, and returns it. */
static const progsg__expr *progsg__build_adopt(progsg__parser *p, progsg__expr *parent,
                                               const progsg__expr *operand) {
    if (!operand) return NULL;
    progsg__expr_detail *outer = progsg__build_details(parent);
    const progsg__expr_detail *inner = progsg__build_details(operand);
    outer->has_effect |= inner->has_effect;
    outer->depth = PROGSG__MAX(outer->depth, inner->depth + 1);
    outer->size += inner->size;
    if (outer->depth > PROGSG__MAX_EXPRESSION_DEPTH)
        progsg__lex_over_limit(p->job, &parent->place, "this expression is too many operators deep",
                               PROGSG__MAX_EXPRESSION_DEPTH);
    if (outer->size > PROGSG__MAX_LEXEMES)
        progsg__lex_over_limit(p->job, &parent->place, "this expression has too many terms",
                               PROGSG__MAX_LEXEMES);
    return operand;
}

static progsg__expr *progsg__build_node(progsg__parser *p, progsg__expr_kind kind,
                                        const progsg__type *type, const progsg__place *place,
                                        const progsg__expr *a, const progsg__expr *b) {
    progsg__expr_detail *detail = PROGSG__KEEP(p->job, progsg__expr_detail, 1);
    progsg__expr *expr = &detail->expr;
    detail->size = 1;
    detail->has_effect =
        kind == PROGSG__EXPR_ASSIGN || kind == PROGSG__EXPR_POSTFIX || kind == PROGSG__EXPR_CALL;
    expr->kind = kind;
    expr->type = type;
    expr->place = *place;
    expr->a = progsg__build_adopt(p, expr, a);
    expr->b = progsg__build_adopt(p, expr, b);
    return expr;
}

static void progsg__build_add_item(progsg__parser *p, progsg__expr *expr,
                                   const progsg__expr *item) {
    *PROGSG__APPEND(p->job, &p->job->keep, const progsg__expr *, expr->items, expr->item_count) =
        progsg__build_adopt(p, expr, item);
}

static const progsg__expr *progsg__build_literal(progsg__parser *p, progsg__folded value,
                                                 const progsg__place *place) {
    int is_real = value.type->kind == PROGSG__TYPE_FLOAT;
    progsg__expr *expr = progsg__build_node(p, is_real ? PROGSG__EXPR_FLOAT : PROGSG__EXPR_INT,
                                            value.type, place, NULL, NULL);
    expr->integer = value.integer;
    expr->real = value.real;
    return expr;
}

static const progsg__expr *progsg__build_integer(progsg__parser *p, const progsg__type *type,
                                                 int64_t integer, const progsg__place *place) {
    progsg__folded value = {type, integer, 0};
    return progsg__build_literal(p, value, place);
}

static const progsg__expr *progsg__build_int(progsg__parser *p, int64_t integer,
                                             const progsg__place *place) {
    return progsg__build_integer(p, progsg__type_int(p), integer, place);
}

static progsg__stmt *progsg__build_statement(progsg__parser *p, progsg__stmt_kind kind,
                                             const progsg__place *place) {
    progsg__stmt *stmt = PROGSG__KEEP(p->job, progsg__stmt, 1);
    stmt->kind = kind;
    stmt->place = *place;
    return stmt;
}

/* Appends a statement to the current block. */
static progsg__stmt *progsg__build_emit(progsg__parser *p, progsg__stmt *stmt) {
    *p->now.tail = stmt;
    p->now.tail = &stmt->next;
    return stmt;
}

/* Until the finished tree is numbered, its id is negative and unique, and its origin is the index
 * of its name's lexeme or -1. So is a loop's id. */
static progsg__variable *progsg__build_variable(progsg__parser *p, const char *name,
                                                const progsg__type *type, progsg__storage storage,
                                                const progsg__place *place) {
    progsg__variable *variable = PROGSG__KEEP(p->job, progsg__variable, 1);
    variable->name = name;
    variable->type = variable->declared = type;
    variable->storage = storage;
    variable->id = -++p->variables;
    variable->origin = -1;
    variable->place = *place;
    return variable;
}

static const progsg__expr *progsg__build_use(progsg__parser *p, const progsg__variable *variable,
                                             const progsg__place *place) {
    progsg__expr *expr =
        progsg__build_node(p, PROGSG__EXPR_VARIABLE, variable->type, place, NULL, NULL);
    expr->variable = variable;
    return expr;
}

static void progsg__build_declare(progsg__parser *p, const progsg__variable *variable) {
    progsg__build_emit(p, progsg__build_statement(p, PROGSG__STMT_DECLARE, &variable->place))
        ->variable = variable;
}

/* A nameless variable that holds init, declared before the current statement. */
static const progsg__expr *progsg__build_temporary(progsg__parser *p, const progsg__type *type,
                                                   const progsg__expr *init,
                                                   const progsg__place *place) {
    if (p->now.routine && !p->now.tail)
        progsg__parse_refuse(p, place, "a temporary object in a loop's header",
                             "give it a name in the loop's body");
    progsg__variable *variable =
        progsg__build_variable(p, "(temporary)", type,
                               p->now.tail ? PROGSG__STORAGE_LOCAL : PROGSG__STORAGE_STATIC, place);
    variable->init = init;
    if (p->now.tail) progsg__build_declare(p, variable);
    return progsg__build_use(p, variable, place);
}

static int progsg__build_is_object(const progsg__expr *expr) {
    while (expr->kind == PROGSG__EXPR_MEMBER) expr = expr->a;
    return expr->kind == PROGSG__EXPR_VARIABLE || expr->kind == PROGSG__EXPR_DEREF;
}

static int progsg__build_is_assignable(const progsg__expr *expr) {
    while (expr->kind == PROGSG__EXPR_BITS) expr = expr->a;
    return progsg__build_is_object(expr) && !(expr->variable && expr->variable->is_const);
}

/* The same value in a form that can be used many times, and is computed once. */
static const progsg__expr *progsg__build_hold(progsg__parser *p, const progsg__expr *expr) {
    if (progsg__fold_is_literal(expr) || expr->variable ||
        (!p->now.tail && !progsg__build_has_effect(expr)))
        return expr;
    return progsg__build_temporary(p, expr->type, expr, &expr->place);
}

static const progsg__expr *progsg__build_decay(progsg__parser *p, const progsg__expr *expr) {
    if (expr->type->kind != PROGSG__TYPE_ARRAY) return expr;
    return progsg__build_node(p, PROGSG__EXPR_CAST, progsg__type_pointer(p, expr->type->element),
                              &expr->place, expr, NULL);
}

/* The initialiser of a constant object, or of a part of one at constant indices; else NULL. */
static const progsg__expr *progsg__build_initial(const progsg__expr *object) {
    const progsg__expr *whole = object->a;
    int64_t index = object->integer;
    if (object->variable) return object->variable->is_const ? object->variable->init : NULL;
    if (object->kind == PROGSG__EXPR_DEREF) {
        if (whole->kind != PROGSG__EXPR_BINARY || whole->op != PROGSG__DO_ADD ||
            whole->b->kind != PROGSG__EXPR_INT || whole->a->kind != PROGSG__EXPR_CAST ||
            whole->a->a->type->kind != PROGSG__TYPE_ARRAY)
            return NULL;
        index = whole->b->integer;
        whole = whole->a->a;
    } else if (object->kind != PROGSG__EXPR_MEMBER || progsg__type_details(whole->type)->is_union) {
        return NULL;
    }
    const progsg__expr *list = progsg__build_initial(whole);
    return list && list->kind == PROGSG__EXPR_LIST && index >= 0 && index < list->item_count
               ? list->items[index]
               : NULL;
}

/* An operand whose value is wanted: a literal if it is a known entry of a constant table. */
static const progsg__expr *progsg__build_value(progsg__parser *p, const progsg__expr *expr) {
    const progsg__expr *known = progsg__build_initial(expr);
    if (!known || !progsg__fold_is_literal(known)) return progsg__build_decay(p, expr);
    return progsg__build_literal(p, progsg__fold_of(known), &expr->place);
}

static const progsg__expr *progsg__build_binary(progsg__parser *p, progsg__operator op,
                                                const progsg__expr *a, const progsg__expr *b,
                                                const progsg__place *place);

static const progsg__expr *progsg__build_truth(progsg__parser *p, const progsg__expr *expr) {
    if (expr->type == p->bool_type) return progsg__build_value(p, expr);
    if (expr->type->kind == PROGSG__TYPE_ARRAY && !progsg__build_has_effect(expr))
        return progsg__build_integer(p, p->bool_type, 1, &expr->place);
    return progsg__build_binary(p, PROGSG__DO_NE, expr, progsg__build_int(p, 0, &expr->place),
                                &expr->place);
}

/* Whether a value of one type, after decay, can be cast to another. */
static int progsg__build_converts(const progsg__type *from, const progsg__type *to) {
    if (to->kind == PROGSG__TYPE_VOID || progsg__type_same(from, to)) return 1;
    if (from->kind == PROGSG__TYPE_POINTER)
        return to->kind == from->kind || to->kind == PROGSG__TYPE_INT;
    if (to->kind == PROGSG__TYPE_POINTER) return from->kind == PROGSG__TYPE_INT;
    return progsg__type_is_number(from) && progsg__type_is_number(to);
}

static const progsg__expr *progsg__build_cast(progsg__parser *p, const progsg__expr *expr,
                                              const progsg__type *type) {
    expr = progsg__build_value(p, expr);
    if (progsg__type_same(expr->type, type)) return expr;
    const progsg__expr *converted = progsg__classes_convert(p, expr, type);
    if (converted) return converted;
    if (!progsg__build_converts(expr->type, type))
        progsg__fail(p->job, PROGSG_BAD_SOURCE, &expr->place, "cannot convert %s to %s%s",
                     progsg__type_describe(expr->type), progsg__type_describe(type),
                     expr->type->kind == type->kind ? " of another type" : "");
    if (type == p->bool_type) return progsg__build_truth(p, expr);
    progsg__folded value = progsg__fold_of(expr);
    if (progsg__fold_is_literal(expr) && progsg__fold_cast(&value, type))
        return progsg__build_literal(p, value, &expr->place);
    return progsg__build_node(p, PROGSG__EXPR_CAST, type, &expr->place, expr, NULL);
}

/* As a cast, but only a null constant passes between a pointer and a number. */
static int progsg__build_is_implicit(const progsg__parser *p, const progsg__expr *expr,
                                     const progsg__type *type) {
    return (expr->type->kind == PROGSG__TYPE_POINTER) == (type->kind == PROGSG__TYPE_POINTER) ||
           (expr->kind == PROGSG__EXPR_INT && !expr->integer) || type == p->bool_type ||
           type == p->void_type;
}

static const progsg__expr *progsg__build_convert(progsg__parser *p, const progsg__expr *expr,
                                                 const progsg__type *type) {
    const progsg__expr *converted = progsg__classes_convert(p, expr, type);
    if (converted) return converted;
    expr = progsg__build_decay(p, expr);
    if (!progsg__build_is_implicit(p, expr, type))
        progsg__fail(p->job, PROGSG_BAD_SOURCE, &expr->place, "%s is given where %s is needed",
                     progsg__type_describe(expr->type), progsg__type_describe(type));
    return progsg__build_cast(p, expr, type);
}

static const progsg__expr *progsg__build_zero(progsg__parser *p, const progsg__type *type,
                                              const progsg__place *place) {
    if (type->kind <= PROGSG__TYPE_POINTER)
        return progsg__build_cast(p, progsg__build_int(p, 0, place), type);
    return progsg__build_node(p, PROGSG__EXPR_LIST, type, place, NULL, NULL);
}

/* A subscript, a length or the like. */
static const progsg__expr *progsg__build_index(progsg__parser *p, const progsg__expr *expr) {
    expr = progsg__objects_number(p, expr, progsg__type_int(p));
    if (expr->type->kind == PROGSG__TYPE_FIXED)
        return progsg__build_cast(p, expr, progsg__type_int(p));
    if (expr->type->kind != PROGSG__TYPE_INT)
        progsg__fail(p->job, PROGSG_BAD_SOURCE, &expr->place, "an integer is needed here, not %s",
                     progsg__type_describe(expr->type));
    return progsg__build_cast(p, expr, progsg__type_promote(p, expr->type));
}

static int64_t progsg__build_constant(progsg__parser *p, const progsg__expr *expr) {
    expr = progsg__build_value(p, expr);
    if (expr->kind != PROGSG__EXPR_INT)
        progsg__parse_fail(p, &expr->place, "an integer constant is needed here");
    return expr->integer;
}

/* Refuses an operand that op does not take. */
static void progsg__build_check(progsg__parser *p, progsg__operator op, const progsg__expr *operand,
                                const progsg__place *place) {
    const progsg__type *type = operand->type;
    int wants_bits = (op >= PROGSG__DO_MOD && op <= PROGSG__DO_XOR) || op == PROGSG__DO_COMPLEMENT;
    if (progsg__type_class(type) == PROGSG__CLASS_VECTOR)
        progsg__parse_refuse(p, place, "this operation on a vector", "apply it to each lane");
    if (type->kind == PROGSG__TYPE_STRUCT)
        progsg__parse_refuse(p, place, "this operator on a struct",
                             "define one for these operands, or call a function");
    if (!progsg__type_is_number(type) || (wants_bits && type->kind == PROGSG__TYPE_FLOAT))
        progsg__fail(p->job, PROGSG_BAD_SOURCE, place, "%s cannot be an operand here",
                     progsg__type_describe(type));
}

static const progsg__expr *progsg__build_operation(progsg__parser *p, progsg__expr_kind kind,
                                                   progsg__operator op, const progsg__type *type,
                                                   const progsg__expr *a, const progsg__expr *b,
                                                   const progsg__place *place) {
    progsg__expr *expr = progsg__build_node(p, kind, type, place, a, b);
    expr->op = op;
    return expr;
}

/* op is NEGATE, NOT, COMPLEMENT, or ADD for a plus sign. */
static const progsg__expr *progsg__build_unary(progsg__parser *p, progsg__operator op,
                                               const progsg__expr *a, const progsg__place *place) {
    if (op == PROGSG__DO_NOT) {
        a = progsg__build_truth(p, a);
    } else {
        a = progsg__objects_number(p, a, NULL);
        progsg__build_check(p, op, a, place);
        int grows = op == PROGSG__DO_NEGATE && progsg__type_is_ap(a->type);
        a = progsg__build_cast(p, a,
                               grows ? progsg__type_grown(p, PROGSG__DO_SUB, a->type, a->type)
                                     : progsg__type_promote(p, a->type));
    }
    if (op == PROGSG__DO_ADD) return a;
    progsg__folded value = progsg__fold_of(a);
    if (progsg__fold_is_literal(a) && progsg__fold_unary(op, &value))
        return progsg__build_literal(p, value, place);
    return progsg__build_operation(p, PROGSG__EXPR_UNARY, op, a->type, a, NULL, place);
}

static const progsg__expr *progsg__build_logical(progsg__parser *p, progsg__operator op,
                                                 const progsg__expr *a, const progsg__expr *b,
                                                 const progsg__place *place) {
    int64_t neutral = op == PROGSG__DO_AND_THEN;
    a = progsg__build_truth(p, a);
    b = progsg__build_truth(p, b);
    if (a->kind == PROGSG__EXPR_INT) return a->integer == neutral ? b : a;
    if (b->kind == PROGSG__EXPR_INT && b->integer == neutral) return a;
    return progsg__build_operation(p, PROGSG__EXPR_BINARY, op, p->bool_type, a, b, place);
}

/* a is a pointer, or else b is. */
static const progsg__expr *progsg__build_on_pointer(progsg__parser *p, progsg__operator op,
                                                    const progsg__expr *a, const progsg__expr *b,
                                                    const progsg__place *place) {
    const progsg__expr *pointer = a->type->kind == PROGSG__TYPE_POINTER ? a : b;
    const progsg__expr *other = pointer == a ? b : a;
    const progsg__type *type = pointer->type;
    if (progsg__literal_compares(op)) {
        a = progsg__build_convert(p, a, type);
        b = progsg__build_convert(p, b, type);
        type = p->bool_type;
    } else if (op == PROGSG__DO_SUB && a->type->kind == b->type->kind) {
        type = progsg__type_integer(p, 64, 0);
    } else if (op == PROGSG__DO_ADD || (op == PROGSG__DO_SUB && pointer == a)) {
        a = pointer;
        b = progsg__build_index(p, other);
    } else {
        progsg__build_check(p, op, pointer, place);
    }
    return progsg__build_operation(p, PROGSG__EXPR_BINARY, op, type, a, b, place);
}

static const progsg__expr *progsg__build_binary(progsg__parser *p, progsg__operator op,
                                                const progsg__expr *a, const progsg__expr *b,
                                                const progsg__place *place) {
    if (op >= PROGSG__DO_AND_THEN) return progsg__build_logical(p, op, a, b, place);
    a = progsg__build_decay(p, progsg__objects_number(p, a, b->type));
    b = progsg__build_decay(p, progsg__objects_number(p, b, a->type));
    if (a->type->kind == PROGSG__TYPE_POINTER || b->type->kind == PROGSG__TYPE_POINTER)
        return progsg__build_on_pointer(p, op, a, b, place);
    progsg__build_check(p, op, a, place);
    progsg__build_check(p, op, b, place);
    const progsg__type *type = progsg__type_common(p, op, a->type, b->type);
    a = progsg__build_cast(p, a, type);
    b = progsg__literal_shifts(op) ? progsg__build_index(p, b) : progsg__build_cast(p, b, type);
    if (progsg__literal_compares(op)) type = p->bool_type;
    progsg__folded x = progsg__fold_of(a), y = progsg__fold_of(b);
    if (progsg__fold_is_literal(a) && progsg__fold_is_literal(b) &&
        progsg__fold_binary(op, &x, &y, type))
        return progsg__build_literal(p, x, &a->place);
    return progsg__build_operation(p, PROGSG__EXPR_BINARY, op, type, a, b, place);
}

/* kind is ASSIGN or POSTFIX, and op is NONE for a plain assignment. */
static const progsg__expr *progsg__build_assign(progsg__parser *p, progsg__expr_kind kind,
                                                progsg__operator op, const progsg__expr *a,
                                                const progsg__expr *b, const progsg__place *place) {
    if (!progsg__build_is_assignable(a) || a->type->kind == PROGSG__TYPE_ARRAY ||
        a->type->kind == PROGSG__TYPE_STREAM)
        progsg__parse_fail(p, place, "this assigns to a constant, an array or a computed value");
    if (op == PROGSG__DO_NONE) {
        b = progsg__build_convert(p, b, a->type);
    } else if (a->type->kind == PROGSG__TYPE_POINTER && op <= PROGSG__DO_SUB) {
        b = progsg__build_index(p, b);
    } else {
        b = progsg__objects_number(p, b, a->type);
        progsg__build_check(p, op, a, place);
        progsg__build_check(p, op, b, place);
        b = progsg__build_cast(p, b, progsg__type_common(p, op, a->type, b->type));
    }
    return progsg__build_operation(p, kind, op, a->type, a, b, place);
}

static const progsg__expr *progsg__build_store(progsg__parser *p, const progsg__expr *a,
                                               const progsg__expr *b) {
    return progsg__build_assign(p, PROGSG__EXPR_ASSIGN, PROGSG__DO_NONE, a, b, &a->place);
}

static const progsg__expr *progsg__build_sequence(progsg__parser *p, const progsg__expr *a,
                                                  const progsg__expr *b) {
    b = progsg__build_decay(p, b);
    return progsg__build_node(p, PROGSG__EXPR_COMMA, b->type, &b->place, a, b);
}

/* The type of `test ? a : b`, or of min(a, b). */
static const progsg__type *progsg__build_either(progsg__parser *p, const progsg__type *a,
                                                const progsg__type *b) {
    if (progsg__type_same(a, b)) return a;
    if (progsg__type_is_number(a) && progsg__type_is_number(b))
        return progsg__type_common(p, PROGSG__DO_NONE, a, b);
    return progsg__type_is_number(a) || b->kind == PROGSG__TYPE_VOID ? b : a;
}

static const progsg__expr *progsg__build_choose(progsg__parser *p, const progsg__expr *test,
                                                const progsg__expr *yes, const progsg__expr *no,
                                                const progsg__place *place) {
    test = progsg__build_truth(p, test);
    yes = progsg__build_decay(p, yes);
    no = progsg__build_decay(p, no);
    const progsg__type *type = progsg__build_either(p, yes->type, no->type);
    yes = progsg__build_convert(p, yes, type);
    no = progsg__build_convert(p, no, type);
    if (test->kind == PROGSG__EXPR_INT) return test->integer ? yes : no;
    progsg__expr *expr = progsg__build_node(p, PROGSG__EXPR_CHOOSE, type, place, test, yes);
    expr->c = progsg__build_adopt(p, expr, no);
    return expr;
}

#endif
