/* explore --shortlist: a folder for each design with all that its synthesis needs, and a Makefile.
 * The user's file names appear only in run.sh and script.tcl, quoted, and never in the Makefile. */
#include "commands.h"
#include "paths.h"
#include "staging.h"
#include "text.h"

#include <math.h>
#include <string.h>

#define SOURCES "src"

/* Where the kernel's files go in a design's folder. */
typedef struct layout {
    progsg_file *files;
    int file_count;
    const char **include_dirs;
} layout;

static layout layout_from(const session *run, const char *root) {
    const text_list *folders = &run->given->include_dirs;
    layout placed = {0};
    placed.files = files_of(run->kernel, &placed.file_count);
    for (progsg_file *file = placed.files; file < placed.files + placed.file_count; file++)
        file->path = join_path(SOURCES, relative_path(root, full_path(file->path)));
    const char **next = (const char **)allocate((size_t)folders->count + 1, sizeof *next);
    placed.include_dirs = next;
    for (int i = 0; i < folders->count; i++) {
        const char *folder = full_path(folders->items[i]);
        if (is_within(root, folder)) *next++ = join_path(SOURCES, relative_path(root, folder));
    }
    return placed;
}

static int holds(const progsg_file *files, int count, const char *path) {
    while (count && strcmp(files[count - 1].path, path) != 0) count--;
    return count > 0;
}

/* Whether the source, read from there alone, finds every one of its headers. */
static int is_self_contained(const session *run, const layout *placed) {
    progsg_snapshot copy = {0};
    copy.files = placed->files;
    copy.file_count = placed->file_count;
    copy.parse = parse_settings(run->given);
    copy.parse.include_dirs = placed->include_dirs;
    progsg_kernel *kernel = progsg_snapshot_parse(&copy, NULL);
    if (!kernel) return 0;
    int count, is_whole = 1;
    const progsg_file *found = files_of(kernel, &count);
    for (int i = 0; i < placed->file_count; i++)
        is_whole &= holds(found, count, placed->files[i].path);
    progsg_kernel_free(kernel);
    return is_whole;
}

/* The files keep their places below the deepest folder from which every #include still works. */
static layout lay_out(const session *run) {
    int count;
    const progsg_file *files = files_of(run->kernel, &count);
    const char *root = folder_of(full_path(files[0].path));
    for (int i = 1; i < count; i++)
        while (!is_within(root, full_path(files[i].path))) root = folder_of(root);
    for (;; root = folder_of(root)) {
        layout placed = layout_from(run, root);
        if (is_self_contained(run, &placed)) return placed;
        if (strcmp(root, "/") == 0)
            fail("--shortlist cannot copy a header that is included by an absolute path; include "
                 "it by a relative one, with -I if need be");
    }
}

static void add_text(const char *folder, const char *name, const char *text) {
    add_file(join_path(folder, name), text, strlen(text));
}

/* ---- One design ---- */

static void print_flags(FILE *out, const char *flag, const char *const *values) {
    for (; values && *values; values++)
        fprintf(out, " %s", as_shell_word(format_text("%s%s", flag, *values)));
}

/* Merlin takes a platform, not a part. Only that of the measured device is known. */
static void print_merlin_steps(FILE *out, const session *run, const layout *placed) {
    fputs("tool=${HLS_TOOL:-merlincc}\n", out);
    if (strcmp(run->info.device, "U200") == 0)
        fprintf(out, "platform=${PLATFORM:-%s}\n",
                strcmp(run->info.target, "merlin-2021.1") >= 0
                    ? "xilinx_u200_gen3x16_xdma_2_202110_1"
                    : "xilinx_u200_xdma_201830_2");
    else
        fprintf(out, "platform=${PLATFORM:?name a Vitis platform for the %s}\n", run->info.device);
    fprintf(out,
            "synthesize() {\n"
            "    rm -rf .merlin_prj merlin.rpt\n"
            "    set -- --platform=\"$platform\" --kernel_frequency %.0f\n"
            "    $HLS_LAUNCH \"$tool\" -c %s -o kernel",
            round(1000 / run->info.clock_ns), as_shell_word(placed->files[0].path));
    print_flags(out, "-I", placed->include_dirs);
    print_flags(out, "-D", run->given->defines.items);
    fputs(" \"$@\" &&\n        $HLS_LAUNCH \"$tool\" kernel.mco --report=estimate \"$@\"\n}\n",
          out);
}

static void print_vitis_steps(FILE *out, const session *run) {
    int is_classic = strcmp(run->info.target, "vitis-2025.1") < 0;
    fprintf(out,
            "tool=${HLS_TOOL:-%s}\n"
            "synthesize() {\n"
            "    rm -rf progsg_project\n"
            "    $HLS_LAUNCH \"$tool\" %s script.tcl\n}\n",
            is_classic ? "vitis_hls" : "vitis-run", is_classic ? "-f" : "--mode hls --tcl");
}

/* A tool that is missing or interrupted leaves no status, since that is no fault of the design. */
static const char *run_script(const session *run, const layout *placed) {
    draft *script = open_draft();
    fprintf(script->out,
            "#!/bin/sh\n"
            "# Synthesizes this design (%s). The tool's output goes to `log`, and its exit status\n"
            "# to `status`. The script itself fails only if the tool could not be run.\n"
            "unset CDPATH\n"
            "cd -- \"$(dirname -- \"$0\")\" || exit\n",
            run->info.target);
    if (is_merlin(run))
        print_merlin_steps(script->out, run, placed);
    else
        print_vitis_steps(script->out, run);
    fputs("if ! command -v \"$tool\" >/dev/null; then\n"
          "    printf '%s was not found; put it on the PATH, or set HLS_TOOL\\n' \"$tool\" >&2\n"
          "    exit 127\n"
          "fi\n"
          "trap 'exit 130' HUP INT TERM\n"
          "rm -f status\n"
          "synthesize </dev/null >log 2>&1\n"
          "status=$?\n"
          "if [ $status -eq 126 ] || [ $status -eq 127 ]; then\n"
          "    cat log >&2\n"
          "    exit $status\n"
          "fi\n"
          "echo $status >status.new && mv status.new status || exit\n"
          "[ $status -eq 0 ] && outcome=finished || outcome=\"failed with status $status; see its "
          "log\"\n"
          "printf '%s: %s\\n' \"${PWD##*/}\" \"$outcome\"\n",
          script->out);
    return close_draft(script);
}

static const char *describe(const session *run, const layout *placed, const results *all,
                            size_t index) {
    const progsg_info *info = &run->info;
    progsg_estimate estimate = all->estimates[index];
    draft *json = open_draft();
    fprintf(json->out, "{\"rank\": %zu, \"key\": %s,\n \"source\": %s, \"top\": %s,\n", index + 1,
            as_json(key_of(run, point_at(run, all, index))), as_json(placed->files[0].path),
            as_json(info->top));
    fprintf(json->out,
            " \"target\": \"%s\", \"device\": \"%s\", \"clock_ns\": %.10g, \"no_auto\": %s, "
            "\"unsafe_math\": %s,\n \"estimate\": %s}\n",
            info->target, info->device, info->clock_ns, info->no_auto ? "true" : "false",
            info->unsafe_math ? "true" : "false", estimate_as_json(estimate));
    return close_draft(json);
}

static void add_design(const session *run, const layout *placed, const results *all, size_t index) {
    const char *folder = format_text("design-%zu", index + 1);
    progsg_emit_options settings = {0};
    add_text(folder, placed->files[0].path, emit_text(run, point_at(run, all, index), &settings));
    for (const progsg_file *file = placed->files; ++file < placed->files + placed->file_count;)
        add_file(join_path(folder, file->path), file->text, file->size);
    for (const char **name = placed->include_dirs; *name; name++)
        add_folder(join_path(folder, *name));
    if (!is_merlin(run)) {
        settings.form = PROGSG_FORM_SCRIPT;
        settings.source_path = placed->files[0].path;
        settings.include_dirs = placed->include_dirs;
        settings.defines = run->given->defines.items;
        add_text(folder, "script.tcl", emit_text(run, NULL, &settings));
    }
    add_text(folder, "run.sh", run_script(run, placed));
    add_text(folder, "design.json", describe(run, placed, all, index));
}

/* ---- The list ---- */

static const char *makefile(const session *run, size_t count) {
    draft *rules = open_draft();
    fprintf(rules->out,
            "# Synthesizes the designs, which are numbered by rank.\n"
            "#\n"
            "#   make -j4        all of them; one that fails does not stop the others\n"
            "#   make design-1   one of them\n"
            "#   sbatch --array=1-%zu --wrap 'make design-$SLURM_ARRAY_TASK_ID'\n"
            "#\n"
            "# A design that has a file `status` has been run; delete that to run it again.\n"
            "# HLS_TOOL names the program, and HLS_LAUNCH goes before it, as in\n"
            "# `make HLS_LAUNCH='timeout 2h'`.%s\n"
            "DESIGNS =",
            count, is_merlin(run) ? " PLATFORM names Merlin's platform." : "");
    for (size_t i = 0; i < count; i++)
        fprintf(rules->out, "%sdesign-%zu", i && i % 8 == 0 ? " \\\n\t" : " ", i + 1);
    fputs("\n\nall: $(DESIGNS)\n\n"
          "$(DESIGNS):\n\t@test -f $@/status || sh $@/run.sh\n\n"
          ".PHONY: all $(DESIGNS)\n",
          rules->out);
    return close_draft(rules);
}

void check_shortlist(const session *run) {
    progsg_emit_options settings = {0};
    int32_t *point = allocate_points(run, 1);
    check_new_folder(run->given->shortlist);
    lay_out(run);
    progsg_point_default(run->space, point);
    emit_text(run, point, &settings);
}

void write_shortlist(const session *run, const results *all) {
    layout placed = lay_out(run);
    stage_folder(run->given->shortlist);
    for (size_t i = 0; i < all->count; i++) add_design(run, &placed, all, i);
    add_text(".", "Makefile", makefile(run, all->count));
    commit_folder();
}
