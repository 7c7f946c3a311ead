/* The grammar of types: declaration specifiers, structs, enums, declarators and type names. */
#ifndef PROGSG__SPECIFIERS_H
#define PROGSG__SPECIFIERS_H

#include "attributes.h"
#include "members.h"

/* Specifiers, and then the same with one declarator applied. */
typedef struct progsg__declared {
    const progsg__type *type; /* NULL for C++'s auto */
    progsg__lexeme *name;     /* NULL if there is none */
    int32_t is_const;         /* the object, its elements, or what it refers to */
    int32_t is_reference, is_static, is_extern, is_typedef, is_constexpr;
} progsg__declared;

static progsg__declared progsg__parse_specifiers(progsg__parser *p);
static void progsg__parse_declarator(progsg__parser *p, progsg__declared *declared);

static int progsg__parse_at_class(const progsg__parser *p) {
    return progsg__lookup_at_keyword(p, "class") && progsg__scan_at_tag(p->now.at);
}

/* Whether specifiers begin at the cursor. */
static int progsg__parse_at_type(progsg__parser *p) {
    if (p->now.at->word->role >= PROGSG__WORD_BASIC) return !progsg__parse_at(p, "__extension__");
    progsg__name_use use = progsg__lookup(p, p->now.at, 0);
    if (!use.name) return 0;
    return progsg__lookup_is_type(&use) || progsg__vendor_is_type(p, &use) ||
           progsg__classes_is_type(&use) || progsg__parse_at_class(p) ||
           progsg__lookup_at_keyword(p, "constexpr typename decltype typeof __typeof__");
}

static int progsg__parse_type_follows(progsg__parser *p) {
    p->now.at++;
    int follows = progsg__parse_at_type(p);
    p->now.at--;
    return follows;
}

/* Reads an operand only for its type, so that it declares no temporary. */
static const progsg__type *
progsg__parse_unevaluated(progsg__parser *p, const progsg__expr *(*rule)(progsg__parser *)) {
    const progsg__stmt **tail = p->now.tail;
    p->now.tail = &progsg__build_statement(p, PROGSG__STMT_BLOCK, &p->now.at->place)->body;
    const progsg__type *type = rule(p)->type;
    p->now.tail = tail;
    return type;
}

/* ---- Structs and enums ---- */

/* fallback is the field's default value, or NULL. */
static void progsg__parse_add_field(progsg__parser *p, progsg__struct_layout *layout,
                                    const progsg__declared *field, int32_t width,
                                    progsg__lexeme *fallback) {
    progsg__namespace *scope = progsg__type_details(layout->type)->scope;
    int32_t count = layout->count;
    progsg__type_add_field(p, layout, progsg__parse_keep(p, field->name), field->type, width);
    if (count == layout->count) return;
    layout->fields[count].is_reference = field->is_reference;
    *PROGSG__APPEND(p->job, &p->job->scratch, progsg__lexeme *, scope->defaults, count) = fallback;
}

/* declarator [":" width] ["=" value | "{" ... "}"] */
static void progsg__parse_field(progsg__parser *p, progsg__struct_layout *layout,
                                progsg__declared field) {
    const progsg__lexeme *first = p->now.at;
    int64_t width = -1;
    progsg__parse_declarator(p, &field);
    if (field.is_reference && field.type) field.type = progsg__type_pointer(p, field.type);
    if (progsg__parse_at(p, "(") || field.is_static || field.is_typedef)
        progsg__parse_fail(p, &first->place, "only C++ has such members; name the file .cpp");
    if (!field.type || (!field.type->size && (field.type->kind != PROGSG__TYPE_ARRAY ||
                                              progsg__type_is_complete(field.type))))
        progsg__parse_fail(p, &first->place, "this field has no constant size");
    if (progsg__parse_accept(p, ":")) {
        width = progsg__build_constant(p, progsg__parse_conditional(p));
        if (field.type->kind != PROGSG__TYPE_INT || width < 0 || width > 8 * field.type->size)
            progsg__parse_fail(p, &first->place,
                               "a bit-field is an integer, no wider than its type");
    } else if (!field.name) {
        progsg__parse_expected(p, "a field's name");
    }
    progsg__lexeme *fallback = progsg__lex_among(p->now.at, "= {") ? p->now.at : NULL;
    if (fallback) p->now.at = progsg__parse_until(p, fallback, ", ;");
    progsg__parse_add_field(p, layout, &field, (int32_t)width, fallback);
}

static void progsg__parse_pointee(progsg__parser *p, void *data) {
    (void)data;
    progsg__parse_specifiers(p);
}

/* A field may point to a type that cannot be read yet, as when that holds the struct being read.
 * The type is then opaque. */
static progsg__declared progsg__parse_field_specifiers(progsg__parser *p) {
    progsg__lexeme *name = p->now.at + progsg__parse_at(p, "const");
    name += name->word->role == PROGSG__WORD_TAG;
    if (!progsg__lex_is_name(name) || !progsg__lex_is(name + 1, "*") ||
        (p->opaque_count < PROGSG__MAX_LISTED &&
         progsg__parse_attempt(p, progsg__parse_pointee, NULL)))
        return progsg__parse_specifiers(p);
    progsg__declared opaque = {
        progsg__type_make(p, PROGSG__TYPE_STRUCT, 0), NULL, 0, 0, 0, 0, 0, 0};
    p->opaque_count++;
    p->now.at = name + 1;
    return opaque;
}

/* member: specifiers [field {"," field}] ";" */
static void progsg__parse_member(progsg__parser *p, progsg__struct_layout *layout) {
    const progsg__lexeme *first = p->now.at;
    if (progsg__parse_accept(p, ";")) return;
    if (progsg__lex_among(first, "public private protected") && progsg__lex_is(first + 1, ":")) {
        p->now.at += 2;
        return;
    }
    if (p->cpp->is_cplusplus && progsg__members_at_other(p)) {
        progsg__members_scan(p, progsg__type_details(layout->type)->scope);
        return;
    }
    p->now.at += progsg__lookup_at_keyword(p, "mutable");
    progsg__declared specifiers = progsg__parse_field_specifiers(p);
    if (!progsg__parse_at(p, ";")) {
        do progsg__parse_field(p, layout, specifiers);
        while (progsg__parse_accept(p, ","));
    } else if (progsg__lex_among(first, "struct union") && progsg__lex_is(first + 1, "{")) {
        progsg__parse_add_field(p, layout, &specifiers, -1, NULL);
    }
    progsg__parse_expect(p, ";");
}

static void progsg__parse_bind_tag(progsg__parser *p, const progsg__lexeme *name,
                                   const progsg__type *type) {
    if (!name) return;
    const progsg__meaning *earlier = name->word->binding;
    if (progsg__names_is_innermost(p, earlier) && earlier->is_tag &&
        !(p->now.space && p->now.space->type))
        progsg__parse_fail(p, &name->place, "this type is defined twice in its block");
    progsg__names_bind(p, name->word, progsg__names_meaning(p, type))->is_tag = 1;
}

/* ":" [access] type. The base's object is a first field with no name. */
static void progsg__parse_base(progsg__parser *p, progsg__struct_layout *layout) {
    const progsg__place *place = &p->now.at++->place;
    p->now.at += progsg__lex_among(p->now.at, "public private protected") != 0;
    progsg__declared base = progsg__parse_specifiers(p);
    if (!base.type || !base.type->size || !progsg__type_details(base.type)->scope ||
        !progsg__parse_at(p, "{"))
        progsg__parse_refuse(p, place, "a class with several bases, or one of the library's",
                             "make them fields");
    progsg__type_details(layout->type)->scope->base = progsg__type_details(base.type)->scope;
    progsg__parse_add_field(p, layout, &base, -1, NULL);
}

/* Whether a class's bases or body follow, after a specialisation's arguments. If so, moves there.
 */
static int progsg__parse_at_body(progsg__parser *p) {
    progsg__lexeme *at = progsg__parse_at(p, "<") ? progsg__parse_angles(p, p->now.at) : p->now.at;
    at += progsg__lex_is(at, "final") && progsg__lex_among(at + 1, ": {");
    if (!progsg__lex_among(at, ": {")) return 0;
    p->now.at = at;
    return 1;
}

static const progsg__type *progsg__parse_struct_body(progsg__parser *p, progsg__lexeme *keyword,
                                                     const progsg__lexeme *name) {
    progsg__lexeme *open = progsg__parse_until(p, p->now.at, "{ ;");
    const progsg__type *known = progsg__lex_is(open, "{") ? progsg__names_recall(p, open) : NULL;
    if (known) {
        p->now.at = progsg__parse_after(p, open);
        return known;
    }
    progsg__struct_layout layout = {progsg__type_make(p, PROGSG__TYPE_STRUCT, 0), NULL, 0, 0};
    progsg__namespace *scope = progsg__members_open(p, layout.type, name);
    const progsg__meaning *seen = p->bindings;
    progsg__type_details(layout.type)->is_union = progsg__lex_is(keyword, "union");
    progsg__type_details(layout.type)->packing = keyword->packing;
    progsg__attributes_lay_out(p, layout.type, keyword + 1);
    if (progsg__lex_is(open, "{"))
        progsg__attributes_lay_out(p, layout.type, progsg__parse_after(p, open));
    if (progsg__parse_at(p, ":")) progsg__parse_base(p, &layout);
    if (scope->instance) progsg__parse_spend(p, open, progsg__parse_after(p, open));
    progsg__names_record(p, open, layout.type);
    progsg__parse_bind_tag(p, name, layout.type);
    p->now.space = scope;
    for (p->now.at++;; progsg__parse_member(p, &layout)) {
        if (p->cpp->is_cplusplus) progsg__members_remember(p, scope, seen);
        seen = p->bindings;
        if (progsg__parse_accept(p, "}")) break;
    }
    p->now.space = scope->parent;
    progsg__type_end_layout(&layout);
    progsg__members_close(p, scope);
    return layout.type;
}

/* "{" name ["=" constant] {"," ...} [","] "}" */
static void progsg__parse_enumerators(progsg__parser *p, const progsg__type *type,
                                      const progsg__lexeme *tag, int is_scoped) {
    const progsg__meaning *before = p->bindings;
    int64_t next = 0;
    for (p->now.at++; !progsg__parse_at(p, "}");) {
        const progsg__lexeme *name = progsg__parse_identifier(p);
        progsg__attributes_apply(p, NULL);
        if (progsg__parse_accept(p, "="))
            next = progsg__build_constant(p, progsg__parse_conditional(p));
        int fits = next == progsg__literal_wrap((uint64_t)next, type->bits, type->is_unsigned);
        const progsg__type *own = fits ? type : progsg__type_integer(p, 64, 0);
        progsg__meaning *binding = progsg__names_bind(p, name->word, progsg__names_meaning(p, own));
        binding->constant = progsg__build_integer(p, own, next, &name->place);
        binding->owner = tag ? tag->word : NULL;
        for (progsg__entity *entity = name->word->entities; entity; entity = entity->next)
            if (entity->name == name) entity->binding = binding;
        next = progsg__literal_wrap((uint64_t)next + 1, 64, 0);
        if (!progsg__parse_accept(p, ",")) break;
    }
    progsg__parse_expect(p, "}");
    for (progsg__meaning *at = p->bindings; at != before; at = at->previous)
        at->is_scoped = is_scoped;
}

/* ("struct" | "union" | "class" | "enum" ["class"]) [name] [":" type] [body] */
static const progsg__type *progsg__parse_tagged(progsg__parser *p) {
    progsg__lexeme *keyword = p->now.at++;
    int is_enum = progsg__lex_is(keyword, "enum"),
        is_scoped = is_enum && progsg__scan_at_tag(p->now.at);
    p->now.at += is_scoped;
    progsg__attributes_apply(p, NULL);
    progsg__name_use use = progsg__lookup(p, p->now.at, 1);
    const progsg__type *type = progsg__type_int(p);
    if (use.name) p->now.at = use.name + 1;
    if (!is_enum && progsg__parse_at_body(p))
        return progsg__parse_struct_body(p, keyword, use.name);
    if (progsg__parse_at(p, ":") && progsg__parse_type_follows(p)) {
        p->now.at++;
        type = progsg__parse_type_name(p);
        if (type->kind != PROGSG__TYPE_INT)
            progsg__parse_fail(p, &keyword->place, "an enum's type must be an integer");
    }
    if (progsg__parse_at(p, "{")) {
        progsg__parse_bind_tag(p, use.name, type);
        progsg__parse_enumerators(p, type, use.name, is_scoped);
        return type;
    }
    if (!use.name) progsg__parse_expected(p, "a name or '{'");
    if (progsg__lookup_is_found(&use)) return progsg__lookup_meaning(p, &use)->type;
    return is_enum ? type : progsg__type_make(p, PROGSG__TYPE_STRUCT, 0);
}

/* ---- Specifiers ---- */

/* words has a bit for each basic keyword, in the order of this list. */
static const char progsg__parse_basics[] =
    "void _Bool _Float16 float double char short long __int128 unsigned _Complex complex";

static const progsg__type *progsg__parse_basic(progsg__parser *p, unsigned words) {
    if (words >> 11)
        progsg__parse_refuse(p, &p->now.at[-1].place, "a complex type",
                             "use a struct of two numbers");
    if (words >> 1 & 3) return words >> 1 & 1 ? p->void_type : p->bool_type;
    for (int i = 0; i < 3; i++)
        if (words >> (3 + i) & 1) return p->reals[i];
    int32_t bits = words >> 6 & 1   ? 8
                   : words >> 7 & 1 ? 16
                   : words >> 8 & 1 ? 64
                   : words >> 9 & 1 ? 128
                                    : 32;
    return progsg__type_integer(p, bits, (words >> 10 & 1) != 0);
}

static int progsg__parse_at_const(const progsg__parser *p) {
    return progsg__lex_among(p->now.at, "const __const __const__") != 0;
}

/* A typedef's name, a vendor's class, or the type of an expression. */
static void progsg__parse_named_type(progsg__parser *p, progsg__declared *specifiers) {
    if (progsg__lookup_at_keyword(p, "decltype typeof __typeof__")) {
        p->now.at++;
        progsg__parse_expect(p, "(");
        specifiers->type = progsg__parse_at_type(p)
                               ? progsg__parse_type_name(p)
                               : progsg__parse_unevaluated(p, progsg__parse_expression);
        progsg__parse_expect(p, ")");
        return;
    }
    progsg__name_use use = progsg__lookup(p, p->now.at, 0);
    p->now.at = use.name + 1;
    if (!progsg__lookup_is_found(&use)) {
        specifiers->type = progsg__classes_is_type(&use) ? progsg__classes_type(p, use.name)
                                                         : progsg__vendor_type(p, use.name);
        return;
    }
    const progsg__meaning *binding = progsg__lookup_meaning(p, &use);
    specifiers->type = binding->type;
    specifiers->is_const |= binding->is_const;
    specifiers->is_reference = binding->is_reference;
}

/* Takes a storage class or a qualifier, if there is one. */
static int progsg__parse_qualifier(progsg__parser *p, progsg__declared *specifiers) {
    if (p->now.at->word->role != PROGSG__WORD_SPECIFIER &&
        !(progsg__lookup_at_keyword(p, "constexpr typename") &&
          p->now.at[1].word->kind == PROGSG__LEX_NAME))
        return 0;
    specifiers->is_constexpr |= progsg__parse_at(p, "constexpr");
    specifiers->is_const |= progsg__parse_at_const(p) || specifiers->is_constexpr;
    specifiers->is_static |= progsg__parse_at(p, "static");
    specifiers->is_extern |= progsg__parse_at(p, "extern");
    specifiers->is_typedef |= progsg__parse_at(p, "typedef");
    p->now.at++;
    p->now.at += specifiers->is_extern && p->now.at->word->kind == PROGSG__LEX_STRING;
    return 1;
}

/* With no type among them, specifiers mean int, as in old C, or they hold C++'s auto. */
static const progsg__type *progsg__parse_missing_type(progsg__parser *p,
                                                      const progsg__lexeme *first) {
    for (const progsg__lexeme *at = first; at < p->now.at; at++)
        if (progsg__lex_is(at, "auto")) return NULL;
    progsg__name_use use = progsg__lookup(p, p->now.at, 0);
    if (use.name && first < p->now.at && progsg__lex_among(use.name + 1, "( = ; , ) [") &&
        !p->cpp->is_cplusplus)
        return progsg__type_int(p);
    if (use.name && !progsg__lookup_is_found(&use)) progsg__lookup_fail(p, &use);
    progsg__parse_expected(p, "a type");
}

static progsg__declared progsg__parse_specifiers(progsg__parser *p) {
    progsg__declared specifiers = {NULL, NULL, 0, 0, 0, 0, 0, 0};
    const progsg__lexeme *first = p->now.at;
    progsg__lexeme *vector = NULL;
    unsigned words = 0;
    progsg__parse_enter(p);
    for (;;) {
        progsg__lexeme *attribute = progsg__attributes_read(p);
        if (attribute) vector = attribute;
        if (progsg__parse_qualifier(p, &specifiers)) continue;
        if (specifiers.type) break;
        if (p->now.at->word->role == PROGSG__WORD_BASIC)
            words |= 1u << progsg__lex_among(p->now.at++, progsg__parse_basics);
        else if (words || p->now.at->word->role == PROGSG__WORD_ATTRIBUTE ||
                 !progsg__parse_at_type(p) || progsg__lookup_at_keyword(p, "constexpr typename"))
            break;
        else if (progsg__scan_at_tag(p->now.at))
            specifiers.type = progsg__parse_tagged(p);
        else
            progsg__parse_named_type(p, &specifiers);
    }
    if (!specifiers.type)
        specifiers.type =
            words ? progsg__parse_basic(p, words) : progsg__parse_missing_type(p, first);
    specifiers.type = progsg__attributes_vector(p, specifiers.type, vector);
    p->depth--;
    return specifiers;
}

/* ---- Declarators ---- */

PROGSG__NORETURN static void progsg__parse_refuse_function_pointer(progsg__parser *p,
                                                                   const progsg__place *place) {
    progsg__parse_refuse(p, place, "a pointer to a function", "call the function by its name");
}

/* {"[" [length] "]"} */
static const progsg__type *progsg__parse_dimensions(progsg__parser *p,
                                                    const progsg__type *element) {
    const progsg__expr *length = NULL;
    element = progsg__attributes_apply(p, element);
    if (!progsg__parse_accept(p, "[")) return element;
    progsg__parse_enter(p);
    while (p->now.at->word->role == PROGSG__WORD_SPECIFIER) p->now.at++;
    if (!progsg__parse_at(p, "]")) length = progsg__build_index(p, progsg__parse_expression(p));
    if (!element) progsg__parse_expected(p, "an element type in place of 'auto'");
    progsg__parse_expect(p, "]");
    element = progsg__parse_dimensions(p, element);
    p->depth--;
    if (!length || length->kind != PROGSG__EXPR_INT)
        return progsg__type_array(p, element, 0, length);
    if (length->integer < 0)
        progsg__parse_fail(p, &length->place, "this array's length is negative");
    return progsg__type_array(p, element, length->integer, NULL);
}

/* {"*" {qualifier}} ["&"] */
static void progsg__parse_pointers(progsg__parser *p, progsg__declared *declared) {
    for (;; p->now.at++) {
        declared->type = progsg__attributes_apply(p, declared->type);
        if (progsg__parse_at(p, "*")) {
            if (declared->type) declared->type = progsg__type_pointer(p, declared->type);
            declared->is_const = 0;
        } else if (progsg__lex_among(p->now.at, "& &&")) {
            declared->is_reference = 1;
        } else if (progsg__parse_at_const(p)) {
            declared->is_const = 1;
        } else if (!progsg__lex_among(p->now.at, "volatile restrict __restrict __restrict__")) {
            return;
        }
    }
}

/* declarator: pointers ([name] | "(" declarator ")") dimensions
 * It stops before the `(` of a function's parameters, or of a C++ initialiser. */
static void progsg__parse_declarator(progsg__parser *p, progsg__declared *declared) {
    progsg__parse_pointers(p, declared);
    progsg__lexeme *open = p->now.at;
    if (!declared->type && progsg__lex_is(open, "["))
        progsg__parse_refuse(p, &open->place, "a structured binding", "name the object's fields");
    if (!progsg__lex_is(open, "(") ||
        (!progsg__lex_among(open + 1, "* & (") &&
         (!progsg__lex_is_name(open + 1) || progsg__parse_type_follows(p)))) {
        declared->name = progsg__lookup(p, open, 0).name;
        if (declared->name) p->now.at = declared->name + 1;
        declared->type = progsg__parse_dimensions(p, declared->type);
        return;
    }
    progsg__parse_enter(p);
    p->now.at = progsg__parse_after(p, open);
    if (progsg__parse_at(p, "(")) progsg__parse_refuse_function_pointer(p, &open->place);
    declared->type = progsg__parse_dimensions(p, declared->type);
    progsg__lexeme *end = p->now.at;
    p->now.at = open + 1;
    progsg__parse_declarator(p, declared);
    progsg__parse_expect(p, ")");
    p->now.at = end;
    p->depth--;
}

/* type-name: specifiers declarator, with no name */
static progsg__declared progsg__parse_abstract(progsg__parser *p) {
    const progsg__lexeme *first = p->now.at;
    progsg__declared declared = progsg__parse_specifiers(p);
    progsg__parse_declarator(p, &declared);
    if (declared.name || !declared.type)
        progsg__parse_fail(p, &first->place, "expected a type here, with no name after it");
    return declared;
}

static const progsg__type *progsg__parse_type_name(progsg__parser *p) {
    return progsg__parse_abstract(p).type;
}

#endif
