/* Name lookup: from a name, qualified or not, to a block's binding or a file-level entity.
 *
 * File-level names are visible whatever their order. Among namespaces the nearest wins, and the
 * built-in declarations come last. A name that is in neither may still be the library's. */
#ifndef PROGSG__LOOKUP_H
#define PROGSG__LOOKUP_H

#include "parser.h"

typedef struct progsg__name_use {
    progsg__lexeme *name;               /* the last word */
    const progsg__lex_entry *qualifier; /* the one before it, or NULL */
    int32_t is_rooted;                  /* ::name */
    progsg__meaning *binding;
    progsg__entity *entity;
} progsg__name_use;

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
        if (space->name == home) return rank;
    return !home ? 4 : home->is_opened ? 3 : 0;
}

/* Between declarations of one name in one place, definitions win and tags lose. */
static int32_t progsg__lookup_weight(const progsg__entity *entity) {
    if (entity->kind == PROGSG__ENTITY_TAG) return 0;
    return entity->kind == PROGSG__ENTITY_FUNCTION ? 5 - entity->is_template : 1 + entity->strength;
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

static void progsg__lookup_find(const progsg__parser *p, progsg__name_use *use, int wants_tag) {
    progsg__meaning *tag = NULL, *binding = use->is_rooted ? NULL : use->name->word->binding;
    for (; binding && binding->context == p->now.id; binding = binding->hidden) {
        if (use->qualifier ? use->qualifier != binding->owner : binding->is_scoped) continue;
        if (binding->is_tag == wants_tag) {
            use->binding = binding;
            return;
        }
        if (binding->is_tag && !tag) tag = binding;
    }
    progsg__lookup_at_file(p, use, wants_tag);
    if (tag && (!use->entity || p->cpp->is_cplusplus)) use->binding = tag, use->entity = NULL;
}

/* Looks up the name that begins at `at`, without moving. Its `name` is NULL if there is none. */
static progsg__name_use progsg__lookup(const progsg__parser *p, progsg__lexeme *at, int wants_tag) {
    progsg__name_use use = {NULL, NULL, progsg__lex_is(at, "::"), NULL, NULL};
    for (at += use.is_rooted; progsg__lex_is_name(at) && progsg__lex_is(at + 1, "::"); at += 2)
        use.qualifier = at->word;
    if (!progsg__lex_is_name(at)) return use;
    use.name = at;
    progsg__lookup_find(p, &use, wants_tag);
    return use;
}

static int progsg__lookup_is_found(const progsg__name_use *use) {
    return use->binding || use->entity;
}

/* Whether the program leaves the name to the library or to C++. */
static int progsg__lookup_is_free(const progsg__name_use *use) {
    return use->name && !progsg__lookup_is_found(use) &&
           (!use->qualifier || progsg__lookup_is_library(use->qualifier));
}

/* Whether the cursor is at one of C++'s keywords, which the program does not use as a name. */
static int progsg__lookup_at_keyword(const progsg__parser *p, const char *list) {
    if (!progsg__lex_among(p->now.at, list)) return 0;
    progsg__name_use use = progsg__lookup(p, p->now.at, 0);
    return !progsg__lookup_is_found(&use);
}

static int progsg__lookup_is_type(const progsg__name_use *use) {
    if (use->binding) return !use->binding->variable && !use->binding->constant;
    return use->entity && use->entity->kind >= PROGSG__ENTITY_TYPEDEF &&
           use->entity->kind <= PROGSG__ENTITY_TAG;
}

PROGSG__NORETURN static void progsg__lookup_refuse_template(progsg__parser *p,
                                                            const progsg__lexeme *name) {
    progsg__fail(p->job, PROGSG_UNSUPPORTED, &name->place,
                 "'%s' is a template, which cannot be modelled; write it out for the types and "
                 "sizes that the kernel uses",
                 name->word->text);
}

PROGSG__NORETURN static void progsg__lookup_fail(progsg__parser *p, const progsg__name_use *use) {
    const progsg__lexeme *name = use->name;
    const char *text = name->word->text, *space = use->qualifier ? use->qualifier->text : "";
    const progsg__entity *owner = use->qualifier ? use->qualifier->entities : NULL;
    if (owner && owner->kind == PROGSG__ENTITY_TAG && !progsg__lex_is(owner->begin, "enum"))
        progsg__parse_refuse(p, &name->place, "a member of a class", "declare it at file level");
    if ((use->qualifier && progsg__lookup_is_library(use->qualifier)) ||
        (progsg__lex_is(name + 1, "<") && progsg__lex_among(name, "vector ap_shift_reg")))
        progsg__fail(p->job, PROGSG_UNSUPPORTED, &name->place,
                     "'%s%s%s' cannot be modelled; use plain arrays, structs and loops", space,
                     *space ? "::" : "", text);
    progsg__parse_check_ascii(p, name);
    progsg__fail(p->job, PROGSG_BAD_SOURCE, &name->place, "'%s%s%s' is not declared", space,
                 *space ? "::" : "", text);
}

/* What a name means, parsing its declaration if need be. NULL for a function. */
static progsg__meaning *progsg__lookup_meaning(progsg__parser *p, const progsg__name_use *use) {
    if (use->binding) return use->binding;
    if (!use->entity) progsg__lookup_fail(p, use);
    if (use->entity->is_template) progsg__lookup_refuse_template(p, use->name);
    if (use->entity->kind == PROGSG__ENTITY_FUNCTION) return NULL;
    if (!use->entity->binding) use->entity->binding = progsg__parse_entity(p, use->entity);
    return use->entity->binding;
}

#endif
