/* The scope of a class: its methods, static members and types, indexed as the file's names are.
 * Each is parsed when a name reaches it. The fields are read at once, by specifiers.h. */
#ifndef PROGSG__MEMBERS_H
#define PROGSG__MEMBERS_H

#include "lookup.h"
#include "scan.h"

static progsg__namespace *progsg__members_open(progsg__parser *p, const progsg__type *type,
                                               const progsg__lexeme *name) {
    progsg__namespace *scope = progsg__names_scope(p, name ? name->word : NULL, p->now.space);
    scope->type = type;
    return progsg__type_details(type)->scope = scope;
}

/* Copies into a scope what the current context has bound since `before`, the newest first. */
static void progsg__members_remember(progsg__parser *p, progsg__namespace *scope,
                                     const progsg__meaning *before) {
    for (const progsg__meaning *at = p->bindings; at != before && at->context == p->now.id;
         at = at->previous) {
        progsg__parse_count(p, scope->names.count, "this class or lambda sees too many names");
        *PROGSG__APPEND(p->job, &p->job->scratch, progsg__meaning, scope->names.items,
                        scope->names.count) = *at;
    }
}

/* Whether the member at the cursor is anything but fields, a struct or an enum. */
static int progsg__members_at_other(progsg__parser *p) {
    progsg__lexeme *at = progsg__parse_past_attributes(p, p->now.at);
    for (; at->word->kind != PROGSG__LEX_END && !progsg__lex_among(at, "; = { } : [");
         at = progsg__parse_past_attributes(p, at)) {
        if (progsg__lex_among(at, "static typedef using template friend virtual ~") ||
            progsg__lex_is_operator(at))
            return 1;
        if (progsg__lex_is(at, "("))
            return at > p->now.at && progsg__lex_is_name(at - 1) &&
                   !progsg__lex_is(at - 1, "decltype") && !progsg__lex_is(at + 1, "*");
        at = progsg__lex_is(at, "<") ? progsg__parse_angles(p, at) : at + 1;
    }
    return 0;
}

/* Indexes the member at the cursor, and moves past it. */
static void progsg__members_scan(progsg__parser *p, progsg__namespace *scope) {
    const progsg__place *place = &p->now.at->place;
    if (p->now.in_pragma || progsg__parse_at(p, "virtual"))
        progsg__parse_refuse(p, place,
                             p->now.in_pragma ? "a class in a pragma" : "a virtual method",
                             "make it a plain one");
    progsg__scanner *s = PROGSG__TEMP(p->job, progsg__scanner, 1);
    s->p = p;
    s->at = p->now.at;
    s->space = s->members_of = scope;
    progsg__scan_declaration(s);
    p->now.at = s->at;
    progsg__parse_skip_pragmas(p);
}

/* Adds the members that are defined outside the class, as `void X::f() {}` is. */
static void progsg__members_adopt(progsg__parser *p, progsg__namespace *scope) {
    for (const progsg__entity *declared = scope->members; declared; declared = declared->next) {
        const progsg__entity *other = declared->next;
        while (other && other->name->word != declared->name->word) other = other->next;
        for (const progsg__entity *at = declared->name->word->entities; at && !other;
             at = at->next) {
            if (!at->owner || at->owner != scope->name || at->kind > PROGSG__ENTITY_FUNCTION)
                continue;
            progsg__entity *member = PROGSG__TEMP(p->job, progsg__entity, 1);
            *member = *at;
            member->space = progsg__template_rename(p, member, scope);
            member->member_of = scope;
            member->owner = NULL;
            member->is_static = declared->is_static;
            progsg__scan_link(p, member, &scope->members);
        }
    }
}

/* Once its fields are laid out. */
static void progsg__members_close(progsg__parser *p, progsg__namespace *scope) {
    const progsg__type *type = scope->type;
    progsg__members_adopt(p, scope);
    for (const progsg__entity *at = scope->members; at; at = at->next)
        scope->has_constructor |= at->name->word == scope->name && at->body;
    scope->is_built = scope->has_constructor;
    for (int32_t i = 0; i < type->field_count; i++)
        scope->is_built |= scope->defaults[i] || progsg__type_is_built(type->fields[i].type);
}

#endif
