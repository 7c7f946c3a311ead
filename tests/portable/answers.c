/* Prints the library's answers on some kernels, for builds.sh to compare between builds.
 *
 *     answers WEIGHTS KERNEL...
 *
 * A line is "exact WHAT HASH", or "near WHAT NUMBER" in thousandths, which no locale changes.
 * With THREADS, four threads that share each model, kernel and space must agree. This file is
 * also C++. */
#define PROGSG_IMPLEMENTATION
#include "../../progsg.h"

#include <locale.h>
#include <stdio.h>
#ifdef THREADS
#include <pthread.h>
#endif

enum { POINTS = 12, MOST_PARAMETERS = 64, MOST_TEXT = 1 << 18 };

typedef struct work {
    const progsg_model *model;
    const progsg_kernel *kernel;
    const progsg_space *space;
    progsg_error error;
    char text[MOST_TEXT], lines[MOST_TEXT];
    progsg__writer out;
} work;

static void require(const work *w, int ok) {
    if (ok) return;
    fprintf(stderr, "%s:%d: %s\n", w->error.file, w->error.line, w->error.message);
    exit(1);
}

static void exact(work *w, const char *what, size_t size) {
    uint32_t hash = 0;
    require(w, size > 0 && size < MOST_TEXT);
    for (size_t i = 0; i < size; i++) hash = hash * 31 + (uint8_t)w->text[i];
    progsg__write(&w->out, "exact %s %lld\n", what, (long long)hash);
}

static void near(work *w, const progsg_estimate *e) {
    static const char *const names[] = {"cycles", "high", "lut", "ff", "dsp", "bram", "p_valid"};
    double values[] = {e->cycles,       e->cycles_high,   e->area.lut,   e->area.ff,
                       e->area.dsp + 1, e->area.bram + 1, e->p_valid + 1};
    for (int i = 0; i < PROGSG__COUNT(names); i++)
        progsg__write(&w->out, "near %s %lld\n", names[i], (long long)(1000 * values[i]));
}

/* A measurement, written with decimal points, corrects the estimate of a neighbouring design. */
static void learn(work *w, progsg_estimator *estimator, const int32_t *measured,
                  const int32_t *other) {
    char key[2048];
    progsg_estimate estimate;
    progsg_point_key(w->space, measured, key, sizeof key);
    int size = snprintf(w->text, MOST_TEXT, "{\"%s\": {\"perf\": 1.2345e5}}", key);
    progsg_text text = {w->text, (size_t)size, "measured"};
    require(w, progsg_learn(estimator, text, NULL, &w->error));
    progsg_predict(estimator, other, 1, &estimate);
    near(w, &estimate);
}

/* Files with decimal points in them are written, read and written again. */
static void write_files(work *w) {
    progsg_text none = {NULL, 0, NULL};
    progsg_run run;
    memset(&run, 0, sizeof run);
    run.exit_status = 1;
    exact(w, "import", progsg_import(w->space, none, &run, 1, 0, w->text, MOST_TEXT, &w->error));

    progsg_file source = {"k.c", "/* \xB5s */\n", 9};
    progsg_snapshot snapshot;
    memset(&snapshot, 0, sizeof snapshot);
    snapshot.files = &source;
    snapshot.file_count = 1;
    snapshot.space.clock_ns = progsg_space_info(w->space).clock_ns;
    progsg_baseline made = {&snapshot, 1};
    progsg_file file = {"baseline", w->text, progsg_baseline_write(&made, w->text, MOST_TEXT)};
    progsg_baseline *read = progsg_baseline_read(&file, NULL, &w->error);
    require(w, read != NULL);
    exact(w, "baseline", progsg_baseline_write(read, w->text, MOST_TEXT));
    progsg_baseline_free(read);
}

static void *answer(void *context) {
    work *w = (work *)context;
    int32_t points[POINTS * MOST_PARAMETERS], plain[MOST_PARAMETERS], *point = points;
    progsg_estimate estimates[POINTS];
    progsg_explore_options options;
    uint32_t seed = 1;
    w->out = progsg__writer_make(w->lines, MOST_TEXT);
    progsg_estimator *estimator = progsg_estimator_create(w->model, w->space, NULL, &w->error);
    require(w, estimator && w->space->parameter_count <= MOST_PARAMETERS);
    exact(w, "graph", progsg_kernel_graph(w->kernel, PROGSG_GRAPH_JSON, w->text, MOST_TEXT));
    exact(w, "space", progsg_space_config(w->space, w->text, MOST_TEXT));
    progsg_point_default(w->space, plain);
    for (int i = 0; i < POINTS; i++) {
        point = points + i * w->space->parameter_count;
        for (int p = 0; p < w->space->parameter_count; p++) {
            const progsg__parameter *parameter = &w->space->parameters[p];
            seed = seed * 1664525u + 1013904223u;
            int32_t option = parameter->options[(int32_t)(seed >> 16) % parameter->option_count];
            point[p] = (int)(seed >> 8 & 255) % POINTS < i ? option : plain[p];
        }
        exact(w, "source", progsg_emit(w->space, point, NULL, w->text, MOST_TEXT, &w->error));
    }
    progsg_predict(estimator, points, POINTS, estimates);
    for (int i = 0; i < POINTS; i++) near(w, &estimates[i]);
    write_files(w);
    memset(&options, 0, sizeof options);
    options.max_evaluations = 8;
    progsg_shortlist *found = progsg_explore(estimator, &options, &w->error);
    require(w, found && found->evaluated > 0);
    progsg_shortlist_free(found);
    learn(w, estimator, plain, point);
    progsg_estimator_free(estimator);
    return NULL;
}

#ifdef THREADS
static void answer_in_threads(const work *alone) {
    static work copies[4];
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) {
        copies[i] = *alone;
        if (pthread_create(&threads[i], NULL, answer, &copies[i])) exit(1);
    }
    for (int i = 0; i < 4; i++)
        if (pthread_join(threads[i], NULL) || strcmp(copies[i].lines, alone->lines) != 0) exit(1);
}
#endif

#ifdef PROGSG_NO_STDIO
/* Such a library reads no file, so the program does. The bytes last until the next call. */
static const char *contents(const char *path, size_t *size) {
    static char bytes[2 << 20];
    FILE *file = fopen(path, "rb");
    if (!file) exit(1);
    *size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    return bytes;
}

static progsg_model *load_model(const char *path, progsg_error *error) {
    size_t size;
    const char *blob = contents(path, &size);
    return progsg_model_load(blob, size, NULL, error);
}

static progsg_kernel *load_kernel(const char *path, progsg_error *error) {
    progsg_parse_options options;
    size_t size;
    const char *source = contents(path, &size);
    memset(&options, 0, sizeof options);
    options.name = path;
    return progsg_parse(source, size, &options, error);
}
#else
#define load_model(path, error) progsg_model_load_file(path, NULL, error)
#define load_kernel(path, error) progsg_parse_file(path, NULL, error)
#endif

int main(int argc, char **argv) {
    static work w;
    progsg_space_options options;
    if (argc < 3) return 2;
    if (getenv("COMMA") && (!setlocale(LC_ALL, "") || *localeconv()->decimal_point != ',')) {
        fputs("the locale has no decimal comma\n", stderr);
        return 1;
    }
    progsg_model *model = load_model(argv[1], &w.error);
    require(&w, model != NULL);
    memset(&options, 0, sizeof options);
    options.generate = 1;
    options.clock_ns = 3.3;
    for (int i = 2; i < argc; i++) {
        progsg_kernel *kernel = load_kernel(argv[i], &w.error);
        progsg_space *space = kernel ? progsg_space_create(kernel, &options, &w.error) : NULL;
        require(&w, space != NULL);
        w.model = model, w.kernel = kernel, w.space = space;
        answer(&w);
#ifdef THREADS
        answer_in_threads(&w);
#endif
        fputs(w.lines, stdout);
        progsg_space_free(space);
        progsg_kernel_free(kernel);
    }
    progsg_model_free(model);
    return 0;
}
