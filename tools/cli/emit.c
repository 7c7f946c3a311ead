/* Writes a design out: as pragmas in the source, or as Tcl beside it, and a script to run Vitis. */
#include "commands.h"
#include "paths.h"
#include "staging.h"

#include <string.h>

typedef struct output {
    const char *path, *text;
    size_t size;
} output;

enum { OUTPUTS = 3 };

static output render(const session *run, const int32_t *point, const progsg_emit_options *settings,
                     const char *path) {
    progsg_error error;
    size_t size = progsg_emit(run->space, point, settings, NULL, 0, &error);
    if (error.status != PROGSG_OK) fail_with(&error);
    char *text = (char *)allocate(size + 1, 1);
    progsg_emit(run->space, point, settings, text, size + 1, &error);
    if (error.status != PROGSG_OK) fail_with(&error);
    output made = {path, text, size};
    return made;
}

const char *emit_text(const session *run, const int32_t *point,
                      const progsg_emit_options *settings) {
    return render(run, point, settings, NULL).text;
}

static output render_form(const session *run, const int32_t *point, progsg_form form,
                          const char *path) {
    progsg_emit_options settings = {0};
    settings.form = form;
    return render(run, point, &settings, path);
}

/* Tcl names loops by their labels, so it fits the user's own file only if that needs no more. */
static void check_labels(const session *run, const int32_t *point) {
    output labelled = render_form(run, point, PROGSG_FORM_LABELLED, NULL);
    size_t size;
    const char *source = read_file(run->given->file, &size);
    if (size != labelled.size || memcmp(source, labelled.text, size) != 0)
        fail("the Tcl needs a copy of '%s' with labels on its loops and no placeholders; "
             "add --emit FILE to write it",
             run->given->file);
}

static output render_script(const session *run) {
    const options *given = run->given;
    int can_source =
        !given->tcl || !(is_standard_stream(given->tcl) || has_ending(given->tcl, ".cfg"));
    if ((run->point_size || !can_source) && !given->emit && !given->emit_tcl)
        fail("the script needs the design in a file; add --emit FILE or --emit-tcl FILE");
    if (is_standard_stream(given->emit) || is_standard_stream(given->emit_tcl))
        fail("the script needs the design in a file, not on standard output");

    /* An emitted copy may lie elsewhere, and still includes the headers beside the original. */
    int count = given->include_dirs.count;
    const char **folders = (const char **)allocate((size_t)count + 2, sizeof *folders);
    folders[0] = folder_of(given->file);
    for (int i = 0; i < count; i++) folders[i + 1] = given->include_dirs.items[i];

    progsg_emit_options settings = {0};
    settings.form = PROGSG_FORM_SCRIPT;
    settings.source_path = given->emit;
    settings.directives_path = given->emit_tcl || given->emit ? given->emit_tcl : given->tcl;
    settings.include_dirs = folders + (given->emit == NULL);
    settings.defines = given->defines.items;
    return render(run, NULL, &settings, given->emit_script);
}

static int render_all(const session *run, const int32_t *point, output *outputs) {
    const options *given = run->given;
    int count = 0;
    progsg_form source = !point            ? PROGSG_FORM_PLACEHOLDERS
                         : given->emit_tcl ? PROGSG_FORM_LABELLED
                                           : PROGSG_FORM_SOURCE;
    if (given->emit_tcl)
        outputs[count++] = render_form(run, point, PROGSG_FORM_DIRECTIVES, given->emit_tcl);
    if (given->emit_tcl && !given->emit) check_labels(run, point);
    if (given->emit) outputs[count++] = render_form(run, point, source, given->emit);
    if (given->emit_script) outputs[count++] = render_script(run);
    return count;
}

void check_emitting(const session *run) {
    output outputs[OUTPUTS];
    int32_t *point = allocate_points(run, 1);
    progsg_point_default(run->space, point);
    render_all(run, point, outputs);
}

void emit(const session *run, const int32_t *point) {
    output outputs[OUTPUTS];
    int count = render_all(run, point, outputs);
    for (int i = 0; i < count; i++) stage_file(outputs[i].path, outputs[i].text, outputs[i].size);
    finish_output();
    commit_files();
}
