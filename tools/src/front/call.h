/* Calls by name: chooses among overloads, binds arguments and fills in default ones. A name that
 * the program does not define is the library's, or an error. */
#ifndef PROGSG__CALL_H
#define PROGSG__CALL_H

#include "builtins.h"
#include "declaration.h"
#include "evaluate.h"

/* "(" [assignment {"," assignment}] ")", as the items of a LIST that is no part of the tree.
 * Those of min and max may stand in braces. */
static const progsg__expr *progsg__parse_arguments(progsg__parser *p) {
    const progsg__lexeme *open = progsg__parse_expect(p, "(");
    int is_braced = progsg__lex_among(open - 1, "min max") && progsg__parse_accept(p, "{");
    progsg__expr *list =
        progsg__build_node(p, PROGSG__EXPR_LIST, p->void_type, &open->place, NULL, NULL);
    int32_t outer = p->now.in_angles;
    p->now.in_angles = 0;
    if (!progsg__parse_at(p, ")")) {
        do progsg__build_add_item(p, list, progsg__parse_assignment(p));
        while (progsg__parse_accept(p, ","));
    }
    if (is_braced) progsg__parse_expect(p, "}");
    progsg__parse_expect(p, ")");
    p->now.in_angles = outer;
    return list;
}

enum { PROGSG__CALL_MISFIT = 1 << 20 };

/* How far an argument is from a parameter: 0 for its own type, and most if it cannot be passed. */
static int32_t progsg__call_distance(progsg__parser *p, const progsg__meaning *formal,
                                     const progsg__expr *argument) {
    if (formal->is_reference)
        return progsg__type_same(argument->type, formal->type) ? 0 : PROGSG__CALL_MISFIT;
    argument = progsg__build_decay(p, argument);
    const progsg__type *from = argument->type, *to = formal->type;
    if (progsg__type_same(from, to)) return 0;
    if (progsg__type_class(from)) return PROGSG__CALL_MISFIT;
    if (progsg__type_same(progsg__type_promote(p, from), to) ||
        (from->kind == PROGSG__TYPE_FLOAT && to == progsg__type_real(p, 64)))
        return 1;
    if (!progsg__build_converts(from, to) || !progsg__build_is_implicit(p, argument, to))
        return PROGSG__CALL_MISFIT;
    return progsg__type_is_ap(from) != progsg__type_is_ap(to) ? 5 : from->kind == to->kind ? 3 : 4;
}

static int32_t progsg__call_fit(progsg__parser *p, const progsg__routine *routine,
                                const progsg__expr *arguments) {
    int32_t total = 0;
    if (arguments->item_count > routine->function.parameter_count) return PROGSG__CALL_MISFIT;
    for (int32_t i = 0; i < routine->function.parameter_count && total < PROGSG__CALL_MISFIT; i++) {
        if (i < arguments->item_count)
            total += progsg__call_distance(p, &routine->formals[i].binding, arguments->items[i]);
        else if (!routine->formals[i].fallback)
            return PROGSG__CALL_MISFIT;
    }
    return total;
}

static void progsg__call_read_signature(progsg__parser *p, void *entity) {
    progsg__parse_routine(p, (progsg__entity *)entity);
}

static int progsg__call_is_overload(const progsg__parser *p, const progsg__name_use *use,
                                    const progsg__entity *entity) {
    return entity->kind == PROGSG__ENTITY_FUNCTION &&
           progsg__lookup_rank(p, use, entity) == progsg__lookup_rank(p, use, use->entity);
}

/* Overloads that cannot be read are passed over, but only for an exact match. */
static progsg__routine *progsg__call_choose(progsg__parser *p, const progsg__name_use *use,
                                            const progsg__expr *arguments) {
    progsg__entity *best = NULL, *unread = NULL;
    int32_t least = PROGSG__CALL_MISFIT, count = 0, ties = 0;
    for (progsg__entity *entity = use->name->word->entities; entity; entity = entity->next)
        count += progsg__call_is_overload(p, use, entity);
    if (count == 1) return progsg__parse_routine(p, use->entity);
    for (progsg__entity *entity = use->name->word->entities; entity; entity = entity->next) {
        if (!progsg__call_is_overload(p, use, entity)) continue;
        if (!entity->routine && !progsg__parse_attempt(p, progsg__call_read_signature, entity)) {
            if (!unread || entity->is_template) unread = entity;
            continue;
        }
        int32_t fit = progsg__call_fit(p, entity->routine, arguments);
        ties = fit < least ? 0 : ties + (fit == least);
        if (fit < least) best = entity, least = fit;
    }
    if (unread && (!best || (least && unread->is_template)))
        return progsg__parse_routine(p, unread);
    if (!best || ties)
        progsg__fail(p->job, PROGSG_BAD_SOURCE, &use->name->place,
                     "%s definition of '%s' fits these arguments", best ? "more than one" : "no",
                     use->name->word->text);
    return best->routine;
}

static const progsg__expr *progsg__call_default(progsg__parser *p, const progsg__routine *routine,
                                                const progsg__formal *formal) {
    const progsg__parse_context *outer = progsg__declare_open(p, routine->entity, formal->fallback);
    const progsg__expr *value = progsg__parse_assignment(p);
    progsg__context_close(p, outer);
    return value;
}

static const progsg__expr *progsg__call_defined(progsg__parser *p, const progsg__name_use *use,
                                                const progsg__expr *arguments) {
    const progsg__place *place = &use->name->place;
    progsg__routine *routine = progsg__call_choose(p, use, arguments);
    const progsg__function *function = &routine->function;
    int32_t given = arguments->item_count, wanted = function->parameter_count;
    if (!function->result && !routine->is_begun) progsg__parse_body(p, routine);
    if (!function->result) progsg__parse_refuse(p, place, "recursion", "rewrite it as a loop");
    progsg__expr *call =
        progsg__build_node(p, PROGSG__EXPR_CALL, function->result, place, NULL, NULL);
    call->function = function;
    for (int32_t i = 0; i < PROGSG__MAX(given, wanted); i++) {
        if (i == wanted || (i >= given && !routine->formals[i].fallback))
            progsg__fail(p->job, PROGSG_BAD_SOURCE, place, "'%s' takes %d arguments, not %d",
                         function->name, wanted, given);
        const progsg__meaning *formal = &routine->formals[i].binding;
        const progsg__expr *item = i < given
                                       ? arguments->items[i]
                                       : progsg__call_default(p, routine, &routine->formals[i]);
        progsg__build_add_item(
            p, call,
            formal->is_reference ? progsg__build_reference(p, item, formal->type, formal->is_const)
                                 : progsg__build_convert(p, item, formal->type));
    }
    return routine->returns_reference ? progsg__build_deref(p, call, place)
                                      : progsg__evaluate_fold(p, call);
}

PROGSG__NORETURN static void progsg__call_refuse_allocation(progsg__parser *p,
                                                            const progsg__place *place) {
    progsg__parse_refuse(p, place, "dynamic allocation", "use an array of fixed size");
}

/* A function that has at most a prototype. Hardware neither prints nor exits. */
static const progsg__expr *progsg__call_library(progsg__parser *p, const progsg__name_use *use) {
    const progsg__lexeme *name = use->name;
    if (progsg__system_allocates(name)) progsg__call_refuse_allocation(p, &name->place);
    if (progsg__system_prints(name) || (use->qualifier && progsg__lex_is(name, "print")) ||
        progsg__lex_among(name, "static_assert _Static_assert ap_wait ap_wait_n exit _exit abort "
                                "__builtin_unreachable __builtin_trap __builtin_prefetch")) {
        p->now.at = progsg__parse_after(p, p->now.at);
        return progsg__build_int(p, 0, &name->place);
    }
    const progsg__expr *result = progsg__builtins_build(p, use, progsg__parse_arguments(p));
    if (result) return result;
    if (!use->entity && (use->qualifier || p->cpp->missing_count)) progsg__lookup_fail(p, use);
    progsg__fail(p->job, PROGSG_UNSUPPORTED, &name->place,
                 "'%s' is called but not defined, so it cannot be modelled; add its definition, or "
                 "#include the file that has it",
                 name->word->text);
}

/* Reads from after the name. */
static const progsg__expr *progsg__parse_call(progsg__parser *p, const progsg__name_use *use) {
    if (use->entity && use->entity->kind == PROGSG__ENTITY_FUNCTION)
        return progsg__call_defined(p, use, progsg__parse_arguments(p));
    return progsg__call_library(p, use);
}

#endif
