/* Calls by name: chooses among overloads, binds arguments and fills in default ones. A name that
 * the program does not define is the library's, or an error. */
#ifndef PROGSG__CALL_H
#define PROGSG__CALL_H

#include "builtins.h"
#include "declaration.h"
#include "evaluate.h"

/* "(" [assignment {"," assignment}] ")", as the items of a LIST that is no part of the tree.
 * Those of a constructor may stand in braces, and those of min and max in both. */
static const progsg__expr *progsg__parse_arguments(progsg__parser *p) {
    const char *close = progsg__parse_at(p, "{") ? "}" : ")";
    const progsg__lexeme *open = progsg__parse_expect(p, *close == '}' ? "{" : "(");
    int is_braced = progsg__lex_among(open - 1, "min max") && progsg__parse_accept(p, "{");
    progsg__expr *list =
        progsg__build_node(p, PROGSG__EXPR_LIST, p->void_type, &open->place, NULL, NULL);
    int32_t outer = p->now.in_angles;
    p->now.in_angles = 0;
    if (!progsg__parse_at(p, close)) {
        do progsg__build_add_item(p, list, progsg__parse_assignment(p));
        while (progsg__parse_accept(p, ","));
    }
    if (is_braced) progsg__parse_expect(p, "}");
    progsg__parse_expect(p, close);
    p->now.in_angles = outer;
    return list;
}

/* An object, and then the items of a list, which may be NULL. */
static progsg__expr *progsg__call_list(progsg__parser *p, const progsg__expr *first,
                                       const progsg__expr *rest) {
    progsg__expr *list =
        progsg__build_node(p, PROGSG__EXPR_LIST, p->void_type, &first->place, NULL, NULL);
    progsg__build_add_item(p, list, first);
    for (int32_t i = 0; rest && i < rest->item_count; i++)
        progsg__build_add_item(p, list, rest->items[i]);
    return list;
}

enum { PROGSG__CALL_MISFIT = 1 << 20 };

/* How far an argument is from a parameter: 0 for its own type, and most if it cannot be passed. */
static int32_t progsg__call_distance(progsg__parser *p, const progsg__meaning *formal,
                                     const progsg__expr *argument) {
    if (progsg__type_same(argument->type, formal->type)) return 0;
    if (progsg__build_base(p, argument, formal->type)) return 2;
    int is_own =
        progsg__type_has_constructor(formal->type) && progsg__type_is_number(argument->type);
    if (formal->is_reference)
        return is_own && formal->is_const && formal->name ? 6 : PROGSG__CALL_MISFIT;
    if (is_own) return 6;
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
                                const progsg__expr *const *items, int32_t count) {
    int32_t total = 0;
    if (count > routine->function.parameter_count) return PROGSG__CALL_MISFIT;
    for (int32_t i = 0; i < routine->function.parameter_count && total < PROGSG__CALL_MISFIT; i++) {
        if (i < count)
            total += progsg__call_distance(p, &routine->formals[i].binding, items[i]);
        else if (!routine->formals[i].fallback)
            return PROGSG__CALL_MISFIT;
    }
    return PROGSG__MIN(total, (int32_t)PROGSG__CALL_MISFIT);
}

static const progsg__expr *progsg__call_default(progsg__parser *p, const progsg__routine *routine,
                                                const progsg__formal *formal) {
    const progsg__parse_context *outer = progsg__declare_open(p, routine->entity, formal->fallback);
    const progsg__expr *value = progsg__parse_assignment(p);
    progsg__context_close(p, outer);
    return value;
}

static const progsg__expr *progsg__call_routine(progsg__parser *p, progsg__routine *routine,
                                                const progsg__expr *const *items, int32_t given,
                                                const progsg__place *place) {
    const progsg__function *function = &routine->function;
    int32_t wanted = function->parameter_count, hidden = progsg__declare_has_this(routine->entity);
    if (!function->result && !routine->is_begun) progsg__parse_body(p, routine);
    if (!function->result) progsg__parse_refuse(p, place, "recursion", "rewrite it as a loop");
    progsg__expr *call =
        progsg__build_node(p, PROGSG__EXPR_CALL, function->result, place, NULL, NULL);
    call->function = function;
    for (int32_t i = 0; i < PROGSG__MAX(given, wanted); i++) {
        if (i == wanted || (i >= given && !routine->formals[i].fallback))
            progsg__fail(p->job, PROGSG_BAD_SOURCE, place, "'%s' takes %d arguments, not %d",
                         function->name, wanted - hidden, given - hidden);
        const progsg__meaning *formal = &routine->formals[i].binding;
        const progsg__expr *item =
            i < given ? items[i] : progsg__call_default(p, routine, &routine->formals[i]);
        progsg__build_add_item(
            p, call,
            formal->is_reference ? progsg__build_reference(p, item, formal->type, formal->is_const)
                                 : progsg__build_convert(p, item, formal->type));
    }
    return routine->returns_reference ? progsg__build_deref(p, call, place)
                                      : progsg__evaluate_fold(p, call);
}

/* ---- Overloads ---- */

typedef struct progsg__overload {
    progsg__entity *entity;
    progsg__routine *routine;
    int32_t skipped; /* 1 if it does not take the object, which is the first argument */
    int32_t rank;    /* between equal fits: plain functions, then narrow templates, come first */
} progsg__overload;

typedef struct progsg__overloads {
    const progsg__lexeme *name;
    const progsg__expr *arguments;
    const progsg__meanings *given; /* template arguments; NULL if there are no angles */
    progsg__overload tried, chosen, unread;
    const progsg__routine *best; /* NULL until one fits */
    int32_t count, least, ties;
} progsg__overloads;

static progsg__overloads progsg__overloads_begin(const progsg__lexeme *name,
                                                 const progsg__expr *arguments) {
    progsg__overloads search;
    memset(&search, 0, sizeof search);
    search.name = name;
    search.arguments = arguments;
    search.least = PROGSG__CALL_MISFIT;
    return search;
}

/* Reads the signature of the overload that is being tried, or of its instance. */
static void progsg__overloads_read(progsg__parser *p, void *data) {
    progsg__overloads *search = (progsg__overloads *)data;
    progsg__overload *tried = &search->tried;
    progsg__entity *entity = tried->entity;
    if (entity->header && entity->parameters) {
        progsg__template t = progsg__template_open(p, entity);
        int32_t first = tried->skipped + progsg__declare_has_this(entity);
        if (search->given) progsg__template_give(&t, *search->given, search->name);
        if (first < search->arguments->item_count)
            progsg__template_deduce(&t, search->arguments->items + first,
                                    search->arguments->item_count - first);
        entity = progsg__template_complete(&t, search->name);
        tried->rank = 2 * (1 + !!t.count + t.bare);
    }
    tried->routine = progsg__parse_routine(p, entity);
    tried->rank += tried->routine->is_const;
}

static void progsg__overloads_weigh(progsg__parser *p, progsg__overloads *search,
                                    progsg__entity *entity, int skipped) {
    progsg__overload *tried = &search->tried, fresh = {entity, NULL, skipped, 0};
    if (entity->kind != PROGSG__ENTITY_FUNCTION || entity->name->word != search->name->word ||
        progsg__lookup_is_special(entity) || (search->given && !entity->header))
        return;
    *tried = fresh;
    search->count++;
    if (!progsg__parse_attempt(p, progsg__overloads_read, search)) {
        search->unread = fresh;
        return;
    }
    int32_t count = search->arguments->item_count - skipped;
    int32_t fit = progsg__call_fit(p, tried->routine,
                                   count ? search->arguments->items + skipped : NULL, count);
    int32_t order = fit == search->least ? tried->rank - search->chosen.rank : fit - search->least;
    if (fit == PROGSG__CALL_MISFIT || order > 0) return;
    search->ties = order ? 0 : search->ties + 1;
    search->least = fit;
    search->chosen = *tried;
    search->best = tried->routine;
}

/* Calls the best. Where none fits, the only one or an unreadable one says why. */
static const progsg__expr *progsg__overloads_call(progsg__parser *p, progsg__overloads *search) {
    if (!search->best && search->unread.entity) {
        search->tried = search->unread;
        progsg__overloads_read(p, search);
    }
    if (search->ties || (!search->best && search->count != 1))
        progsg__fail(p->job, PROGSG_BAD_SOURCE, &search->name->place,
                     "%s definition of '%s' fits these arguments",
                     search->best ? "more than one" : "no", search->name->word->text);
    const progsg__overload *chosen = search->best ? &search->chosen : &search->tried;
    int32_t count = search->arguments->item_count - chosen->skipped;
    return progsg__call_routine(p, chosen->routine,
                                count ? search->arguments->items + chosen->skipped : NULL, count,
                                &search->name->place);
}

/* ["<" ... ">"] "(" ... ")". self is the object whose method it may be, or NULL. */
static const progsg__expr *progsg__call_defined(progsg__parser *p, const progsg__name_use *use,
                                                const progsg__expr *self) {
    progsg__meanings given = {NULL, 0};
    int has_angles = progsg__parse_at(p, "<");
    if (has_angles) given = progsg__template_arguments(p);
    if (!progsg__parse_at(p, "(")) progsg__parse_refuse_function_pointer(p, &use->name->place);
    const progsg__expr *arguments = progsg__parse_arguments(p);
    int has_self = self && use->entity->member_of;
    progsg__overloads search = progsg__overloads_begin(
        use->name, has_self ? progsg__call_list(p, self, arguments) : arguments);
    search.given = has_angles ? &given : NULL;
    for (progsg__entity *at = progsg__lookup_namesakes(use->entity); at; at = at->next)
        if (at->member_of
                ? has_self || at->is_static
                : progsg__lookup_rank(p, use, at) == progsg__lookup_rank(p, use, use->entity))
            progsg__overloads_weigh(p, &search, at, has_self && at->is_static);
    return progsg__overloads_call(p, &search);
}

PROGSG__NORETURN static void progsg__call_refuse_allocation(progsg__parser *p,
                                                            const progsg__place *place) {
    progsg__parse_refuse(p, place, "dynamic allocation", "use an array of fixed size");
}

/* A function that has at most a prototype. Hardware neither prints nor exits. */
static const progsg__expr *progsg__call_library(progsg__parser *p, const progsg__name_use *use) {
    const progsg__lexeme *name = use->name;
    if (progsg__system_allocates(name)) progsg__call_refuse_allocation(p, &name->place);
    if (progsg__lex_is(name, "_Generic"))
        progsg__parse_refuse(p, &name->place, "_Generic", "write the expression that it selects");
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

#endif
