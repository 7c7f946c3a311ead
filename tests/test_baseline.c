/* Baselines to JSON and back, and the blame for a cost on breakdowns that are made by hand. */
#include "../tools/src/design/baseline.h"
#include "../tools/src/search/blame.h"

#include "check.h"

static char json[4096];

static size_t write_sample(void) {
    static const char source[] = "#include \"n.h\"\r\nvoid f(int a[N]) { a[0] = K; }";
    static const char *const folders[] = {"in c", NULL}, *const defines[] = {"K=1", "Q=\"\"", NULL};
    char header[300] = "#define N 4\n/* ";
    size_t size = strlen(header);
    for (int code = 1; code < 256; code++) header[size++] = (char)code;
    header[size++] = '*', header[size++] = '/';
    progsg_file files[] = {{"caf\xE9.c", source, sizeof source - 1}, {"in c/n.h", header, size}};
    progsg_snapshot snapshot = {0};
    snapshot.files = files;
    snapshot.file_count = 2;
    snapshot.parse.include_dirs = folders;
    snapshot.parse.defines = defines;
    snapshot.parse.assume_trips = 1000000000000000;
    snapshot.space.clock_ns = 3.333;
    snapshot.space.unsafe_math = 1;
    snapshot.space.tcl = "";
    snapshot.key = "P-   ";
    progsg_baseline baseline = {&snapshot, 1};
    return progsg_baseline_write(&baseline, json, sizeof json);
}

static progsg_baseline *read_text(const char *text, size_t size, progsg_error *error) {
    progsg_file file = {"b.json", text, size};
    return progsg_baseline_read(&file, NULL, error);
}

static void every_byte_and_setting_survives(void) {
    char again[sizeof json];
    progsg_file files[2];
    progsg_baseline *baseline = read_text(json, write_sample(), NULL);
    if (!CHECK(baseline && baseline->count == 1)) return;
    const progsg_snapshot *snapshot = baseline->snapshots;
    CHECK_TEXT(snapshot->files[0].path, "caf\xE9.c");
    for (int code = 1; code < 256; code++) CHECK(snapshot->files[1].text[14 + code] == (char)code);
    CHECK_TEXT(snapshot->parse.defines[1], "Q=\"\"");
    CHECK_TEXT(snapshot->key, "P-   ");
    CHECK(snapshot->space.clock_ns == 3.333 && snapshot->space.unsafe_math);
    progsg_baseline_write(baseline, again, sizeof again);
    CHECK_TEXT(again, json);
    progsg_kernel *kernel = progsg_snapshot_parse(snapshot, NULL);
    if (CHECK(kernel && progsg_kernel_files(kernel, files, 2) == 2))
        CHECK_TEXT(files[1].path, "in c/n.h");
    progsg_kernel_free(kernel);
    progsg_baseline_free(baseline);
}

static void damage_is_an_error_or_harmless(void) {
    progsg_error error;
    size_t size = write_sample();
    for (size_t at = 0; at + 1 < size; at++) {
        CHECK(!read_text(json, at, &error) && error.status == PROGSG_BAD_INPUT);
        char kept = json[at];
        json[at] = "\"[{0\xC3,"[at % 6];
        progsg_baseline *baseline = read_text(json, size, &error);
        CHECK(baseline || error.status == PROGSG_BAD_INPUT);
        progsg_baseline_free(baseline);
        json[at] = kept;
    }
}

static void mistakes_are_named(void) {
    static const char *const cases[][2] = {
        {"7", "needs \"files\""},
        {"{\"files\": []}", "needs a source file"},
        {"{\"files\": [{\"path\": \"a\", \"lines\": [1]}]}", "needs a string"},
        {"{\"files\": [{\"path\": \"\\u0100\", \"lines\": []}]}", "hold bytes"},
        {"{\"files\": [{\"path\": \"a\", \"lines\": []}], \"clock\": 4}", "no setting \"clock\""},
        {"{\"files\": [{\"path\": \"a\", \"lines\": []}], \"assume_trips\": 1e99}", "of range"}};
    for (int i = 0; i < PROGSG__COUNT(cases); i++) {
        progsg_error error;
        snprintf(json, sizeof json,
                 "{\"format\": \"progsg-baseline\", \"version\": 1,\n\"kernels\": [%s]}",
                 cases[i][0]);
        CHECK(!read_text(json, strlen(json), &error) && error.line == 2);
        CHECK_CONTAINS(error.message, cases[i][1]);
    }
}

/* ---- Blame ---- */

typedef struct blame_case {
    const char *before, *now; /* for each loop: depth, name, trips, II or 0, and cycles */
    int cause, cause_before;  /* counting loops from 1; 0 is the kernel */
} blame_case;

static progsg__blame_tree read_tree(progsg__job *job, const char *text) {
    progsg_part *parts = PROGSG__TEMP(job, progsg_part, 8);
    progsg__blame_tree tree = {parts, PROGSG__TEMP(job, uint64_t, 8), *text != 0};
    parts->kind = "kernel";
    for (char *at = (char *)text; *at; tree.count++) {
        progsg_part *part = &parts[tree.count];
        part->kind = "loop";
        part->depth = (int)strtol(at, &at, 10);
        part->name = progsg__keep_text(job, at++, 1);
        part->trips = strtod(at, &at);
        part->interval = strtod(at, &at);
        part->cycles = strtod(at, &at);
        part->unroll = 1;
        part->style = part->interval > 0 ? "pipelined" : "sequential";
        if (part->depth == 1) parts->cycles += part->cycles;
    }
    return tree;
}

static void run_case(progsg__job *job, void *context) {
    const blame_case *sample = (const blame_case *)context;
    progsg__blame_pair found = progsg__blame(job, read_tree(job, sample->now),
                                             read_tree(job, sample->before), PROGSG__CYCLES);
    if (!CHECK(found.now == sample->cause && found.before == sample->cause_before))
        printf("    %s: got %d and %d\n", sample->now, found.now, found.before);
}

static void the_loop_that_changed_is_blamed(void) {
    blame_case cases[] = {
        /* The outer count grew, though the cycles are the inner loop's; then the reverse. */
        {"1i 10 0 1000 2j 99 1 990", "1i 40 0 4000 2j 99 1 3960", 1, 1},
        {"1i 10 0 1000 2j 99 1 990", "1i 11 0 4400 2j 99 4 4390", 2, 2},
        /* Not the largest loop, but the one that grew. */
        {"1i 900 1 900 1j 50 1 50", "1i 900 1 900 1j 50 4 200", 2, 2},
        /* It came to look like its neighbour. */
        {"1i 50 1 50 1i 50 4 200", "1i 50 4 200 1i 50 4 200", 1, 1},
        /* Inserted before a loop of the same name; renamed; beside one that was removed. */
        {"1i 900 1 900", "1i 300 1 300 1i 900 1 900", 1, -1},
        {"1i 50 1 50 1j 60 1 60", "1i 50 1 50 1k 60 5 300", 2, 2},
        {"1a 90 1 90 1i 50 1 50", "1i 50 9 450", 1, 2},
        /* The statements of the outer loop grew. */
        {"1i 10 0 1000 2j 99 1 990", "1i 10 0 2000 2j 99 1 999", 1, 1},
        /* With nothing before, the bulk. */
        {"", "1a 90 1 90 1i 10 0 1000 2j 99 1 990", 3, -1}};
    for (int i = 0; i < PROGSG__COUNT(cases); i++)
        CHECK(progsg__job_run(NULL, 0, run_case, &cases[i], NULL, NULL));
}

int main(void) {
    RUN(every_byte_and_setting_survives);
    RUN(damage_is_an_error_or_harmless);
    RUN(mistakes_are_named);
    RUN(the_loop_that_changed_is_blamed);
    return finish();
}
