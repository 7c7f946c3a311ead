/* Estimates one design of a kernel, and shows where its cycles go.
 *
 *     cc -O2 -I. examples/predict.c -o predict -lm
 *     ./predict weights/progsg-fast.bin examples/beamform.c __PARA__L2-8.__PIPE__L1-NA
 */
#define PROGSG_IMPLEMENTATION
#include "progsg.h"

#include <stdio.h>
#include <stdlib.h>

static int print_design(const progsg_space *space, progsg_estimator *estimator, const char *key,
                        progsg_error *error) {
    progsg_part parts[32];
    int32_t *point = (int32_t *)calloc((size_t)progsg_point_size(space) + 1, sizeof *point);
    int count = 0;
    if (point && progsg_point_parse(space, key, point, error)) {
        progsg_estimate estimate;
        progsg_predict(estimator, point, 1, &estimate);
        printf("%.0f cycles (%.0f to %.0f), %.0f LUT, %.0f DSP\n", estimate.cycles,
               estimate.cycles_low, estimate.cycles_high, estimate.area.lut, estimate.area.dsp);
        count = progsg_explain(estimator, point, parts, 32, error);
    }
    for (int i = 1; i < count && i < 32; i++)
        printf("%*s%s %s, line %d: %.0f cycles\n", 2 * parts[i].depth, "", parts[i].kind,
               parts[i].name, parts[i].line, parts[i].cycles);
    free(point);
    return count > 0;
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fputs("usage: predict WEIGHTS KERNEL [KEY]\n", stderr);
        return 2;
    }
    progsg_error error;
    progsg_model *model = progsg_model_load_file(argv[1], NULL, &error);
    progsg_kernel *kernel = model ? progsg_parse_file(argv[2], NULL, &error) : NULL;
    progsg_space *space = kernel ? progsg_space_create(kernel, NULL, &error) : NULL;
    progsg_estimator *estimator =
        space ? progsg_estimator_create(model, space, NULL, &error) : NULL;

    int ok = estimator && print_design(space, estimator, argc > 3 ? argv[3] : "", &error);
    if (!ok && error.line) fprintf(stderr, "%s:%d:%d: ", error.file, error.line, error.column);
    if (!ok) fprintf(stderr, "%s\n", error.message);

    progsg_estimator_free(estimator);
    progsg_space_free(space);
    progsg_kernel_free(kernel);
    progsg_model_free(model);
    return !ok;
}
