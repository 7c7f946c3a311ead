/* Name lookup: from a name, qualified or not, to a block's binding or a file-level entity.
 *
 * Blocks come first, then the classes and templates around. File-level names are visible whatever
 * their order. Among namespaces the nearest wins, and the built-in declarations come last. A name
 * that is in neither may still be the library's. */
#ifndef PROGSG__LOOKUP_H
#define PROGSG__LOOKUP_H

#include "types.h"

typedef struct progsg__name_use {
    progsg__lexeme *name;               /* the last word */
    const progsg__lex_entry *qualifier; /* the one before it, or NULL */
    int32_t is_rooted;                  /* ::name */
    progsg__meaning *binding;
    progsg__entity *entity;
    const progsg__type *owner; /* what the qualifier names, if that is a type */
    int32_t is_field;
} progsg__name_use;

static progsg__name_use progsg__lookup_begin(progsg__lexeme *name) {
    progsg__name_use use;
    memset(&use, 0, sizeof use);
    use.name = name;
    return use;
}

/* The list in which an entity stands with the others of its name. */
static progsg__entity *progsg__lookup_namesakes(const progsg__entity *entity) {
    return entity->member_of ? entity->member_of->members : entity->name->word->entities;
}

/* Whether it is a specialisation, as `f<0>` is. */
static int progsg__lookup_is_special(const progsg__entity *entity) {
    return entity->header && progsg__lex_is(entity->name + 1, "<") &&
           !progsg__lex_is_operator(entity->name);
}

static int progsg__lookup_is_library(const progsg__lex_entry *qualifier) {
    return progsg__lex_find(qualifier->text, (size_t)qualifier->size, "std hls");
}

/* How well an entity answers a use: more is better, and 0 is not at all. */
static int32_t progsg__lookup_rank(const progsg__parser *p, const progsg__name_use *use,
                                   const progsg__entity *entity) {
    const progsg__lex_entry *home = entity->space ? entity->space->name : NULL;
    int is_enumerator = entity->kind == PROGSG__ENTITY_ENUMERATOR;
    if (entity->owner && !is_enumerator) home = entity->owner;
    if (use->qualifier) {
        if (use->qualifier == entity->owner || use->qualifier == home) return 4;
        return is_enumerator && !entity->is_scoped;
    }
    if (entity->is_scoped) return 0;
    if (progsg__parse_index(p, entity->name) < p->cpp->first_own) return 1;
    int32_t rank = 5 + PROGSG__MAX_NESTING;
    for (const progsg__namespace *space = p->now.space; space && !use->is_rooted;
         space = space->parent, rank--)
        if (home && space->name == home) return rank;
    return !home ? 4 : home->is_opened ? 3 : 0;
}

/* Between declarations of one name in one place, definitions win and tags lose. */
static int32_t progsg__lookup_weight(const progsg__entity *entity) {
    if (entity->kind == PROGSG__ENTITY_TAG) return 0;
    return entity->kind == PROGSG__ENTITY_FUNCTION ? 5 - !!entity->header : 1 + entity->strength;
}

static void progsg__lookup_at_file(const progsg__parser *p, progsg__name_use *use, int wants_tag) {
    int32_t best = 0;
    for (progsg__entity *entity = use->name->word->entities; entity; entity = entity->next) {
        if (wants_tag && entity->kind != PROGSG__ENTITY_TAG) continue;
        int32_t rank = progsg__lookup_rank(p, use, entity);
        int32_t score = 8 * rank + progsg__lookup_weight(entity);
        if (rank && score >= best) best = score, use->entity = entity;
    }
}

/* A class's own member of that name, or NULL. */
static progsg__entity *progsg__lookup_member(const progsg__namespace *scope,
                                             const progsg__lex_entry *name) {
    progsg__entity *best = NULL;
    for (progsg__entity *at = scope->members; at; at = at->next)
        if (at->name->word == name &&
            (!best || progsg__lookup_weight(at) >= progsg__lookup_weight(best)))
            best = at;
    return best;
}

/* Inside an instance, a class's name is that instance, unless arguments follow. */
static int progsg__lookup_is_template_use(const progsg__name_use *use,
                                          const progsg__meaning *binding) {
    return binding->is_tag && progsg__lex_is(use->name + 1, "<");
}

static int progsg__lookup_is_found(const progsg__name_use *use) {
    return use->binding || use->entity || use->is_field;
}

static int progsg__lookup_is_type(const progsg__name_use *use) {
    if (use->binding) return !use->binding->variable && !use->binding->constant;
    return use->entity && use->entity->kind >= PROGSG__ENTITY_TYPEDEF &&
           use->entity->kind <= PROGSG__ENTITY_TAG;
}

/* Searches a class and its bases, or an instance's parameters. Returns whether it found one. */
static int progsg__lookup_in(const progsg__namespace *scope, progsg__name_use *use, int wants_tag) {
    const progsg__lex_entry *name = use->name->word;
    for (; scope && !progsg__lookup_is_found(use); scope = scope->base) {
        for (int32_t i = 0; i < scope->names.count && !use->binding; i++) {
            progsg__meaning *at = &scope->names.items[i];
            if (at->name == name && !at->is_scoped && at->is_tag >= wants_tag &&
                !progsg__lookup_is_template_use(use, at))
                use->binding = at;
        }
        if (use->binding || wants_tag || name == scope->name || !scope->type) continue;
        int32_t field = progsg__type_find_field(scope->type, name->text);
        use->entity = progsg__lookup_member(scope, name);
        use->is_field = !use->entity && field >= (scope->base != NULL);
    }
    return progsg__lookup_is_found(use);
}

static void progsg__lookup_find(const progsg__parser *p, progsg__name_use *use, int wants_tag) {
    progsg__meaning *tag = NULL, *binding = use->is_rooted ? NULL : use->name->word->binding;
    for (; binding && binding->context == p->now.id; binding = binding->hidden) {
        if (use->qualifier ? use->qualifier != binding->owner : binding->is_scoped) continue;
        if (progsg__lookup_is_template_use(use, binding)) continue;
        if (binding->is_tag == wants_tag) {
            use->binding = binding;
            return;
        }
        if (binding->is_tag && !tag) tag = binding;
    }
    const progsg__namespace *scope = use->owner ? progsg__type_details(use->owner)->scope : NULL;
    if (scope) {
        progsg__lookup_in(scope, use, wants_tag);
        return;
    }
    for (scope = use->qualifier || use->is_rooted ? NULL : p->now.space; scope;
         scope = scope->parent)
        if (!(tag && p->cpp->is_cplusplus) && progsg__lookup_in(scope, use, wants_tag)) return;
    progsg__lookup_at_file(p, use, wants_tag);
    if (tag && (!use->entity || p->cpp->is_cplusplus)) use->binding = tag, use->entity = NULL;
}

/* The `::` after the template arguments that `open` begins, or NULL. */
static progsg__lexeme *progsg__lookup_qualifies(progsg__parser *p, progsg__lexeme *open) {
    progsg__lexeme *after = progsg__parse_angles(p, open);
    int32_t depth = 0;
    if (!progsg__lex_is(after, "::")) return NULL;
    for (progsg__lexeme *at = open; at < after; at = progsg__parse_over(p, at))
        depth += progsg__lex_is(at, "<") - progsg__lex_among(at, "> >>");
    return depth ? NULL : after;
}

static progsg__meaning *progsg__lookup_meaning(progsg__parser *p, const progsg__name_use *use);

/* The type that a qualifier names, with any template arguments after it. */
static const progsg__type *progsg__lookup_owner(progsg__parser *p, const progsg__name_use *use) {
    progsg__lexeme *at = p->now.at, *open = use->name + 1;
    if (!progsg__lex_is(open, "<")) return progsg__lookup_meaning(p, use)->type;
    const progsg__type *type = progsg__names_recall(p, open);
    if (type) return type;
    p->now.at = open;
    type = progsg__lookup_meaning(p, use)->type;
    p->now.at = at;
    progsg__names_record(p, open, type);
    return type;
}

/* Looks up the name that begins at `at`, without moving. Its `name` is NULL if there is none. */
static progsg__name_use progsg__lookup(progsg__parser *p, progsg__lexeme *at, int wants_tag) {
    progsg__name_use use = progsg__lookup_begin(NULL);
    use.is_rooted = progsg__lex_is(at, "::");
    for (at += use.is_rooted; progsg__lex_is_name(at);) {
        progsg__lexeme *colons = progsg__lex_is(at + 1, "::") ? at + 1 : NULL;
        use.name = at;
        progsg__lookup_find(p, &use, wants_tag && !colons);
        int is_type = progsg__lookup_is_type(&use);
        if (is_type && use.entity && use.entity->header && progsg__lex_is(at + 1, "<"))
            colons = progsg__lookup_qualifies(p, at + 1);
        if (!colons) break;
        const progsg__type *owner = is_type ? progsg__lookup_owner(p, &use) : NULL;
        use = progsg__lookup_begin(NULL);
        use.qualifier = at->word;
        use.owner = owner;
        at = colons + 1 + progsg__lex_is(colons + 1, "template");
    }
    return use;
}

/* Whether the program leaves the name to the library or to C++. */
static int progsg__lookup_is_free(const progsg__name_use *use) {
    return use->name && !progsg__lookup_is_found(use) &&
           (!use->qualifier || progsg__lookup_is_library(use->qualifier));
}

/* Whether the cursor is at one of C++'s keywords, which the program does not use as a name. */
static int progsg__lookup_at_keyword(const progsg__parser *p, const char *list) {
    if (!progsg__lex_among(p->now.at, list)) return 0;
    progsg__name_use use = progsg__lookup_begin(p->now.at);
    progsg__lookup_find(p, &use, 0);
    return !progsg__lookup_is_found(&use);
}

PROGSG__NORETURN static void progsg__lookup_fail(progsg__parser *p, const progsg__name_use *use) {
    const progsg__lexeme *name = use->name;
    const char *text = name->word->text, *space = use->qualifier ? use->qualifier->text : "";
    if ((use->qualifier && progsg__lookup_is_library(use->qualifier)) ||
        (progsg__lex_is(name + 1, "<") && progsg__lex_is(name, "vector")))
        progsg__fail(p->job, PROGSG_UNSUPPORTED, &name->place,
                     "'%s%s%s' cannot be modelled; use plain arrays, structs and loops", space,
                     *space ? "::" : "", text);
    progsg__parse_check_ascii(p, name);
    progsg__fail(p->job, PROGSG_BAD_SOURCE, &name->place, "'%s%s%s' is not declared", space,
                 *space ? "::" : "", text);
}

/* What a name means, parsing its declaration if need be. NULL for a function. The cursor is after
 * the name, and moves over a template's arguments. */
static progsg__meaning *progsg__lookup_meaning(progsg__parser *p, const progsg__name_use *use) {
    progsg__entity *entity = use->entity;
    if (use->binding) return use->binding;
    if (!entity) progsg__lookup_fail(p, use);
    if (entity->kind == PROGSG__ENTITY_FUNCTION || (entity->header && entity->parameters))
        return NULL;
    if (entity->header) entity = progsg__template_named(p, use);
    if (!entity->binding) entity->binding = progsg__parse_entity(p, entity);
    return entity->binding;
}

#endif
