#include "outputs.h"

#include "paths.h"
#include "staging.h"

#include <string.h>

enum { OUTPUTS = 5 };

/* NULL if it was not asked for. The first is the emitted source. */
static const char *output_at(const options *given, int index) {
    const char *paths[OUTPUTS] = {given->emit, given->emit_tcl, given->emit_script, given->html,
                                  given->markdown};
    return paths[index];
}

int emits_to_standard_output(const options *given) {
    for (int i = 0; i < OUTPUTS; i++)
        if (is_standard_stream(output_at(given, i))) return 1;
    return 0;
}

void check_input_survives(const options *given, const char *input) {
    for (int i = 0; input && i < OUTPUTS && !given->overwrite; i++) {
        const char *path = output_at(given, i);
        if (path && !is_standard_stream(path) && same_file(path, input))
            fail("'%s' is an input; choose another name, or add --overwrite", path);
    }
}

/* As after `check --markdown *.c`, in which the first kernel is the option's value. */
static void check_source_survives(const options *given, const char *path) {
    static const char *const endings[] = {".c", ".cc", ".cpp", ".cxx", ".h", ".hpp"};
    for (int i = 0; i < COUNT(endings) && !given->overwrite; i++)
        if (has_ending(path, endings[i]) && is_file(path))
            fail("'%s' is a source file; choose another name, or add --overwrite", path);
}

void check_outputs(const options *given) {
    const char *inputs[] = {given->file,    given->tcl,      given->space,    given->points,
                            given->weights, given->baseline, given->measured, given->rerank};
    for (int i = 0; i < COUNT(inputs); i++) check_input_survives(given, inputs[i]);
    if (given->json && emits_to_standard_output(given))
        fail("--json needs standard output; emit to a file instead of '-'");
    for (int i = 0; i < OUTPUTS; i++) {
        const char *path = output_at(given, i);
        if (!path) continue;
        for (int j = 0; j <= i; j++) {
            const char *other = j < i ? output_at(given, j) : given->shortlist;
            if (other && same_file(path, other))
                fail("two outputs go to '%s'; give each its own file", path);
        }
        if (i) check_source_survives(given, path);
        if (!is_standard_stream(path)) check_writable(path);
    }
}
