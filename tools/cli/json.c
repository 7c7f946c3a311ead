/* The report as one JSON object, with a design a line. */
#include "commands.h"
#include "text.h"

#include <math.h>

/* These print a member that follows another. NULL and "" are null. */

static void print_text(const char *name, const char *text) {
    printf(", \"%s\": ", name);
    if (text && *text)
        write_json(stdout, text);
    else
        fputs("null", stdout);
}

static void print_count(const char *name, double count) {
    printf(", \"%s\": %.0f", name, round(count));
}

static void print_flag(const char *name, int flag) {
    printf(", \"%s\": %s", name, flag ? "true" : "false");
}

static void print_area(const char *before, progsg_area area) {
    printf("%s\"%s\": %.0f", before, resource_names[0], round(area.lut));
    for (int i = 1; i < RESOURCES; i++) print_count(resource_names[i], *resource(&area, i));
}

void print_json_part(const progsg_part *part) {
    printf("{\"kind\": \"%s\"", part->kind);
    print_text("name", part->name);
    print_text("file", part->file);
    print_count("line", part->line);
    print_count("last_line", part->last_line);
    print_count("depth", part->depth);
    if (*part->style) {
        print_text("style", part->style);
        print_count("trips", part->trips);
        print_count("unroll", part->unroll);
        print_count("tile", part->tile);
        print_count("ii", part->interval);
        print_text("limit", part->limit);
        print_text("culprit", part->culprit);
    } else {
        print_count("banks", part->banks);
        print_count("bus_bits", part->bus_bits);
    }
    print_count("cycles", part->cycles);
    print_area(", ", part->area);
    print_text("refusal", part->refusal);
    putchar('}');
}

static void write_estimate(FILE *out, progsg_estimate estimate) {
    static const char *const outcomes[] = {"", "failed", "no_latency", "finished"};
    fprintf(out, "\"cycles\": %.0f, \"cycles_low\": %.0f, \"cycles_high\": %.0f",
            round(estimate.cycles), round(estimate.cycles_low), round(estimate.cycles_high));
    for (int i = 0; i < RESOURCES; i++)
        fprintf(out, ", \"%s\": %.0f", resource_names[i], round(*resource(&estimate.area, i)));
    fprintf(out, ", \"p_valid\": %.4f, \"extrapolated\": %s", estimate.p_valid,
            estimate.extrapolated ? "true" : "false");
    if (estimate.measured) fprintf(out, ", \"measured\": \"%s\"", outcomes[estimate.measured]);
}

const char *estimate_as_json(progsg_estimate estimate) {
    draft *members = open_draft();
    write_estimate(members->out, estimate);
    return format_text("{%s}", close_draft(members));
}

static void print_design(const session *run, const int32_t *point, const progsg_estimate *estimate,
                         int with_parts) {
    fputs("{\"key\": ", stdout);
    write_json(stdout, key_of(run, point));
    fputs(", ", stdout);
    write_estimate(stdout, *estimate);
    if (with_parts) {
        int count;
        const progsg_part *parts = parts_of(run, point, &count);
        fputs(", \"parts\": [", stdout);
        for (int i = 0; i < count; i++) {
            fputs(i ? ",\n    " : "\n    ", stdout);
            print_json_part(&parts[i]);
        }
        putchar(']');
    }
    putchar('}');
}

static void print_notes(const progsg_info *info, const char *name, int assumptions) {
    printf(",\n \"%s\": [", name);
    for (int i = 0, printed = 0; i < info->note_count; i++) {
        const progsg_note *note = &info->notes[i];
        if (!note->is_assumption != !assumptions) continue;
        printf("%s\n  {\"line\": %d", printed++ ? "," : "", note->line);
        print_text("file", note->file);
        print_text("text", note->text);
        putchar('}');
    }
    putchar(']');
}

static void print_settings(const session *run) {
    const progsg_info *info = &run->info;
    print_text("file", run->given->file);
    print_text("top", info->top);
    print_text("target", info->target);
    print_text("device", info->device);
    print_text("stand_in", info->stand_in);
    printf(", \"clock_ns\": %.10g", info->clock_ns);
    print_flag("no_auto", info->no_auto);
    print_flag("unsafe_math", info->unsafe_math);
    print_flag("defaults_used", uses_defaults(run));
    print_area(",\n \"capacity\": {", info->capacity);
    putchar('}');
    if (run->given->measured)
        printf(",\n \"measurements\": {\"designs\": %d, \"failed\": %d, \"fitted\": %d}",
               run->learned.designs, run->learned.failed, run->learned.fitted);
    print_notes(info, "assumptions", 1);
    print_notes(info, "notes", 0);
}

static void print_search(const session *run, const progsg_shortlist *found) {
    static const char *const stops[] = {"complete", "converged", "evaluations", "time",
                                        "cancelled"};
    print_area(",\n \"budget\": {", found->budget);
    putchar('}');
    print_count("evaluated", (double)found->evaluated);
    print_text("stop", stops[found->stop]);
    if (found->measured_point) {
        fputs(",\n \"best_measured\": ", stdout);
        print_design(run, found->measured_point, &found->measured, 0);
    }
    if (!found->nearest_point) return;
    fputs(",\n \"nearest\": ", stdout);
    print_design(run, found->nearest_point, &found->nearest, 1);
}

void print_json_report(const session *run, const results *all) {
    fputs("{\"version\": \"" PROGSG_VERSION "\"", stdout);
    print_settings(run);
    if (all->found) print_search(run, all->found);
    fputs(",\n \"designs\": [", stdout);
    for (size_t i = 0; i < all->count; i++) {
        const int32_t *point = point_at(run, all, i);
        fputs(i ? ",\n  " : "\n  ", stdout);
        print_design(run, point, &all->estimates[i], point == all->chosen);
    }
    puts("]}");
}
