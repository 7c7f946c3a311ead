/* progsg check: kernels against limits and a baseline, and the changes to a baseline.
 *
 * A baseline's paths start at its own folder, its home, so that it works from anywhere and in any
 * checkout. Kernels are parsed under those paths, and reported under paths from here. */
#include "check.h"

#include "commands.h"
#include "outputs.h"
#include "paths.h"
#include "staging.h"
#include "text.h"

#include <string.h>

typedef struct design {
    progsg_snapshot snapshot;
    progsg_kernel *kernel;
    progsg_space *space;
    int32_t *point;
} design;

typedef struct gate {
    const options *given;
    const char *here, *home;
    progsg_snapshot *entries; /* the baseline's, with room for each file that was named */
    int entry_count;
} gate;

/* A kernel to check, record or remove. */
typedef struct task {
    const char *path;
    progsg_snapshot *entry; /* NULL if the baseline lacks it */
} task;

/* ---- Paths ---- */

/* An absolute path outside the project, such as a vendor's headers, stays absolute. */
static const char *from_home(const gate *run, const char *path) {
    const char *real = real_path(path);
    int is_outside = !is_within(run->home, real) && !is_within(run->here, real);
    return *path == '/' && is_outside ? real : relative_path(run->home, real);
}

static const char *from_here(const gate *run, const char *path) {
    return *path == '/' ? path : relative_path(run->here, join_path(run->home, path));
}

static int read_header(void *user, const char *path, const char **text, size_t *size) {
    const gate *run = (const gate *)user;
    const char *found = from_here(run, path);
    if (!is_file(found)) return 0;
    check_input_survives(run->given, found);
    *text = read_file(format_text("%s%s", is_standard_stream(found) ? "./" : "", found), size);
    return 1;
}

static progsg_file read_source(gate *run, const char *path) {
    progsg_file file = {path, NULL, 0};
    if (!read_header(run, path, &file.text, &file.size))
        fail("cannot read '%s': there is no such file%s", from_here(run, path),
             run->given->files.count ? "" : "; if it is gone, drop its kernel with --remove");
    return file;
}

/* ---- Designs ---- */

/* A fault in a stored copy is not at that line of the file on disk. */
NORETURN static void fail_in(const gate *run, const design *side, int is_stored,
                             progsg_error *error) {
    const char *file = error->file[0] && error->file[0] != '<' ? error->file : NULL;
    file = from_here(run, file ? file : side->snapshot.files[0].path);
    if (is_stored)
        fail("the copy of '%s' in '%s' cannot be estimated: %s; record it again with --update",
             file, run->given->baseline, error->message);
    if (run->given->annotations)
        printf("::error file=%s,line=%d,title=progsg::%s\n", as_annotation_property(file),
               error->line ? error->line : 1, as_annotation_message(error->message));
    snprintf(error->file, sizeof error->file, "%s", file);
    fail_with(error);
}

static void choose_point(const gate *run, design *side, int is_stored) {
    progsg_error error;
    side->space = progsg_space_create(side->kernel, &side->snapshot.space, &error);
    if (!side->space) fail_in(run, side, is_stored, &error);
    int size = progsg_point_size(side->space);
    if (!size && !is_stored && run->given->set)
        fail("--set needs auto{} placeholders, and '%s' has none; write the design into it with "
             "predict --set KEY --emit",
             from_here(run, side->snapshot.files[0].path));
    side->point = (int32_t *)allocate((size_t)size, sizeof *side->point);
    if (!size || progsg_point_parse(side->space, side->snapshot.key, side->point, &error)) return;
    if (!is_stored && !run->given->set)
        snprintf(
            error.message, sizeof error.message, "%s",
            format_text("the baseline's key no longer fits, so give --set: %s", error.message));
    fail_in(run, side, is_stored, &error);
}

static design open_stored(const gate *run, const progsg_snapshot *entry) {
    progsg_error error;
    design side = {*entry, progsg_snapshot_parse(entry, &error), NULL, NULL};
    if (!side.kernel) fail_in(run, &side, 1, &error);
    choose_point(run, &side, 1);
    return side;
}

/* Each option that is given replaces the stored one. */
static void apply_options(const gate *run, progsg_snapshot *snapshot) {
    const options *given = run->given;
    progsg_parse_options *parse = &snapshot->parse;
    progsg_space_options *space = &snapshot->space;
    if (given->include_dirs.count) {
        int count = given->include_dirs.count;
        const char **folders = (const char **)allocate((size_t)count + 1, sizeof *folders);
        for (int i = 0; i < count; i++) folders[i] = from_home(run, given->include_dirs.items[i]);
        parse->include_dirs = folders;
    }
    if (given->top) parse->top = given->top;
    if (given->defines.count) parse->defines = given->defines.items;
    if (given->params.count) parse->params = given->params.items;
    if (given->assume_trips) parse->assume_trips = given->assume_trips;
    if (given->target) space->target = given->target;
    if (given->device) space->device = given->device;
    if (given->clock_ns > 0) space->clock_ns = given->clock_ns;
    space->no_auto |= given->no_auto;
    space->unsafe_math |= given->unsafe_math;
    if (given->tcl) space->tcl_name = from_home(run, given->tcl);
    if (given->set) snapshot->key = given->set;
}

static design open_current(gate *run, const task *job) {
    progsg_error error;
    design side = {0};
    progsg_snapshot *snapshot = &side.snapshot;
    if (job->entry) *snapshot = *job->entry;
    apply_options(run, snapshot);
    if (snapshot->space.tcl_name) {
        progsg_file tcl = read_source(run, snapshot->space.tcl_name);
        snapshot->space.tcl = tcl.text;
        snapshot->space.tcl_size = tcl.size;
    }
    progsg_file source = read_source(run, job->path);
    progsg_parse_options settings = snapshot->parse;
    settings.name = source.path;
    settings.read = read_header;
    settings.read_user = run;
    settings.tcl = snapshot->space.tcl;
    settings.tcl_size = snapshot->space.tcl_size;
    settings.tcl_name = snapshot->space.tcl_name;
    snapshot->files = &source;
    side.kernel = progsg_parse(source.text, source.size, &settings, &error);
    if (!side.kernel) fail_in(run, &side, 0, &error);
    snapshot->files = files_of(side.kernel, &snapshot->file_count);
    choose_point(run, &side, 0);
    return side;
}

/* Defaults may change between releases, so a baseline holds what they came to. */
static progsg_snapshot settle(const design *side) {
    progsg_snapshot snapshot = side->snapshot;
    progsg_info info = progsg_space_info(side->space);
    size_t size = progsg_point_key(side->space, side->point, NULL, 0);
    char *key = (char *)allocate(size + 1, 1);
    progsg_point_key(side->space, side->point, key, size + 1);
    snapshot.key = size ? key : NULL;
    snapshot.parse.top = info.top;
    snapshot.space.target = info.target;
    snapshot.space.device = info.device;
    snapshot.space.clock_ns = info.clock_ns;
    return snapshot;
}

/* ---- The baseline ---- */

static progsg_baseline *load_baseline(gate *run) {
    const options *given = run->given;
    progsg_baseline *stored = NULL;
    if (given->baseline && is_file(given->baseline)) {
        progsg_error error;
        progsg_file file = {given->baseline, NULL, 0};
        file.text = read_file(file.path, &file.size);
        stored = progsg_baseline_read(&file, NULL, &error);
        if (!stored) fail_with(&error);
        run->entry_count = stored->count;
    } else if (given->baseline && !(given->update && given->files.count)) {
        fail("there is no baseline '%s'; make it with: progsg check FILE... --baseline %s --update",
             given->baseline, given->baseline);
    }
    size_t room = (size_t)run->entry_count + (size_t)given->files.count;
    run->entries = (progsg_snapshot *)allocate(room, sizeof *run->entries);
    for (int i = 0; i < run->entry_count; i++) run->entries[i] = stored->snapshots[i];
    return stored;
}

static void save_baseline(const gate *run) {
    progsg_baseline baseline = {run->entries, run->entry_count};
    size_t size = progsg_baseline_write(&baseline, NULL, 0);
    char *text = (char *)allocate(size + 1, 1);
    progsg_baseline_write(&baseline, text, size + 1);
    progsg_error error;
    progsg_file file = {run->given->baseline, text, size};
    progsg_baseline_free(progsg_baseline_read(&file, NULL, &error));
    if (error.status != PROGSG_OK)
        fail("the baseline could not be read back, so split it: %s", error.message);
    stage_file(run->given->baseline, text, size);
    commit_files();
}

static int is_entry_of(const gate *run, const progsg_snapshot *entry, const char *path) {
    const char *top = run->given->top, *stored = entry->parse.top;
    return (!path || strcmp(entry->files[0].path, path) == 0) &&
           (!top || (stored && strcmp(top, stored) == 0));
}

/* Appends the entries for a file, or for all when path is NULL, and returns the new count. */
static int add_tasks(const gate *run, const char *path, task *tasks, int count) {
    int first = count;
    for (int i = 0; path && i < count; i++)
        if (strcmp(tasks[i].path, path) == 0) return count;
    for (progsg_snapshot *entry = run->entries; entry < run->entries + run->entry_count; entry++) {
        if (!is_entry_of(run, entry, path)) continue;
        tasks[count].path = entry->files[0].path;
        tasks[count++].entry = entry;
    }
    if (count > first) return count;
    const options *given = run->given;
    if (!path || (given->baseline && !given->update))
        fail("'%s' holds no kernel%s%s%s", given->baseline,
             given->top ? format_text(" '%s'", given->top) : "",
             path ? format_text(" from '%s'", from_here(run, path)) : "",
             given->remove ? "" : "; record it by giving its file and --update");
    tasks[count].path = path;
    return count + 1;
}

static void remove_entries(gate *run, const task *tasks, int count) {
    int kept = 0;
    for (int i = 0; i < count; i++) tasks[i].entry->file_count = 0;
    for (int i = 0; i < run->entry_count; i++)
        if (run->entries[i].file_count) run->entries[kept++] = run->entries[i];
    run->entry_count = kept;
    save_baseline(run);
    printf("Removed %d kernel%s from %s\n", count, count == 1 ? "" : "s", run->given->baseline);
}

static void print_recorded(const gate *run, const design *side) {
    progsg_info info = progsg_space_info(side->space);
    printf("Recorded %s in %s (%s, %s, %g ns)\n", info.top,
           as_one_line(from_here(run, side->snapshot.files[0].path)), info.target, info.device,
           info.clock_ns);
}

static void update_entries(gate *run, const task *tasks, design *sides, int count) {
    for (int i = 0; i < count; i++) {
        sides[i] = open_current(run, &tasks[i]);
        *(tasks[i].entry ? tasks[i].entry : &run->entries[run->entry_count++]) = settle(&sides[i]);
    }
    save_baseline(run);
    for (int i = 0; i < count; i++) print_recorded(run, &sides[i]);
}

/* ---- Checking ---- */

static double tolerance_of(budget_limit percent) {
    return !percent.is_given ? 0 : percent.value > 0 ? percent.value / 100 : -1;
}

/* The finding borrows from both sides. */
static finding judge(const session *scorer, const gate *run, const design *now, const design *old) {
    const options *given = run->given;
    finding found = {0};
    progsg_check_options settings = {0};
    progsg_error error;
    found.file = from_here(run, now->snapshot.files[0].path);
    found.info = progsg_space_info(now->space);
    settings.max_cycles = given->max_cycles;
    settings.max_area = budget_of(given, found.info.capacity);
    settings.tolerance = tolerance_of(given->tolerance);
    settings.area_tolerance =
        tolerance_of(given->area_tolerance.is_given ? given->area_tolerance : given->tolerance);
    settings.before = old->space ? make_estimator(scorer, old->space) : NULL;
    settings.before_point = old->point;
    progsg_estimator *estimator = make_estimator(scorer, now->space);
    if (!progsg_check(estimator, now->point, &settings, &found.verdict, &error)) fail_with(&error);
    progsg_estimator_free(estimator);
    progsg_estimator_free(settings.before);
    for (int i = 0; i < found.verdict.failure_count; i++) {
        progsg_failure *failure = &found.verdict.failures[i];
        failure->cause.file = from_here(run, failure->cause.file);
        if (failure->has_cause_before)
            failure->cause_before.file = from_here(run, failure->cause_before.file);
    }
    return found;
}

/* sides has room for the current designs, then the stored ones. */
static int check_entries(gate *run, const task *tasks, design *sides, int count) {
    session scorer = {0};
    finding *findings = (finding *)allocate((size_t)count, sizeof *findings);
    int status = STATUS_DONE;
    scorer.given = run->given;
    scorer.model = load_model(run->given->weights);
    for (int i = 0; i < count; i++) {
        sides[i] = open_current(run, &tasks[i]);
        if (tasks[i].entry) sides[count + i] = open_stored(run, tasks[i].entry);
        findings[i] = judge(&scorer, run, &sides[i], &sides[count + i]);
        if (findings[i].verdict.failure_count) status = STATUS_CHECK_FAILED;
    }
    report_findings(run->given, findings, count);
    close_session(&scorer);
    return status;
}

static void check_usage(const options *given) {
    int has_limits = given->max_cycles > 0;
    for (int i = 0; i < RESOURCES; i++) has_limits |= given->budget[i].is_given;
    int has_tolerance = given->tolerance.is_given || given->area_tolerance.is_given;
    int reports = given->json || given->markdown || given->annotations;
    int edits = given->update + given->remove;
    if (edits > 1) fail("give --update or --remove, not both");
    if (!given->baseline && (edits || has_tolerance))
        fail("%s needs --baseline FILE", !edits          ? "a tolerance"
                                         : given->update ? "--update"
                                                         : "--remove");
    if (edits && (has_limits || has_tolerance || reports))
        fail("%s only changes the baseline; check and report in another run",
             given->update ? "--update" : "--remove");
    if (!given->baseline && !has_limits)
        fail("check needs something to check against: --baseline, --max-cycles or --budget");
    if (!given->files.count && (!given->baseline || given->remove))
        fail("check needs a source file, as in: progsg check kernel.c %s",
             given->remove ? "--baseline baseline.json --remove" : "--max-cycles 10000");
    if (is_standard_stream(given->baseline)) fail("--baseline needs a file, not '-'");
    if (given->json && given->annotations) fail("give --json or --annotations, not both");
    if (edits) check_writable(given->baseline);
}

int run_check(const options *given) {
    check_usage(given);
    gate run = {given, full_path("."), NULL, NULL, 0};
    run.home = given->baseline ? folder_of(real_path(given->baseline)) : run.here;
    if (given->update || given->remove) lock_file(given->baseline);
    progsg_baseline *stored = load_baseline(&run);
    size_t room = (size_t)run.entry_count + (size_t)given->files.count;
    task *tasks = (task *)allocate(room, sizeof *tasks);
    int count = given->files.count ? 0 : add_tasks(&run, NULL, tasks, 0), status = STATUS_DONE;
    for (int i = 0; i < given->files.count; i++)
        count = add_tasks(&run, from_home(&run, given->files.items[i]), tasks, count);

    design *sides = (design *)allocate(2 * (size_t)count, sizeof *sides);
    if (given->remove)
        remove_entries(&run, tasks, count);
    else if (given->update)
        update_entries(&run, tasks, sides, count);
    else
        status = check_entries(&run, tasks, sides, count);
    finish_output();
    for (int i = 0; i < 2 * count; i++) {
        progsg_space_free(sides[i].space);
        progsg_kernel_free(sides[i].kernel);
    }
    progsg_baseline_free(stored);
    return status;
}
