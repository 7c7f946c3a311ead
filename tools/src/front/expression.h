/* The grammar of expressions: C99's, with C++'s casts and the operators of the vendor's classes. */
#ifndef PROGSG__EXPRESSION_H
#define PROGSG__EXPRESSION_H

#include "objects.h"

static const progsg__expr *progsg__parse_unary(progsg__parser *p);

static const progsg__expr *progsg__parse_literal(progsg__parser *p) {
    progsg__literal literal = progsg__literal_read(p->job, p->now.at);
    if (p->cpp->is_cplusplus && *p->now.at->word->text == '\'' &&
        literal.integer == (int8_t)literal.integer)
        literal.bits = 8;
    progsg__folded value = {literal.is_real
                                ? progsg__type_real(p, literal.bits)
                                : progsg__type_integer(p, literal.bits, literal.is_unsigned),
                            literal.integer, literal.real};
    return progsg__build_literal(p, value, &p->now.at++->place);
}

static const progsg__expr *progsg__parse_string(progsg__parser *p) {
    const progsg__expr *text =
        progsg__init_string(p, progsg__type_array(p, progsg__type_integer(p, 8, 0), 0, NULL));
    progsg__variable *variable =
        progsg__build_variable(p, "(string)", text->type, PROGSG__STORAGE_STATIC, &text->place);
    variable->init = text;
    variable->is_const = 1;
    return progsg__build_use(p, variable, &text->place);
}

static const progsg__expr *progsg__parse_cast_to(progsg__parser *p, const progsg__declared *to,
                                                 const progsg__expr *operand) {
    if (!to->is_reference) return progsg__build_cast(p, operand, to->type);
    const progsg__expr *address = progsg__build_address(p, operand, &operand->place);
    return progsg__build_deref(p, progsg__build_cast(p, address, progsg__type_pointer(p, to->type)),
                               &operand->place);
}

/* "static_cast" "<" type-name ">" "(" expression ")", and its kin */
static const progsg__expr *progsg__parse_named_cast(progsg__parser *p) {
    p->now.at++;
    progsg__parse_expect(p, "<");
    progsg__declared to = progsg__parse_abstract(p);
    progsg__vendor_close_angle(p);
    progsg__parse_expect(p, "(");
    const progsg__expr *operand = progsg__parse_expression(p);
    progsg__parse_expect(p, ")");
    return progsg__parse_cast_to(p, &to, operand);
}

/* type "(" [assignment] ")" | type "{" ... "}" */
static const progsg__expr *progsg__parse_construction(progsg__parser *p) {
    const progsg__place *place = &p->now.at->place;
    const progsg__type *type = progsg__parse_specifiers(p).type;
    if (type && progsg__parse_accept(p, "::")) {
        const progsg__expr *constant =
            progsg__vendor_constant(p, type, progsg__parse_identifier(p));
        if (!constant) progsg__parse_refuse(p, place, "this member of a class", "write its value");
        return constant;
    }
    if (!type || !progsg__lex_among(p->now.at, "( {"))
        progsg__parse_fail(p, place, "expected a value here, not a type");
    if (progsg__parse_at(p, "{")) return progsg__parse_object(p, type);
    const progsg__expr *arguments = progsg__parse_arguments(p);
    if (progsg__type_is_built(type) &&
        (!arguments->item_count || progsg__type_has_constructor(type)))
        return progsg__objects_make(p, type, arguments);
    if (arguments->item_count == 2)
        return progsg__classes_construct(p, type, arguments->items[0], arguments->items[1]);
    if (arguments->item_count > 2)
        progsg__parse_refuse(p, place, "a constructor", "initialise the value with braces");
    if (arguments->item_count) return progsg__build_cast(p, arguments->items[0], type);
    const progsg__expr *zero = progsg__build_zero(p, type, place);
    return zero->kind == PROGSG__EXPR_LIST ? progsg__build_temporary(p, type, zero, place) : zero;
}

/* "numeric_limits" "<" type-name ">" "::" ("max" | "min" | ...) "(" ")", from the `<` */
static const progsg__expr *progsg__parse_numeric_limit(progsg__parser *p) {
    progsg__parse_expect(p, "<");
    progsg__folded value = {progsg__parse_type_name(p), 0, 0};
    progsg__vendor_close_angle(p);
    progsg__parse_expect(p, "::");
    const progsg__lexeme *name = progsg__parse_identifier(p);
    const progsg__type *type = value.type;
    int which = progsg__lex_among(name, "max infinity lowest min epsilon"),
        is_wide = type->bits == 64;
    progsg__parse_arguments(p);
    if (which && type->kind == PROGSG__TYPE_FLOAT) {
        double most = is_wide ? DBL_MAX : (double)FLT_MAX;
        value.real = which <= 2   ? most
                     : which == 3 ? -most
                     : which == 4 ? ldexp(1, is_wide ? -1022 : -126)
                                  : ldexp(1, is_wide ? -52 : -23);
    } else if (which && which != 2 && which != 5 && type->kind == PROGSG__TYPE_INT &&
               type->bits <= 64) {
        uint64_t least = type->is_unsigned ? 0 : (uint64_t)1 << (type->bits - 1);
        progsg__fold_set_integer(&value, type, which == 1 ? ~least : least);
    } else {
        progsg__parse_refuse(p, &name->place, "this numeric limit", "write its value");
    }
    return progsg__build_literal(p, value, &name->place);
}

/* A name that the program does not declare. */
static const progsg__expr *progsg__parse_free_name(progsg__parser *p, const progsg__name_use *use) {
    const progsg__lexeme *name = use->name;
    if (progsg__lex_is(name, "numeric_limits")) return progsg__parse_numeric_limit(p);
    if (progsg__lex_among(name, "new delete") && !progsg__lex_among(p->now.at, "; , ) ="))
        progsg__call_refuse_allocation(p, &name->place);
    if (progsg__lex_is(name, "this") && p->now.self)
        return progsg__build_address(p, p->now.self, &name->place);
    if (progsg__lex_among(name, "throw try asm __asm__") &&
        (p->cpp->is_cplusplus || *name->word->text == '_'))
        progsg__fail(p->job, PROGSG_UNSUPPORTED, &name->place,
                     "'%s' cannot be modelled; use plain C statements", name->word->text);
    const progsg__type *type = NULL;
    if (progsg__lex_among(name, "min max") && progsg__parse_accept(p, "<")) {
        type = progsg__parse_type_name(p);
        progsg__vendor_close_angle(p);
    }
    if (!progsg__parse_at(p, "(")) progsg__lookup_fail(p, use);
    const progsg__expr *call = progsg__call_library(p, use);
    return type ? progsg__build_cast(p, call, type) : call;
}

/* What a declared name gives. self is the object whose member it may be, or NULL. */
static const progsg__expr *progsg__parse_meaning(progsg__parser *p, const progsg__name_use *use,
                                                 const progsg__expr *self) {
    const progsg__place *place = &use->name->place;
    if (use->is_field && !self) progsg__parse_fail(p, place, "this field needs an object");
    if (use->is_field) return progsg__build_member(p, self, use->name);
    if (use->entity && use->entity->body) return progsg__call_defined(p, use, self);
    /* A prototype need not be readable when the function is the library's, as printf's is. */
    int is_called = progsg__parse_at(p, "(");
    if (is_called && use->entity && use->entity->parameters && !use->entity->binding &&
        (progsg__system_prints(use->name) || progsg__system_allocates(use->name)))
        return progsg__call_library(p, use);
    progsg__meaning *meaning = progsg__lookup_meaning(p, use);
    if (!meaning && !is_called) progsg__parse_refuse_function_pointer(p, place);
    if (!meaning) return progsg__call_library(p, use);
    if (meaning->constant)
        return progsg__build_literal(p, progsg__fold_of(meaning->constant), place);
    if (!meaning->variable) progsg__parse_fail(p, place, "expected a value here, not a type");
    const progsg__expr *variable = progsg__build_use(p, meaning->variable, place);
    if (meaning->variable->storage == PROGSG__STORAGE_STATIC && p->now.tail && !p->now.in_pragma &&
        !meaning->is_adorned++)
        progsg__objects_adorn(p, variable);
    return meaning->is_reference ? progsg__build_deref(p, variable, place) : variable;
}

static const progsg__expr *progsg__parse_name(progsg__parser *p) {
    progsg__name_use use = progsg__lookup(p, p->now.at, 0);
    if (!use.name) progsg__parse_expected(p, "an expression");
    p->now.at = use.name + 1;
    if (progsg__lookup_is_free(&use)) return progsg__parse_free_name(p, &use);
    const progsg__expr *constant =
        use.owner ? progsg__vendor_constant(p, use.owner, use.name) : NULL;
    return constant ? constant : progsg__parse_meaning(p, &use, p->now.self);
}

/* primary: literal | string | name | "(" expression ")" | a C++ cast */
static const progsg__expr *progsg__parse_primary(progsg__parser *p) {
    const progsg__lexeme *first = p->now.at;
    progsg__lex_kind kind = first->word->kind;
    if (kind == PROGSG__LEX_NUMBER || kind == PROGSG__LEX_CHAR) return progsg__parse_literal(p);
    if (kind == PROGSG__LEX_STRING) return progsg__parse_string(p);
    if (progsg__lex_is(first, "[") && p->cpp->is_cplusplus) return progsg__objects_lambda(p);
    if (progsg__parse_accept(p, "(")) {
        const progsg__expr *inner =
            progsg__parse_at(p, "{") ? progsg__parse_statements(p) : progsg__parse_expression(p);
        progsg__parse_expect(p, ")");
        return inner;
    }
    if (progsg__lookup_at_keyword(p, "static_cast reinterpret_cast const_cast"))
        return progsg__parse_named_cast(p);
    return progsg__parse_at_type(p) ? progsg__parse_construction(p) : progsg__parse_name(p);
}

static const progsg__expr *progsg__parse_subscript(progsg__parser *p, const progsg__expr *a) {
    const progsg__expr *index = progsg__parse_expression(p);
    const progsg__lexeme *sign = progsg__parse_expect(p, "]");
    const progsg__expr *own =
        progsg__type_details(a->type)->scope
            ? progsg__objects_apply(p, sign, "[]",
                                    progsg__call_list(p, a, progsg__call_list(p, index, NULL)))
            : NULL;
    if (own) return own;
    index = progsg__objects_number(p, index, progsg__type_int(p));
    if (progsg__type_class(a->type) == PROGSG__CLASS_VECTOR)
        return progsg__classes_lane(p, a, index);
    a = progsg__classes_items(p, a);
    if (progsg__type_is_ap(a->type) && progsg__type_is_number(index->type))
        return progsg__vendor_bits(p, a, index, index);
    if (progsg__type_is_number(a->type) == progsg__type_is_number(index->type))
        progsg__fail(p->job, PROGSG_BAD_SOURCE, &a->place, "%s cannot be indexed by %s",
                     progsg__type_describe(a->type), progsg__type_describe(index->type));
    return progsg__build_element(p, a, index);
}

static const progsg__expr *progsg__parse_selection(progsg__parser *p, const progsg__expr *a) {
    p->now.at += progsg__parse_at(p, "template") && progsg__lex_is_name(p->now.at + 1);
    progsg__name_use use = progsg__lookup_begin(progsg__parse_identifier(p));
    const progsg__lexeme *name = use.name;
    if (p->cpp->is_cplusplus && progsg__lookup_in(progsg__type_details(a->type)->scope, &use, 0) &&
        !progsg__lookup_is_type(&use))
        return progsg__parse_meaning(p, &use, a);
    if (progsg__parse_at(p, "(") && progsg__type_find_field(a->type, name->word->text) < 0) {
        const progsg__expr *arguments = progsg__parse_arguments(p);
        const progsg__expr *result = progsg__classes_method(p, a, name, arguments);
        if (!result) result = progsg__bits_method(p, a, name, arguments);
        return result ? result : progsg__vendor_method(p, a, name, arguments);
    }
    if (progsg__type_is_ap(a->type) && progsg__lex_is(name, "V"))
        return progsg__vendor_query(p, a, name);
    const progsg__expr *constant = progsg__vendor_constant(p, a->type, name);
    return constant ? constant : progsg__build_member(p, a, name);
}

static const progsg__expr *progsg__parse_increment(progsg__parser *p, progsg__expr_kind kind,
                                                   const progsg__lexeme *sign,
                                                   const progsg__expr *a) {
    const progsg__expr *own = progsg__objects_operator(
        p, sign, a, kind == PROGSG__EXPR_POSTFIX ? progsg__build_int(p, 0, &sign->place) : NULL);
    if (own) return own;
    return progsg__build_assign(p, kind,
                                progsg__lex_is(sign, "++") ? PROGSG__DO_ADD : PROGSG__DO_SUB, a,
                                progsg__build_int(p, 1, &sign->place), &sign->place);
}

/* The call of an object, or a range of bits. */
static const progsg__expr *progsg__parse_application(progsg__parser *p, const progsg__expr *a) {
    const progsg__lexeme *sign = p->now.at;
    const progsg__expr *list = progsg__parse_arguments(p);
    if (progsg__type_is_ap(a->type) && list->item_count == 2)
        return progsg__vendor_bits(p, a, list->items[0], list->items[1]);
    const progsg__expr *own = progsg__objects_apply(p, sign, "()", progsg__call_list(p, a, list));
    if (!own) progsg__parse_fail(p, &sign->place, "what stands before this '(' is not a function");
    return own;
}

/* {"[" expression "]" | "." name | "->" name | "++" | "--" | "(" high "," low ")"} */
static const progsg__expr *progsg__parse_postfix(progsg__parser *p, const progsg__expr *a) {
    for (;;) {
        const progsg__lexeme *sign = p->now.at;
        if (progsg__parse_accept(p, "[")) {
            a = progsg__parse_subscript(p, a);
        } else if (progsg__parse_accept(p, ".")) {
            a = progsg__parse_selection(p, a);
        } else if (progsg__parse_accept(p, "->")) {
            a = progsg__parse_selection(p, progsg__build_deref(p, a, &a->place));
        } else if (progsg__lex_among(sign, "++ --")) {
            a = progsg__parse_increment(p, PROGSG__EXPR_POSTFIX, p->now.at++, a);
        } else if (progsg__lex_is(sign, "(")) {
            a = progsg__parse_application(p, a);
        } else {
            return a;
        }
    }
}

/* Whether the cursor is at "(" type-name ")", and not at `(float(x) + y)`. */
static int progsg__parse_at_cast(progsg__parser *p) {
    if (!progsg__parse_at(p, "(") || !progsg__parse_type_follows(p)) return 0;
    progsg__lexeme *at = p->now.at + 1;
    if (at->word->role > PROGSG__WORD_BASIC || progsg__lex_among(at, "decltype typeof __typeof__"))
        return 1;
    while (at->word->kind == PROGSG__LEX_NAME || progsg__lex_among(at, ":: <"))
        at = progsg__lex_is(at, "<") ? progsg__parse_angles(p, at) : at + 1;
    if (progsg__lex_is(at, "("))
        return progsg__lex_among(at + 1, "* &") &&
               (progsg__lex_among(at + 2, ") *") || at[2].word->role == PROGSG__WORD_SPECIFIER);
    return !progsg__lex_is(at, "{");
}

/* "(" type-name ")" (unary | "{" ... "}") */
static const progsg__expr *progsg__parse_cast(progsg__parser *p) {
    p->now.at++;
    progsg__declared to = progsg__parse_abstract(p);
    progsg__parse_expect(p, ")");
    if (progsg__parse_at(p, "{")) return progsg__parse_postfix(p, progsg__parse_object(p, to.type));
    return progsg__parse_cast_to(p, &to, progsg__parse_unary(p));
}

static const progsg__expr *progsg__parse_sizeof(progsg__parser *p) {
    const progsg__place *place = &p->now.at++->place;
    if (!progsg__parse_at_cast(p))
        return progsg__build_size(p, progsg__parse_unevaluated(p, progsg__parse_unary), place);
    p->now.at++;
    const progsg__type *type = progsg__parse_type_name(p);
    progsg__parse_expect(p, ")");
    return progsg__build_size(p, type, place);
}

static const progsg__expr *progsg__parse_prefixed(progsg__parser *p, int which) {
    static const progsg__operator ops[] = {PROGSG__DO_ADD, PROGSG__DO_NEGATE, PROGSG__DO_NOT,
                                           PROGSG__DO_COMPLEMENT};
    const progsg__lexeme *sign = p->now.at++;
    const progsg__expr *a = progsg__parse_unary(p);
    const progsg__expr *own = which < 7 ? progsg__objects_operator(p, sign, a, NULL) : NULL;
    if (own) return own;
    if (which == 2 && progsg__type_class(a->type))
        return progsg__classes_binary(p, PROGSG__DO_MUL, a, progsg__build_int(p, -1, &sign->place),
                                      &sign->place);
    if (which <= 4) return progsg__build_unary(p, ops[which - 1], a, &sign->place);
    if (which == 5) return progsg__build_deref(p, a, &sign->place);
    if (which == 6) return progsg__build_address(p, a, &sign->place);
    return progsg__parse_increment(p, PROGSG__EXPR_ASSIGN, sign, a);
}

/* unary: prefix unary | "sizeof" ... | cast | primary postfix */
static const progsg__expr *progsg__parse_unary(progsg__parser *p) {
    const progsg__expr *result;
    progsg__parse_accept(p, "__extension__");
    int prefix = progsg__lex_among(p->now.at, "+ - ! ~ * & ++ --");
    progsg__parse_enter(p);
    if (prefix)
        result = progsg__parse_prefixed(p, prefix);
    else if (progsg__parse_at(p, "sizeof"))
        result = progsg__parse_sizeof(p);
    else if (progsg__parse_at_cast(p))
        result = progsg__parse_cast(p);
    else
        result = progsg__parse_postfix(p, progsg__parse_primary(p));
    p->depth--;
    return result;
}

/* Binary operators of at least the given precedence. */
static const progsg__expr *progsg__parse_binary(progsg__parser *p, int32_t least) {
    const progsg__expr *a = progsg__parse_unary(p);
    while (p->now.at->word->precedence >= least &&
           !(p->now.in_angles && progsg__lex_among(p->now.at, "> >>"))) {
        const progsg__lexeme *sign = p->now.at++;
        progsg__operator op = (progsg__operator)sign->word->op;
        progsg__parse_enter(p);
        const progsg__expr *b = progsg__parse_binary(p, sign->word->precedence + 1);
        p->depth--;
        const progsg__expr *own = progsg__objects_operator(p, sign, a, b);
        if (own)
            a = own;
        else if (a->type->kind == PROGSG__TYPE_STREAM && progsg__literal_shifts(op))
            a = op == PROGSG__DO_SHL ? progsg__vendor_write(p, a, b) : progsg__vendor_read(p, a, b);
        else
            a = progsg__classes_binary(p, op, a, b, &sign->place);
    }
    return a;
}

/* conditional: binary ["?" expression ":" conditional] */
static const progsg__expr *progsg__parse_conditional(progsg__parser *p) {
    const progsg__expr *test = progsg__parse_binary(p, 1);
    const progsg__lexeme *sign = p->now.at;
    if (!progsg__parse_accept(p, "?")) return test;
    progsg__parse_enter(p);
    const progsg__expr *yes = progsg__parse_expression(p);
    progsg__parse_expect(p, ":");
    const progsg__expr *no = progsg__parse_assignment(p);
    p->depth--;
    return progsg__build_choose(p, test, yes, no, &sign->place);
}

/* assignment: conditional [assignment-operator assignment] */
static const progsg__expr *progsg__parse_assignment(progsg__parser *p) {
    const progsg__expr *a = progsg__parse_conditional(p);
    const progsg__lexeme *sign = p->now.at;
    if (!progsg__lex_is(sign, "=") && (!sign->word->op || sign->word->precedence)) return a;
    p->now.at++;
    progsg__parse_enter(p);
    const progsg__expr *b =
        progsg__parse_at(p, "{") ? progsg__parse_object(p, a->type) : progsg__parse_assignment(p);
    p->depth--;
    progsg__operator op = (progsg__operator)sign->word->op;
    const progsg__expr *own = progsg__objects_operator(p, sign, a, b);
    if (own) return own;
    if (!op && progsg__build_details(a)->low) return progsg__vendor_split(p, a, b);
    if (!op || !progsg__type_class(a->type))
        return progsg__build_assign(p, PROGSG__EXPR_ASSIGN, op, a, b, &sign->place);
    if (progsg__build_has_effect(a))
        a = progsg__build_deref(p, progsg__build_hold(p, progsg__build_address(p, a, &a->place)),
                                &a->place);
    return progsg__build_store(p, a, progsg__classes_binary(p, op, a, b, &sign->place));
}

/* Whether a comma beside this operand can be ap_int's concatenation. */
static int progsg__parse_is_bit_string(const progsg__expr *expr) {
    return progsg__type_is_ap(expr->type) && expr->type->kind == PROGSG__TYPE_INT &&
           (expr->kind < PROGSG__EXPR_ASSIGN || expr->kind > PROGSG__EXPR_POSTFIX) &&
           expr->kind != PROGSG__EXPR_COMMA;
}

/* expression: assignment {"," assignment} */
static const progsg__expr *progsg__parse_expression(progsg__parser *p) {
    int32_t outer = p->now.in_angles;
    p->now.in_angles = 0;
    const progsg__expr *a = progsg__parse_assignment(p);
    while (progsg__parse_accept(p, ",")) {
        const progsg__expr *b = progsg__parse_assignment(p);
        int joins =
            !p->now.in_pragma && progsg__parse_is_bit_string(a) && progsg__parse_is_bit_string(b);
        a = joins ? progsg__vendor_concatenate(p, a, b) : progsg__build_sequence(p, a, b);
    }
    p->now.in_angles = outer;
    return a;
}

#endif
