/* Calls of the standard and HLS libraries, to BUILTINs or plain operations.
 *
 * A plain math function works in double in C, and in its arguments' type in C++ or after std:: or
 * hls::. Calls on constants are folded. */
#ifndef PROGSG__BUILTINS_H
#define PROGSG__BUILTINS_H

#include "classes.h"

typedef struct progsg__builtins_call {
    progsg__parser *p;
    const progsg__lexeme *name;
    const char *stem; /* the name without `__builtin_`, and perhaps without a suffix */
    size_t stem_size;
    const progsg__expr **items;
    int32_t count;
    int32_t is_overloaded;
    int32_t bits; /* that a suffix asks for; 0 if there is none */
} progsg__builtins_call;

static int progsg__builtins_is(const progsg__builtins_call *c, const char *list, int32_t count) {
    int which = progsg__lex_find(c->stem, c->stem_size, list);
    if (which && c->count != count)
        progsg__fail(c->p->job, PROGSG_BAD_SOURCE, &c->name->place,
                     "'%s' takes %d arguments, not %d", c->name->word->text, count, c->count);
    return which;
}

static progsg__expr *progsg__builtins_node(const progsg__builtins_call *c, progsg__builtin builtin,
                                           const progsg__type *type) {
    progsg__expr *call =
        progsg__build_node(c->p, PROGSG__EXPR_BUILTIN, type, &c->name->place, NULL, NULL);
    call->builtin = builtin;
    progsg__build_details(call)->has_effect = builtin >= PROGSG__BUILTIN_MEMCPY;
    return call;
}

/* The type that holds all the arguments, which must be numbers. */
static const progsg__type *progsg__builtins_common(const progsg__builtins_call *c) {
    const progsg__type *type = c->items[0]->type;
    for (int32_t i = 0; i < c->count; i++) {
        progsg__build_check(c->p, PROGSG__DO_ADD, c->items[i], &c->items[i]->place);
        type = progsg__build_either(c->p, type, c->items[i]->type);
    }
    return type;
}

static const progsg__type *progsg__builtins_precision(const progsg__builtins_call *c) {
    const progsg__type *type = progsg__builtins_common(c);
    if (c->bits) return progsg__type_real(c->p, c->bits);
    return c->is_overloaded && type->kind != PROGSG__TYPE_INT ? type : progsg__type_real(c->p, 64);
}

/* builtin(a) or builtin(a, b), on numbers of one type. */
static const progsg__expr *progsg__builtins_apply(const progsg__builtins_call *c,
                                                  progsg__builtin builtin, const progsg__type *type,
                                                  const progsg__expr *a, const progsg__expr *b) {
    a = progsg__build_cast(c->p, a, type);
    if (b) b = progsg__build_cast(c->p, b, type);
    progsg__folded x = progsg__fold_of(a), y = progsg__fold_of(b ? b : a);
    if (progsg__fold_is_literal(a) && progsg__fold_is_literal(b ? b : a) &&
        (builtin >= PROGSG__BUILTIN_ABS ? progsg__fold_select(c->p, builtin, &x, y)
                                        : progsg__fold_math(c->stem, c->stem_size, &x, y.real)))
        return progsg__build_literal(c->p, x, &c->name->place);
    progsg__expr *call = progsg__builtins_node(c, builtin, type);
    call->name = progsg__keep_text(c->p->job, c->stem, c->stem_size);
    progsg__build_add_item(c->p, call, a);
    if (b) progsg__build_add_item(c->p, call, b);
    return call;
}

/* An argument that a call's expansion uses twice. */
static const progsg__expr *progsg__builtins_reused(const progsg__builtins_call *c, int32_t index) {
    if (progsg__build_has_effect(c->items[index]))
        progsg__parse_refuse(c->p, &c->items[index]->place, "a side effect in this argument",
                             "move it to a statement of its own");
    return c->items[index];
}

/* The math functions that are short formulas. */
static const progsg__expr *progsg__builtins_formula(const progsg__builtins_call *c) {
    progsg__parser *p = c->p;
    const progsg__place *place = &c->name->place;
    int which = progsg__builtins_is(c, "rsqrt recip signbit isnan isinf isfinite", 1);
    if (!which && !progsg__builtins_is(c, "copysign fdim ldexp scalbn", 2) &&
        !progsg__builtins_is(c, "fma", 3))
        return NULL;
    const progsg__type *type = progsg__builtins_precision(c);
    const progsg__expr *x = progsg__build_cast(p, c->items[0], type),
                       *zero = progsg__build_int(p, 0, place);
    const progsg__expr *y = progsg__build_cast(p, c->items[c->count > 1], type);
    if (which == 1) x = progsg__builtins_apply(c, PROGSG__BUILTIN_SQRT, type, x, NULL);
    if (which == 1 || which == 2)
        return progsg__build_binary(p, PROGSG__DO_DIV, progsg__build_int(p, 1, place), x, place);
    if (which == 3) return progsg__build_binary(p, PROGSG__DO_LT, x, zero, place);
    if (which) { /* each costs one comparison of the magnitude */
        progsg__folded most = {progsg__type_real(p, type->bits == 64 ? 64 : 32), 0,
                               type->bits == 64 ? DBL_MAX : (double)FLT_MAX};
        x = progsg__builtins_apply(c, PROGSG__BUILTIN_ABS, type, x, NULL);
        return progsg__build_binary(p, which == 6 ? PROGSG__DO_LE : PROGSG__DO_GT, x,
                                    progsg__build_literal(p, most, place), place);
    }
    if (c->count == 3)
        return progsg__build_binary(p, PROGSG__DO_ADD,
                                    progsg__build_binary(p, PROGSG__DO_MUL, x, y, place),
                                    progsg__build_cast(p, c->items[2], type), place);
    if (progsg__builtins_is(c, "fdim", 2))
        return progsg__builtins_apply(c, PROGSG__BUILTIN_MAX, type,
                                      progsg__build_binary(p, PROGSG__DO_SUB, x, y, place), zero);
    if (!progsg__builtins_is(c, "copysign", 2))
        return progsg__build_binary(p, PROGSG__DO_MUL, x,
                                    progsg__builtins_apply(c, PROGSG__BUILTIN_EXP, type, y, NULL),
                                    place);
    x = progsg__builtins_apply(c, PROGSG__BUILTIN_ABS, type, progsg__builtins_reused(c, 0), NULL);
    return progsg__build_choose(p, progsg__build_binary(p, PROGSG__DO_LT, y, zero, place),
                                progsg__build_unary(p, PROGSG__DO_NEGATE, x, place), x, place);
}

/* sincos(x, &s, &c) and modf(x, &whole), which give results through pointers. */
static const progsg__expr *progsg__builtins_several(progsg__builtins_call c) {
    progsg__parser *p = c.p;
    const progsg__place *place = &c.name->place;
    int is_modf = progsg__builtins_is(&c, "modf", 2);
    if (!is_modf && !progsg__builtins_is(&c, "sincos", 3)) return NULL;
    int32_t count = c.count;
    c.count = 1;
    const progsg__type *type = progsg__builtins_precision(&c);
    const progsg__expr *x = progsg__build_hold(p, c.items[0]), *result = NULL;
    for (int32_t i = 1; i < count; i++) {
        c.stem = is_modf ? "trunc" : i == 1 ? "sin" : "cos";
        c.stem_size = strlen(c.stem);
        const progsg__expr *part = progsg__builtins_apply(
            &c, is_modf ? PROGSG__BUILTIN_ROUND : PROGSG__BUILTIN_TRIG, type, x, NULL);
        part = progsg__build_store(p, progsg__build_deref(p, c.items[i], place), part);
        result = result ? progsg__build_sequence(p, result, part) : part;
    }
    return is_modf ? progsg__build_binary(p, PROGSG__DO_SUB, x, result, place) : result;
}

static const progsg__expr *progsg__builtins_math(const progsg__builtins_call *c) {
    static const struct {
        const char *names;
        progsg__builtin builtin;
        int32_t count;
    } groups[] = {
        {"sqrt", PROGSG__BUILTIN_SQRT, 1},
        {"exp exp2 exp10 expm1", PROGSG__BUILTIN_EXP, 1},
        {"log log2 log10 log1p", PROGSG__BUILTIN_LOG, 1},
        {"pow powr pown", PROGSG__BUILTIN_POW, 2},
        {"sin cos tan asin acos atan sinpi cospi tanpi", PROGSG__BUILTIN_TRIG, 1},
        {"sinh cosh tanh asinh acosh atanh cbrt erf erfc tgamma lgamma", PROGSG__BUILTIN_TRIG, 1},
        {"atan2 hypot", PROGSG__BUILTIN_TRIG, 2},
        {"fmod remainder", PROGSG__BUILTIN_FMOD, 2},
        {"floor ceil round trunc rint nearbyint lround llround lrint llrint", PROGSG__BUILTIN_ROUND,
         1},
        {"fabs", PROGSG__BUILTIN_ABS, 1},
        {"fmin", PROGSG__BUILTIN_MIN, 2},
        {"fmax", PROGSG__BUILTIN_MAX, 2}};
    for (int i = 0; i < PROGSG__COUNT(groups); i++) {
        if (!progsg__builtins_is(c, groups[i].names, groups[i].count)) continue;
        const progsg__expr *result =
            progsg__builtins_apply(c, groups[i].builtin, progsg__builtins_precision(c), c->items[0],
                                   c->count > 1 ? c->items[1] : NULL);
        int is_long = groups[i].builtin == PROGSG__BUILTIN_ROUND && c->stem[0] == 'l';
        return is_long ? progsg__build_cast(c->p, result, progsg__type_integer(c->p, 64, 0))
                       : result;
    }
    const progsg__expr *result = progsg__builtins_several(*c);
    return result ? result : progsg__builtins_formula(c);
}

/* A pointer as it was before any cast to void * or char *. */
static const progsg__expr *progsg__builtins_pointer(progsg__parser *p, const progsg__expr *expr) {
    expr = progsg__build_decay(p, expr);
    if (expr->type->kind != PROGSG__TYPE_POINTER)
        progsg__parse_fail(p, &expr->place, "an array or a pointer is needed here");
    while (expr->kind == PROGSG__EXPR_CAST && expr->a->type->kind == PROGSG__TYPE_POINTER &&
           expr->type->element->size <= 1)
        expr = expr->a;
    return expr;
}

static const progsg__expr *progsg__builtins_memory(const progsg__builtins_call *c, int is_set) {
    progsg__parser *p = c->p;
    const progsg__expr *to = progsg__builtins_pointer(p, c->items[0]);
    progsg__expr *call = progsg__builtins_node(
        c, is_set ? PROGSG__BUILTIN_MEMSET : PROGSG__BUILTIN_MEMCPY, p->void_type);
    progsg__build_add_item(p, call, to);
    progsg__build_add_item(p, call,
                           is_set ? progsg__build_convert(p, c->items[1], progsg__type_int(p))
                                  : progsg__builtins_pointer(p, c->items[1]));
    progsg__build_add_item(p, call,
                           progsg__build_convert(p, c->items[2], progsg__type_integer(p, 64, 1)));
    return call;
}

static const progsg__expr *progsg__builtins_swap(const progsg__builtins_call *c) {
    progsg__parser *p = c->p;
    const progsg__expr *a = progsg__builtins_reused(c, 0), *b = progsg__builtins_reused(c, 1);
    const progsg__expr *held = progsg__build_temporary(p, a->type, NULL, &c->name->place);
    const progsg__expr *first = progsg__build_store(p, held, a);
    first = progsg__build_sequence(p, first, progsg__build_store(p, a, b));
    return progsg__build_sequence(p, first, progsg__build_store(p, b, held));
}

/* <ctype.h>, in the C locale. */
static const progsg__expr *progsg__builtins_character(const progsg__builtins_call *c) {
    static const char *const ranges[] = {"az", "AZ", "az", "AZ", "azAZ", "09", "azAZ09", "\t\r  "};
    progsg__parser *p = c->p;
    const progsg__place *place = &c->name->place;
    int which = progsg__builtins_is(
        c, "toupper tolower islower isupper isalpha isdigit isalnum isspace", 1);
    if (!which) return NULL;
    const progsg__expr *x = progsg__build_hold(p, c->items[0]),
                       *any = progsg__build_int(p, 0, place);
    for (const char *range = ranges[which - 1]; *range; range += 2) {
        const progsg__expr *from = progsg__build_int(p, range[0], place),
                           *to = progsg__build_int(p, range[1], place);
        from = progsg__build_binary(p, PROGSG__DO_GE, x, from, place);
        to = progsg__build_binary(p, PROGSG__DO_LE, x, to, place);
        any = progsg__build_logical(p, PROGSG__DO_OR_ELSE, any,
                                    progsg__build_logical(p, PROGSG__DO_AND_THEN, from, to, place),
                                    place);
    }
    if (which > 2) return any;
    const progsg__expr *other =
        progsg__build_binary(p, PROGSG__DO_XOR, x, progsg__build_int(p, 'a' - 'A', place), place);
    return progsg__build_choose(p, any, other, x, place);
}

/* <algorithm>'s fill and copy, on pointers. */
static const progsg__expr *progsg__builtins_sequence(const progsg__builtins_call *c) {
    progsg__parser *p = c->p;
    int which = c->is_overloaded ? progsg__builtins_is(c, "fill copy fill_n copy_n", 3) : 0;
    if (!which) return NULL;
    const progsg__expr *first = progsg__builtins_pointer(p, progsg__builtins_reused(c, 0));
    const progsg__expr *count = c->items[1];
    if (which <= 2) count = progsg__build_binary(p, PROGSG__DO_SUB, count, first, &c->name->place);
    if (which % 2) return progsg__build_fill(p, first, count, c->items[2]);
    return progsg__build_transfer(p, PROGSG__BUILTIN_MEMCPY,
                                  progsg__builtins_pointer(p, c->items[2]), first, count);
}

static const progsg__expr *progsg__builtins_complex(progsg__builtins_call c) {
    int which = progsg__builtins_is(&c, "real imag norm conj abs", 1);
    if (!which) return NULL;
    const progsg__expr *result = progsg__classes_query(c.p, c.items[0], which < 5 ? which : 3);
    c.stem = "sqrt";
    c.stem_size = strlen(c.stem);
    return which < 5 ? result
                     : progsg__builtins_apply(&c, PROGSG__BUILTIN_SQRT, result->type, result, NULL);
}

static const progsg__expr *progsg__builtins_other(const progsg__builtins_call *c) {
    progsg__parser *p = c->p;
    int which;
    if (c->count == 1 && progsg__type_class(c->items[0]->type) == PROGSG__CLASS_COMPLEX)
        return progsg__builtins_complex(*c);
    if (c->is_overloaded && progsg__builtins_is(c, "clamp", 3)) {
        const progsg__type *type = progsg__builtins_common(c);
        return progsg__builtins_apply(
            c, PROGSG__BUILTIN_MIN, type,
            progsg__builtins_apply(c, PROGSG__BUILTIN_MAX, type, c->items[0], c->items[1]),
            c->items[2]);
    }
    if ((which = progsg__builtins_is(c, "min max", PROGSG__MAX(c->count, 2))) != 0) {
        const progsg__type *type = progsg__builtins_common(c);
        const progsg__expr *result = c->items[0];
        for (int32_t i = 1; i < c->count; i++)
            result =
                progsg__builtins_apply(c, which == 1 ? PROGSG__BUILTIN_MIN : PROGSG__BUILTIN_MAX,
                                       type, result, c->items[i]);
        return result;
    }
    if ((which = progsg__builtins_is(c, "abs labs llabs", 1)) != 0) {
        const progsg__type *type = progsg__type_promote(p, progsg__builtins_common(c));
        if (which > 1 || !c->is_overloaded) type = progsg__type_integer(p, which > 1 ? 64 : 32, 0);
        return progsg__builtins_apply(c, PROGSG__BUILTIN_ABS, type, c->items[0], NULL);
    }
    if ((which = progsg__builtins_is(c, "memset memcpy memmove", 3)) != 0)
        return progsg__builtins_memory(c, which == 1);
    if (progsg__builtins_is(c, "swap", 2)) return progsg__builtins_swap(c);
    if (progsg__builtins_is(c, "expect", 2) && c->stem != c->name->word->text) return c->items[0];
    if (!progsg__builtins_is(c, "assert assume", 1)) return NULL;
    progsg__expr *call = progsg__builtins_node(c, PROGSG__BUILTIN_ASSERT, p->void_type);
    progsg__build_add_item(p, call, progsg__build_truth(p, c->items[0]));
    return call;
}

/* Returns NULL if the library has no such function. */
static const progsg__expr *progsg__builtins_build(progsg__parser *p, const progsg__name_use *use,
                                                  const progsg__expr *arguments) {
    const char *text = use->name->word->text;
    if (strncmp(text, "__builtin_", 10) == 0 && text[10]) text += 10;
    if (use->qualifier && strncmp(text, "half_", 5) == 0 && text[5]) text += 5;
    progsg__builtins_call c = {p,
                               use->name,
                               text,
                               strlen(text),
                               arguments->items,
                               arguments->item_count,
                               p->cpp->is_cplusplus || use->qualifier,
                               0};
    const progsg__expr *result = progsg__builtins_other(&c);
    if (!result && c.count == 1 && text != use->name->word->text)
        result = progsg__bits_builtin(p, text, c.items[0]);
    if (!result) result = progsg__builtins_character(&c);
    if (!result) result = progsg__builtins_sequence(&c);
    if (!result) result = progsg__builtins_math(&c);
    char suffix = text[--c.stem_size];
    c.bits = suffix == 'f' ? 32 : suffix == 'l' ? 64 : 0;
    return result || !c.bits ? result : progsg__builtins_math(&c);
}

#endif
