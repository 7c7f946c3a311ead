/* Scopes: the bindings of blocks, the contexts that hide them, and attempts that undo both. */
#ifndef PROGSG__NAMES_H
#define PROGSG__NAMES_H

#include "parser.h"

static progsg__namespace *progsg__names_scope(progsg__parser *p, const progsg__lex_entry *name,
                                              const progsg__namespace *parent) {
    progsg__namespace *scope = PROGSG__TEMP(p->job, progsg__namespace, 1);
    scope->name = name;
    scope->parent = parent;
    scope->instance = parent ? parent->instance : NULL;
    return scope;
}

/* The instance of a template that is being read, or NULL. */
static const progsg__namespace *progsg__names_instance(const progsg__parser *p) {
    return p->now.space ? p->now.space->instance : NULL;
}

/* The type that was read from this bracket on in the current instance, or NULL. */
static const progsg__type *progsg__names_recall(progsg__parser *p, const progsg__lexeme *open) {
    for (int32_t at = open->link; at; at = p->known[at - 1].earlier) {
        const progsg__known_type *known = &p->known[at - 1];
        if (known->type && known->instance == progsg__names_instance(p)) return known->type;
        progsg__parse_spend(p, open, open);
    }
    return NULL;
}

static void progsg__names_record(progsg__parser *p, progsg__lexeme *open,
                                 const progsg__type *type) {
    progsg__known_type known = {progsg__names_instance(p), type, open->link};
    *PROGSG__APPEND(p->job, &p->job->scratch, progsg__known_type, p->known, p->known_count) = known;
    open->link = p->known_count;
}

static void progsg__names_open(progsg__parser *p) {
    p->now.level++;
}

static void progsg__names_pop(progsg__parser *p) {
    p->bindings->name->binding = p->bindings->hidden;
    p->bindings = p->bindings->previous;
}

static int progsg__names_is_innermost(const progsg__parser *p, const progsg__meaning *binding) {
    return binding && binding->context == p->now.id && binding->level == p->now.level;
}

static void progsg__names_close(progsg__parser *p) {
    while (progsg__names_is_innermost(p, p->bindings)) progsg__names_pop(p);
    p->now.level--;
}

static progsg__meaning *progsg__names_meaning(progsg__parser *p, const progsg__type *type) {
    progsg__meaning *binding = PROGSG__TEMP(p->job, progsg__meaning, 1);
    binding->type = type;
    return binding;
}

/* Binds a name in the innermost block to a copy of meaning. */
static progsg__meaning *progsg__names_bind(progsg__parser *p, progsg__lex_entry *name,
                                           const progsg__meaning *meaning) {
    progsg__meaning *binding = progsg__names_meaning(p, NULL);
    *binding = *meaning;
    binding->name = name;
    binding->context = p->now.id;
    binding->level = p->now.level;
    binding->hidden = name->binding;
    binding->previous = p->bindings;
    return p->bindings = name->binding = binding;
}

/* Starts a fresh context at `at`, and returns the one to give to progsg__context_close. */
static const progsg__parse_context *progsg__context_open(progsg__parser *p, progsg__lexeme *at,
                                                         const progsg__namespace *space) {
    progsg__parse_context *outer = PROGSG__TEMP(p->job, progsg__parse_context, 1);
    *outer = p->now;
    memset(&p->now, 0, sizeof p->now);
    p->now.at = at;
    p->now.id = ++p->contexts;
    p->now.space = space;
    p->now.first_waiting = p->waiting_count;
    progsg__parse_enter(p);
    return outer;
}

static void progsg__context_close(progsg__parser *p, const progsg__parse_context *outer) {
    progsg__names_close(p);
    p->now = *outer;
    p->depth--;
}

typedef struct progsg__attempt {
    progsg__parser *parser;
    void (*rule)(progsg__parser *p, void *data);
    void *data;
} progsg__attempt;

static void progsg__attempt_run(progsg__job *job, void *context) {
    const progsg__attempt *attempt = (const progsg__attempt *)context;
    (void)job;
    attempt->rule(attempt->parser, attempt->data);
}

/* Applies a rule and then restores the context. Returns 0 if the code was wrong or unsupported,
 * and forgets whatever the rule had half read; other failures pass through. */
static int progsg__parse_attempt(progsg__parser *p, void (*rule)(progsg__parser *, void *),
                                 void *data) {
    progsg__attempt attempt = {p, rule, data};
    progsg__parse_context before = p->now;
    progsg__meaning *bindings = p->bindings;
    int32_t depth = p->depth++, known = p->known_count, waiting = p->waiting_count;
    int ok = progsg__job_try(p->job, progsg__attempt_run, &attempt);
    progsg_status status = p->job->error.status;
    if (!ok && status != PROGSG_BAD_SOURCE && status != PROGSG_UNSUPPORTED)
        progsg__job_raise(p->job);
    for (int32_t i = known; !ok && i < p->known_count; i++)
        if (p->known[i].type && !p->known[i].type->size) p->known[i].type = NULL;
    while (p->bindings != bindings) progsg__names_pop(p);
    p->now = before;
    p->depth = depth;
    p->waiting_count = waiting;
    return ok;
}

#endif
