/* Writes a design out: a space and a point in; source with pragmas, Tcl directives with the
 * labelled source that they need, or a synthesis script out. Read again under the same settings,
 * either way gives the same design. */
#ifndef PROGSG__EMIT_H
#define PROGSG__EMIT_H

#include "rewrite.h"
#include "spelling.h"

typedef struct progsg__emitter {
    const progsg_space *space;
    const int32_t *point; /* NULL keeps the placeholders */
    progsg_emit_options options;
    progsg__writer out;
    progsg__rewrite rewrite;
    const progsg__outline *outlines;
    uint8_t *braced;     /* for each source loop: it has been given braces */
    const char **labels; /* for each source loop: the one made for it */
    const char *label_prefix;
    int32_t label_count;
} progsg__emitter;

PROGSG__NORETURN static void progsg__emit_cannot(const progsg__emitter *emitter,
                                                 const progsg__place *place, const char *what) {
    progsg__fail(emitter->rewrite.job, PROGSG_UNSUPPORTED, place,
                 "%s cannot be written here, inside a macro or an included file; move this code "
                 "into %s",
                 what, emitter->rewrite.file->name);
}

/* ---- Pragmas that the source has ---- */

static void progsg__emit_clause(progsg__emitter *emitter, const progsg__directive *directive,
                                const progsg__clause *clause) {
    progsg__rewrite *rewrite = &emitter->rewrite;
    progsg__spelled_clause spelling =
        progsg__spell_clause(rewrite->job, directive, clause, emitter->point);
    progsg__writer out = progsg__spelling_room(rewrite->job, directive->pragma);
    int32_t begin = clause->place.offset, key_size = (int32_t)strlen(clause->key);
    if (spelling.key && !clause->placeholder) return;
    int32_t key = progsg__rewrite_skip_back(rewrite->file, begin, " \t=\\\r\n") - key_size;
    if (key < 0 || !progsg__value_spells(rewrite->file->text + key, (size_t)key_size, clause->key))
        progsg__emit_cannot(emitter, &clause->place, "a change to this clause");
    if (spelling.key && key_size) {
        progsg__write_spelled_value(&out, &spelling, " ", "=");
    } else {
        begin = progsg__rewrite_skip_back(rewrite->file, key_size ? key : begin, " \t");
        progsg__write_spelling(&out, &spelling, directive->pragma->flow, " ", "=");
    }
    progsg__rewrite_replace(rewrite, begin, clause->end, out.data);
}

static void progsg__emit_in_place(progsg__emitter *emitter, const progsg__directive *directive,
                                  int is_removed) {
    const progsg__pragma *pragma = directive->pragma;
    if (!is_removed && (directive->gate < 0 || !emitter->point)) return;
    if (pragma->place.file != emitter->rewrite.file || !pragma->end)
        progsg__emit_cannot(emitter, &pragma->place, "a change to this pragma");
    if (is_removed) progsg__rewrite_remove(&emitter->rewrite, pragma->place.offset, pragma->end);
    for (int32_t c = 0; !is_removed && c < pragma->clause_count; c++)
        progsg__emit_clause(emitter, directive, &pragma->clauses[c]);
}

/* ---- New pragmas ---- */

static void progsg__emit_check_loop(const progsg__emitter *emitter, const progsg__stmt *loop,
                                    const char *what) {
    if (!loop->span.editable || loop->place.file != emitter->rewrite.file)
        progsg__emit_cannot(emitter, &loop->place, what);
}

/* How many loops around the directive's own start on its line, which is about to be broken up. */
static int32_t progsg__emit_steps(const progsg__facts *facts, const progsg__directive *directive) {
    int32_t steps = 0;
    if (directive->kind == PROGSG__PARAMETER_OTHER || !directive->target_count) return 0;
    for (int32_t r = facts->regions[directive->targets[0]].parent;
         r > 0 && facts->regions[r].kind != PROGSG__REGION_CALL; r = facts->regions[r].parent)
        steps += facts->regions[r].kind == PROGSG__REGION_LOOP &&
                 facts->regions[r].place.line == directive->loop->place.line;
    return steps;
}

static void progsg__emit_at_loop(progsg__emitter *emitter, const progsg__directive *directive,
                                 const char *text) {
    progsg__rewrite *rewrite = &emitter->rewrite;
    const progsg__stmt *loop = directive->loop;
    int32_t steps = progsg__emit_steps(emitter->space->facts, directive);
    progsg__emit_check_loop(emitter, loop, "a pragma");
    if (directive->pragma->flow == PROGSG__FLOW_MERLIN) {
        progsg__rewrite_before(rewrite, loop->span.begin, text, steps);
    } else if (loop->span.braced) {
        progsg__rewrite_after(rewrite, loop->span.body_begin + 1, text, steps);
    } else {
        if (!emitter->braced[loop->loop_id]) progsg__rewrite_brace(rewrite, &loop->span, steps);
        emitter->braced[loop->loop_id] = 1;
        progsg__rewrite_after(rewrite, progsg__rewrite_opening(rewrite->file, &loop->span), text,
                              steps);
    }
}

static void progsg__emit_new(progsg__emitter *emitter, const progsg__directive *directive) {
    progsg__rewrite *rewrite = &emitter->rewrite;
    const progsg__function *function = directive->function;
    const progsg__variable *variable = directive->variable;
    const char *text = progsg__spell_pragma(rewrite->job, directive, emitter->point);
    if (directive->loop && directive->kind != PROGSG__PARAMETER_PARTITION)
        progsg__emit_at_loop(emitter, directive, text);
    else if (variable && variable->after.file == rewrite->file)
        progsg__rewrite_after(rewrite, variable->after.offset, text, 0);
    else if (function->place.file == rewrite->file && function->body_begin >= 0)
        progsg__rewrite_after(rewrite, function->body_begin + 1, text, 0);
    else
        progsg__emit_cannot(emitter, &function->place, "a pragma");
}

static void progsg__emit_kernel_mark(progsg__emitter *emitter) {
    const progsg__unit *unit = emitter->space->facts->unit;
    const progsg__function *top = unit->functions[0];
    if (emitter->space->target.flow != PROGSG__FLOW_MERLIN || unit->is_marked) return;
    if (top->place.file != unit->file || top->begin < 0)
        progsg__emit_cannot(emitter, &top->place, "'#pragma ACCEL kernel'");
    progsg__rewrite_before(&emitter->rewrite, top->begin, "#pragma ACCEL kernel", 0);
}

/* ---- Tcl ---- */

/* Whether the directive goes into Tcl: one that came from there, or an open one that Tcl can name.
 * A template, a method, an overloaded function or a shadowed variable keeps its pragma in the
 * source. */
static int progsg__emit_suits_tcl(const progsg__emitter *emitter,
                                  const progsg__directive *directive) {
    const progsg__facts *facts = emitter->space->facts;
    if (directive->origin == PROGSG__ORIGIN_TCL) return 1;
    if (directive->gate < 0 || directive->function->is_generic) return 0;
    const progsg__outline *outline =
        progsg__outline_find(emitter->outlines, facts->unit, directive->function->name);
    return outline->function == directive->function &&
           (!directive->variable ||
            progsg__outline_variable(outline, facts, directive->variable->name) ==
                directive->variable);
}

/* The same for every point, so that one labelled source serves all designs. */
static const char *progsg__emit_label(progsg__emitter *emitter,
                                      const progsg__directive *directive) {
    const progsg__stmt *loop = directive->loop;
    progsg__rewrite *rewrite = &emitter->rewrite;
    if (!loop || directive->kind == PROGSG__PARAMETER_PARTITION) return NULL;
    if (loop->label) return loop->label;
    const char **label = &emitter->labels[loop->loop_id];
    if (*label) return *label;
    progsg__emit_check_loop(emitter, loop, "a label");
    *label =
        progsg__draft_text(rewrite->job, "%s%d", emitter->label_prefix, emitter->label_count++);
    progsg__rewrite_replace(rewrite, loop->span.begin, loop->span.begin,
                            progsg__draft_text(rewrite->job, "%s: ", *label));
    return *label;
}

/* New labels start with something that the file does not hold. */
static const char *progsg__emit_label_prefix(progsg__job *job, const progsg__file *file) {
    const char *prefix = "loop_L";
    for (int n = 2; strstr(file->text, prefix); n++)
        prefix = progsg__draft_text(job, "loop%d_L", n);
    return prefix;
}

/* Vitis splits -cflags as a shell does. */
static void progsg__emit_flags(progsg__emitter *emitter, const char *flag,
                               const char *const *values) {
    for (; values && *values; values++) {
        size_t capacity = 2 * strlen(*values) + 8;
        progsg__writer word =
            progsg__writer_make(PROGSG__TEMP(emitter->rewrite.job, char, capacity), capacity);
        progsg__write(&word, "%s", flag);
        for (const char *at = *values; *at; at++)
            progsg__write(&word, strchr(" \t\"'$&()*;<>?[\\]`{|}", *at) ? "\\%c" : "%c", *at);
        progsg__write(&emitter->out, "lappend cflags ");
        progsg__write_tcl_word(&emitter->out, word.data);
        progsg__write(&emitter->out, "\n");
    }
}

static void progsg__emit_script(progsg__emitter *emitter) {
    const progsg_emit_options *options = &emitter->options;
    const progsg__target *target = &emitter->space->target;
    const progsg__unit *unit = emitter->space->facts->unit;
    progsg__writer *out = &emitter->out;
    progsg__write(out,
                  "# Synthesizes the design under the settings of its estimate (%s).\n# Run: %s\n",
                  target->name,
                  target->tool == PROGSG__VITIS_2021_1 ? "vitis_hls -f THIS_FILE"
                                                       : "vitis-run --mode hls --tcl THIS_FILE");
    progsg__write(out, "open_project progsg_project\nset_top ");
    progsg__write_tcl_word(out, unit->functions[0]->name);
    progsg__write(out, "\nset cflags {}\n");
    progsg__emit_flags(emitter, "-I", options->include_dirs);
    progsg__emit_flags(emitter, "-D", options->defines);
    progsg__write(out, "add_files -cflags [join $cflags] [list ");
    progsg__write_tcl_word(out, options->source_path ? options->source_path : unit->file->name);
    progsg__write(out, "]\nopen_solution -reset -flow_target vivado solution\nset_part ");
    progsg__write_tcl_word(out, emitter->space->part);
    progsg__write(out, "\ncreate_clock -period %.3f\n", target->clock_ns);
    if (target->no_auto)
        progsg__write(out, "config_compile -pipeline_loops 0\n"
                           "config_array_partition -complete_threshold 0 -throughput_driven off\n");
    if (target->unsafe_math) progsg__write(out, "config_compile -unsafe_math_optimizations\n");
    if (options->directives_path) {
        progsg__write(out, "source ");
        progsg__write_tcl_word(out, options->directives_path);
        progsg__write(out, "\n");
    }
    progsg__write(out, "csynth_design\nexit\n");
}

/* ---- Designs ---- */

static void progsg__emit_directive(progsg__emitter *emitter, const progsg__directive *directive) {
    progsg_form form = emitter->options.form;
    int to_tcl = form >= PROGSG_FORM_LABELLED && progsg__emit_suits_tcl(emitter, directive);
    int is_absent = directive->is_overridden ||
                    (emitter->point && progsg__directive_absent(directive, emitter->point));
    const char *label = to_tcl ? progsg__emit_label(emitter, directive) : NULL;
    if (to_tcl && !is_absent && form == PROGSG_FORM_DIRECTIVES)
        progsg__write_command(emitter->rewrite.job, &emitter->out, directive, emitter->point,
                              label);
    if (directive->origin == PROGSG__ORIGIN_SOURCE)
        progsg__emit_in_place(emitter, directive, is_absent || to_tcl);
    else if (directive->origin != PROGSG__ORIGIN_IMPLIED && !is_absent && !to_tcl)
        progsg__emit_new(emitter, directive);
}

static void progsg__emit(progsg__job *job, void *context) {
    progsg__emitter *emitter = (progsg__emitter *)context;
    const progsg_space *space = emitter->space;
    const progsg__unit *unit = space->facts->unit;
    progsg_form form = emitter->options.form;
    static const int32_t no_values[1] = {0};
    emitter->rewrite.job = job;
    emitter->rewrite.file = unit->file;
    if (form >= PROGSG_FORM_LABELLED && space->target.flow != PROGSG__FLOW_VITIS)
        progsg__fail(job, PROGSG_BAD_INPUT, NULL,
                     "Tcl is for Vitis targets only, and the target is %s", space->target.name);
    if (form == PROGSG_FORM_SCRIPT) {
        progsg__emit_script(emitter);
        return;
    }
    if (!emitter->point && space->parameter_count && form != PROGSG_FORM_PLACEHOLDERS)
        progsg__fail(job, PROGSG_BAD_INPUT, NULL, "the point is NULL");
    if (!emitter->point) emitter->point = no_values;
    if (form == PROGSG_FORM_PLACEHOLDERS) emitter->point = NULL;
    emitter->outlines = progsg__outline_unit(job, unit);
    emitter->braced = PROGSG__TEMP(job, uint8_t, unit->loop_count);
    emitter->labels = PROGSG__TEMP(job, const char *, unit->loop_count);
    emitter->label_prefix = progsg__emit_label_prefix(job, unit->file);
    if (form == PROGSG_FORM_DIRECTIVES)
        progsg__write(&emitter->out, "# Directives for %s\n", space->target.name);
    progsg__emit_kernel_mark(emitter);
    for (int32_t d = 0; d < space->directive_count; d++)
        progsg__emit_directive(emitter, &space->directives[d]);
    if (form != PROGSG_FORM_DIRECTIVES) progsg__rewrite_write(&emitter->rewrite, &emitter->out);
}

PROGSG_API size_t progsg_emit(const progsg_space *space, const int32_t *point,
                              const progsg_emit_options *options, char *text, size_t capacity,
                              progsg_error *error) {
    progsg__emitter emitter;
    memset(&emitter, 0, sizeof emitter);
    emitter.space = space;
    emitter.point = point;
    if (options) emitter.options = *options;
    emitter.out = progsg__writer_make(text, capacity);
    if (progsg__job_run(&space->arena.allocator, space->arena.limit, progsg__emit, &emitter, NULL,
                        error))
        return emitter.out.size;
    if (capacity) text[0] = 0;
    return 0;
}

#endif
