/* Finds Vitis pragmas for a plain C kernel within 100 DSP slices, and prints the source with them.
 *
 *     cc -O2 -I. examples/explore.c -o explore -lm
 *     ./explore weights/progsg-fast.bin examples/filter_bank.c > fast.c
 */
#define PROGSG_IMPLEMENTATION
#include "progsg.h"

#include <stdio.h>
#include <stdlib.h>

static int print_source(const progsg_space *space, const int32_t *point, progsg_error *error) {
    size_t size = progsg_emit(space, point, NULL, NULL, 0, error);
    char *text = size ? (char *)malloc(size + 1) : NULL;
    int ok = text && progsg_emit(space, point, NULL, text, size + 1, error);
    if (ok) fwrite(text, 1, size, stdout);
    free(text);
    return ok;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: explore WEIGHTS KERNEL\n", stderr);
        return 2;
    }
    progsg_space_options open_choices = {0};
    open_choices.generate = 1;
    progsg_explore_options search = {0};
    search.keep = 3;
    search.budget.dsp = 100;

    progsg_error error;
    progsg_model *model = progsg_model_load_file(argv[1], NULL, &error);
    progsg_kernel *kernel = model ? progsg_parse_file(argv[2], NULL, &error) : NULL;
    progsg_space *space = kernel ? progsg_space_create(kernel, &open_choices, &error) : NULL;
    progsg_estimator *estimator =
        space ? progsg_estimator_create(model, space, NULL, &error) : NULL;
    progsg_shortlist *found = estimator ? progsg_explore(estimator, &search, &error) : NULL;

    for (int i = 0; found && i < found->count; i++)
        fprintf(stderr, "design %d: %.0f cycles, %.0f DSP\n", i + 1, found->estimates[i].cycles,
                found->estimates[i].area.dsp);
    int ok = found && found->count && print_source(space, found->points, &error);
    if (!ok && error.line) fprintf(stderr, "%s:%d:%d: ", error.file, error.line, error.column);
    if (!ok) fprintf(stderr, "%s\n", error.status ? error.message : "no design fits");

    progsg_shortlist_free(found);
    progsg_estimator_free(estimator);
    progsg_space_free(space);
    progsg_kernel_free(kernel);
    progsg_model_free(model);
    return !ok;
}
