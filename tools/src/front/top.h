/* Chooses the top function, from the index and the words of the bodies: nothing is parsed.
 *
 * It is the one that the options name, else the one that a pragma marks, else the only candidate.
 * Test code and what other functions call are no candidates. Where only a name, or what a test
 * bench's callees do, tells them apart, the choice is listed as an assumption. */
#ifndef PROGSG__TOP_H
#define PROGSG__TOP_H

#include "names.h"

/* In order of importance; each narrows the candidates if it leaves some. A bench is main, or a
 * function without pragmas that prints, allocates or reads files, and that is named as test code
 * is or else takes nothing and calls others. */
enum {
    PROGSG__TOP_MARKED = 1 << 0,
    PROGSG__TOP_NOT_MAIN = 1 << 1,
    PROGSG__TOP_NOT_BENCH = 1 << 2,
    PROGSG__TOP_ROOT = 1 << 3,      /* only benches call it */
    PROGSG__TOP_PLAIN = 1 << 4,     /* neither a template nor a method */
    PROGSG__TOP_SCOP = 1 << 5,      /* in it or in what it calls */
    PROGSG__TOP_PORTS = 1 << 6,     /* it has an interface pragma */
    PROGSG__TOP_IN_SOURCE = 1 << 7, /* not in a header, unless a bench calls it */
    PROGSG__TOP_USED = 1 << 8,      /* not both static and never called; guesses begin here */
    PROGSG__TOP_COMPUTES = 1 << 9,  /* it neither just prints, nor reads files, clocks or rand */
    PROGSG__TOP_TUNED = 1 << 10,    /* a bench calls it, and it or what it calls has pragmas */
    PROGSG__TOP_NAME = 1 << 11,     /* not named as test code or a reference model is */
    PROGSG__TOP_TESTED = 1 << 12,   /* a bench calls it */
    PROGSG__TOP_TRAITS = 13,
    PROGSG__TOP_PRAGMAS = 1 << 13
};

typedef struct progsg__top_caller {
    int32_t function;
    struct progsg__top_caller *next;
} progsg__top_caller;

typedef struct progsg__top_candidate {
    int32_t traits;
    progsg__top_caller *callers;
} progsg__top_candidate;

/* Whether one of the words of a name, or with is_first only its first, is in a list. */
static int progsg__top_has_word(const char *name, const char *list, int is_first) {
    char word[16];
    while (*name) {
        size_t size = 0;
        do word[size++] = progsg__lex_lower(*name++);
        while (size < sizeof word && *name >= 'a' && *name <= 'z');
        if (progsg__lex_find(word, size, list)) return 1;
        if (is_first) break;
        while (*name == '_') name++;
    }
    return 0;
}

static int progsg__top_is_model_name(const char *name) {
    return progsg__top_has_word(name, "test tb testbench golden gold reference ref sw cpu", 0);
}

/* Kernels have such names too, so they count only for what a bench calls, or what prints. */
static int progsg__top_is_chore_name(const char *name) {
    return progsg__top_has_word(
        name, "init initialize initialise print dump check verify validate compare", 1);
}

/* The first function that is defined under the name at `at`, if a call begins there. */
static const progsg__entity *progsg__top_callee(const progsg__lexeme *at) {
    const progsg__entity *entity = at->word->entities;
    if (!entity || !progsg__lex_among(at + 1, "( <") || progsg__lex_among(at - 1, ". ->"))
        return NULL;
    while (entity && entity->index < 0) entity = entity->next;
    return entity && (entity->header || progsg__lex_is(at + 1, "(")) ? entity : NULL;
}

/* `#pragma ACCEL kernel` in a body marks the function that the next statement calls. Any other
 * mark there is on the function around it. */
static void progsg__top_mark(const progsg__entity *function, const progsg__pragma *pragma,
                             const progsg__lexeme *at) {
    progsg__lex_entry *name = function->name->word;
    const progsg__lexeme *end = at + PROGSG__MIN(function->end - at, 16);
    for (; pragma->flow == PROGSG__FLOW_MERLIN && at < end && !progsg__lex_among(at, "; {"); at++) {
        if (!progsg__top_callee(at)) continue;
        name = at->word;
        break;
    }
    name->marks |= 1 << pragma->flow;
}

static int32_t progsg__top_pragma_traits(progsg__parser *p, const progsg__entity *function) {
    int32_t traits = 0;
    for (int32_t i = function->first_pragma; i < p->cpp->pragma_count; i++) {
        const progsg__pragma_line *line = &p->cpp->pragmas[i];
        const progsg__lexeme *at = p->cpp->out.items + line->position;
        if (at > function->end) break;
        if (line->is_loose) continue;
        if (line->pragma->flow == PROGSG__FLOW_NONE)
            traits |= progsg__clauses_named(line->pragma, "scop") ? PROGSG__TOP_SCOP : 0;
        else if (progsg__clauses_named(line->pragma, "interface"))
            traits |= PROGSG__TOP_PRAGMAS | PROGSG__TOP_PORTS;
        else if (!progsg__clauses_marks_top(line->pragma))
            traits |= PROGSG__TOP_PRAGMAS;
        else if (at > function->name)
            progsg__top_mark(function, line->pragma, at > function->body ? at : function->end);
    }
    return traits;
}

/* What the words of a body show it to do. */
typedef struct progsg__top_habits {
    int prints, allocates, reads, calls, gives;
} progsg__top_habits;

static progsg__top_habits progsg__top_observe(const progsg__entity *function) {
    progsg__top_habits habits = {0, 0, 0, 0, 0};
    for (const progsg__lexeme *at = function->body; at < function->end; at++) {
        int assigns = progsg__lex_is(at, "=") || (at->word->op && !at->word->precedence);
        habits.gives |=
            (assigns && (progsg__lex_is(at - 1, "]") || progsg__lex_among(at - 2, "* . -> ; {"))) ||
            (progsg__lex_is(at, "return") && !progsg__lex_among(at + 1, "; 0"));
        if (!progsg__lex_is_name(at)) continue;
        int is_call = progsg__lex_is(at + 1, "("), is_type = at[1].word->kind == PROGSG__LEX_NAME;
        habits.prints |= progsg__system_prints(at);
        habits.allocates |=
            is_call ? progsg__system_allocates(at) : is_type && progsg__lex_is(at, "new");
        habits.reads |=
            is_call ? !progsg__top_callee(at) &&
                          progsg__lex_among(
                              at, "fopen fread scanf fscanf rand clock clock_gettime gettimeofday")
                    : is_type && progsg__lex_among(at, "ifstream ofstream");
        habits.calls |= progsg__top_callee(at) != NULL;
    }
    return habits;
}

/* The traits that a function has by itself. */
static int32_t progsg__top_traits(progsg__parser *p, const progsg__entity *function) {
    const progsg__lexeme *name = function->name, *open = function->parameters;
    progsg__top_habits habits = progsg__top_observe(function);
    int32_t traits = progsg__top_pragma_traits(p, function);
    int is_main = progsg__lex_is(name, "main");
    int is_quiet = !habits.prints && !habits.allocates && !habits.reads;
    int is_model = progsg__top_is_model_name(name->word->text);
    int takes_nothing = open && progsg__lex_is(open + 1 + progsg__lex_is(open + 1, "void"), ")");
    int drives = is_model || progsg__top_is_chore_name(name->word->text) ||
                 (takes_nothing && habits.calls && !(habits.gives && habits.prints));
    if (!is_main && (traits || is_quiet || !drives)) traits |= PROGSG__TOP_NOT_BENCH;
    if (!is_main) traits |= PROGSG__TOP_NOT_MAIN;
    if (!function->header && !progsg__lex_is_operator(name) &&
        !(function->owner && function->owner->entities))
        traits |= PROGSG__TOP_PLAIN;
    if (!progsg__cpp_has_extension(name->place.file->name, "h hpp hh hxx"))
        traits |= PROGSG__TOP_IN_SOURCE;
    if (!is_model) traits |= PROGSG__TOP_NAME;
    if (!habits.reads && (!habits.prints || habits.gives || habits.calls))
        traits |= PROGSG__TOP_COMPUTES;
    return traits | PROGSG__TOP_ROOT | (function->is_static ? 0 : PROGSG__TOP_USED);
}

static void progsg__top_note_calls(progsg__parser *p, progsg__top_candidate *all, int32_t index) {
    const progsg__entity *function = p->functions[index];
    for (const progsg__lexeme *at = function->body; at < function->end; at++) {
        if (at->word == function->name->word) continue;
        for (const progsg__entity *entity = progsg__top_callee(at); entity; entity = entity->next) {
            if (entity->index < 0) continue;
            progsg__top_candidate *callee = &all[entity->index];
            if (callee->callers && callee->callers->function == index) break;
            progsg__top_caller caller = {index, callee->callers};
            callee->callers = PROGSG__TEMP(p->job, progsg__top_caller, 1);
            *callee->callers = caller;
            callee->traits |= PROGSG__TOP_USED;
            if (all[index].traits & PROGSG__TOP_NOT_BENCH)
                callee->traits &= ~PROGSG__TOP_ROOT;
            else
                callee->traits |= PROGSG__TOP_TESTED | PROGSG__TOP_IN_SOURCE;
        }
    }
}

/* What the methods of a class call is no root, unless the class is test code. */
static void progsg__top_note_classes(progsg__parser *p, progsg__top_candidate *all) {
    for (int32_t i = 0; i < p->class_count; i++) {
        const progsg__entity *body = p->classes[i];
        progsg__top_habits habits = progsg__top_observe(body);
        if (habits.allocates || habits.reads || progsg__top_is_model_name(body->name->word->text))
            continue;
        for (const progsg__lexeme *at = body->body; at < body->end; at++)
            for (const progsg__entity *callee = progsg__top_callee(at); callee;
                 callee = callee->next)
                if (callee->index >= 0 && !progsg__lex_is_name(at - 1) &&
                    at[-1].word->role != PROGSG__WORD_BASIC)
                    all[callee->index].traits &= ~PROGSG__TOP_ROOT;
    }
}

/* Passes traits from each function to all that call it. */
static void progsg__top_spread(progsg__parser *p, progsg__top_candidate *all, int32_t trait) {
    int32_t *queue = PROGSG__TEMP(p->job, int32_t, p->function_count), count = 0;
    for (int32_t i = 0; i < p->function_count; i++)
        if (all[i].traits & trait) queue[count++] = i;
    for (int32_t i = 0; i < count; i++) {
        for (const progsg__top_caller *caller = all[queue[i]].callers; caller;
             caller = caller->next) {
            if (!(all[caller->function].traits & trait)) queue[count++] = caller->function;
            all[caller->function].traits |= trait;
        }
    }
}

/* Lists the functions whose traits include all of wanted. */
PROGSG__NORETURN static void progsg__top_fail(progsg__parser *p, progsg_status status,
                                              const char *problem, const progsg__top_candidate *all,
                                              int32_t wanted) {
    char names[240];
    progsg__writer out = progsg__writer_make(names, sizeof names - 4);
    for (int32_t i = 0; i < p->function_count; i++)
        if ((all[i].traits & wanted) == wanted)
            progsg__write(&out, "%s%s", out.size ? ", " : "", p->functions[i]->name->word->text);
    progsg__place place = {p->cpp->file, 0, 0};
    progsg__fail(p->job, status, &place, "%s; choose one with --top: %s%s", problem, names,
                 out.size < out.capacity ? "" : "...");
}

/* name or space::name */
static int progsg__top_is_named(const progsg__entity *function, const char *name) {
    const char *last = strrchr(name, ':');
    if (strcmp(function->name->word->text, last ? last + 1 : name) != 0) return 0;
    const progsg__lex_entry *home = function->space ? function->space->name : function->owner;
    if (!last || last <= name + 1) return !last || !home;
    return home && last - name > home->size &&
           strncmp(last - 1 - home->size, home->text, (size_t)home->size) == 0;
}

static progsg__entity *progsg__top_named(progsg__parser *p, const progsg__top_candidate *all,
                                         const char *name) {
    progsg__entity *found = NULL;
    for (int32_t i = 0; i < p->function_count; i++) {
        if (!progsg__top_is_named(p->functions[i], name)) continue;
        if (found)
            progsg__fail(p->job, PROGSG_BAD_INPUT, &p->functions[i]->name->place,
                         "the top function '%s' is defined more than once; give each its own name",
                         name);
        found = p->functions[i];
    }
    if (found) return found;
    char problem[160];
    progsg__writer out = progsg__writer_make(problem, sizeof problem);
    progsg__write(&out, "no function '%s' is defined", name);
    progsg__top_fail(p, PROGSG_BAD_INPUT, problem, all, 0);
}

/* Says which other function was passed over on weak evidence. */
static void progsg__top_note_guess(progsg__parser *p, const progsg__top_candidate *all,
                                   int32_t chosen, int32_t wanted) {
    int32_t sure = wanted & (PROGSG__TOP_USED - 1);
    for (int32_t i = 0; i < p->function_count; i++) {
        if (i == chosen || (all[i].traits & sure) != sure) continue;
        char text[256];
        progsg__writer out = progsg__writer_make(text, sizeof text);
        progsg__write(&out, "the top function is '%s', not '%s' (--top chooses)",
                      p->functions[chosen]->name->word->text, p->functions[i]->name->word->text);
        progsg__parse_assume(p, p->functions[chosen]->name->place, text);
        return;
    }
}

/* named is the one that the user chose, or NULL. */
static progsg__entity *progsg__top_choose(progsg__parser *p, const char *named) {
    progsg__place place = {p->cpp->file, 0, 0};
    if (!p->function_count) progsg__parse_fail(p, &place, "the file defines no function");
    progsg__top_candidate *all = PROGSG__TEMP(p->job, progsg__top_candidate, p->function_count);
    for (int32_t i = 0; i < p->function_count; i++)
        all[i].traits = progsg__top_traits(p, p->functions[i]);
    if (named) return progsg__top_named(p, all, named);
    for (int32_t i = 0; i < p->function_count; i++) {
        if (p->functions[i]->name->word->marks) all[i].traits |= PROGSG__TOP_MARKED;
        progsg__top_note_calls(p, all, i);
    }
    progsg__top_note_classes(p, all);
    progsg__top_spread(p, all, PROGSG__TOP_SCOP);
    progsg__top_spread(p, all, PROGSG__TOP_PRAGMAS);
    for (int32_t i = 0; i < p->function_count; i++) {
        if (!(all[i].traits & PROGSG__TOP_TESTED)) continue;
        if (all[i].traits & PROGSG__TOP_PRAGMAS) all[i].traits |= PROGSG__TOP_TUNED;
        if (progsg__top_is_chore_name(p->functions[i]->name->word->text))
            all[i].traits &= ~PROGSG__TOP_NAME;
    }
    int32_t wanted = 0;
    for (int32_t trait = 1; trait < 1 << PROGSG__TOP_TRAITS; trait *= 2) {
        int32_t count = 0, last = 0;
        for (int32_t i = 0; i < p->function_count; i++)
            if ((all[i].traits & (wanted | trait)) == (wanted | trait)) count++, last = i;
        if (count) wanted |= trait;
        if (count == 1) {
            progsg__top_note_guess(p, all, last, wanted);
            return p->functions[last];
        }
        if (wanted & PROGSG__TOP_MARKED) break;
    }
    progsg__top_fail(p, PROGSG_NEEDS_INPUT, "more than one function could be the kernel", all,
                     wanted);
}

#endif
