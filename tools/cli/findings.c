/* The reports of progsg check: text, Markdown, GitHub's annotations and JSON. */
#include "check.h"

#include "commands.h"
#include "staging.h"
#include "table.h"
#include "text.h"
#include "views.h"

#include <math.h>
#include <string.h>

enum { MEASURES = 1 + RESOURCES };

static const char *measure_name(int index) {
    return index ? resource_names[index - 1] : "cycles";
}

static const char *measure_title(int index) {
    return index ? resource_titles[index - 1] : "cycles";
}

static double measure_of(progsg_estimate estimate, int index) {
    return index ? *resource(&estimate.area, index - 1) : estimate.cycles;
}

/* -1 for p_valid. */
static int measure_index(const progsg_failure *failure) {
    int index = MEASURES - 1;
    while (index >= 0 && strcmp(measure_name(index), failure->measure) != 0) index--;
    return index;
}

static int has_failed_on(const progsg_verdict *verdict, int index) {
    for (int i = 0; i < verdict->failure_count; i++)
        if (measure_index(&verdict->failures[i]) == index) return 1;
    return 0;
}

/* ---- Sentences ---- */

/* Such as " (+12%)", between the counts as they are printed. */
static const char *format_change(double before, double value) {
    before = round(before), value = round(value);
    if (value == before) return "";
    if (before <= 0) return " (was 0)";
    double percent = 100 * (value / before - 1);
    return format_text(" (%+.*f%%)", fabs(percent) < 9.95, percent);
}

static const char *format_fault(const progsg_failure *failure) {
    int index = measure_index(failure);
    if (index < 0)
        return format_text("The chance that the tool accepts it and finishes fell from %.0f%% to "
                           "%.0f%%.",
                           100 * failure->before, 100 * failure->value);
    const char *amount = format_text("%s %s", format_count(failure->value), measure_title(index));
    if (failure->has_regressed)
        amount = format_text(
            "%s, up from %s%s", amount, format_count(failure->before),
            failure->before < 0.5 ? "" : format_change(failure->before, failure->value));
    if (!failure->is_over_limit) return format_text("%s.", amount);
    return format_text("%s, over the limit of %s.", amount, format_count(failure->limit));
}

static const char *format_build(const progsg_part *part) {
    const char *form = format_form(part);
    if (strcmp(part->kind, "loop") != 0) return form;
    return format_text("%s trips, %s", format_count(part->trips), form);
}

static const char *format_cause(const progsg_failure *failure) {
    const progsg_part *part = &failure->cause;
    const char *build = format_build(part), *limit = format_limit(part);
    const char *was = failure->has_cause_before ? format_build(&failure->cause_before) : build;
    int is_cost = measure_index(failure) >= 0;
    int is_new = is_cost && failure->has_regressed && !failure->has_cause_before;
    draft *cause = open_draft();
    fprintf(cause->out, "%s %s%s %s at %s:%d",
            failure->has_regressed ? "Caused by" : "The largest share is in",
            is_new ? "the new " : "", part->kind, part->name, part->file, part->line);
    if (!part->depth && is_cost) fputs(", outside its loops and arrays", cause->out);
    if (*build) fprintf(cause->out, ": %s", build);
    if (strcmp(was, build) != 0 && *was) fprintf(cause->out, " (was %s)", was);
    if (*limit && measure_index(failure) == 0) fprintf(cause->out, "; %s", limit);
    if (*part->refusal) fprintf(cause->out, "; %s", format_refusal(part));
    fputc('.', cause->out);
    return close_draft(cause);
}

static const char *format_cell(const options *given, const progsg_verdict *verdict, int index) {
    double value = measure_of(verdict->estimate, index);
    double before = given->baseline ? measure_of(verdict->before, index) : value;
    return format_text("%s%s", format_count(value), format_change(before, value));
}

static const char *format_target(const progsg_info *info) {
    return format_text("%s, %s, %g ns", info->target, info->device, info->clock_ns);
}

static const char *format_note(const progsg_note *note) {
    return format_text("%s: %s", note->is_assumption ? "Assumed" : "Note", note->text);
}

static const char *format_tally(const finding *findings, int count) {
    int failed = 0;
    for (int i = 0; i < count; i++) failed += findings[i].verdict.failure_count > 0;
    return format_text("%d passed, %d failed", count - failed, failed);
}

/* ---- Reports ---- */

static void print_text(const options *given, const finding *findings, int count) {
    for (const finding *found = findings; found < findings + count; found++) {
        const progsg_verdict *verdict = &found->verdict;
        printf("%s %s in %s (%s)\n    ", verdict->failure_count ? "FAIL" : "ok  ", found->info.top,
               as_one_line(found->file), format_target(&found->info));
        for (int i = 0; i < MEASURES; i++)
            printf(" %s %s%s", measure_title(i), format_cell(given, verdict, i),
                   i + 1 < MEASURES ? "," : "\n");
        for (int i = 0; i < found->info.note_count; i++)
            printf("     %s\n", as_one_line(format_note(&found->info.notes[i])));
        for (int i = 0; i < verdict->failure_count; i++)
            printf("   - %s\n     %s\n", format_fault(&verdict->failures[i]),
                   as_one_line(format_cause(&verdict->failures[i])));
    }
    printf("%s. All figures are estimates.\n", format_tally(findings, count));
}

static void print_annotations(const finding *found) {
    for (int i = 0; i < found->verdict.failure_count; i++) {
        const progsg_failure *failure = &found->verdict.failures[i];
        const char *title = format_text("%s: %s %s", found->info.top, failure->measure,
                                        failure->has_regressed ? "regressed" : "over the limit");
        const char *message = format_text("%s\n%s", format_fault(failure), format_cause(failure));
        printf("::error file=%s,line=%d,endLine=%d,title=%s::%s\n",
               as_annotation_property(failure->cause.file), failure->cause.line,
               failure->cause.last_line, as_annotation_property(title),
               as_annotation_message(message));
    }
}

static void print_markdown_row(FILE *out, const options *given, const finding *found) {
    fprintf(out, "| %s | %s in %s | %s |", found->verdict.failure_count ? "**FAIL**" : "ok",
            as_markdown(found->info.top), as_markdown(found->file), format_target(&found->info));
    for (int i = 0; i < MEASURES; i++) {
        const char *mark = has_failed_on(&found->verdict, i) ? "**" : "";
        fprintf(out, " %s%s%s |", mark, format_cell(given, &found->verdict, i), mark);
    }
    fputc('\n', out);
}

static const char *markdown(const options *given, const finding *findings, int count) {
    draft *page = open_draft();
    fprintf(page->out, "### HLS estimates: %s\n\n| | Kernel | Target | Cycles |",
            format_tally(findings, count));
    for (int i = 0; i < RESOURCES; i++) fprintf(page->out, " %s |", resource_titles[i]);
    fputs("\n|---|---|---|--:|--:|--:|--:|--:|\n", page->out);
    for (int i = 0; i < count; i++) print_markdown_row(page->out, given, &findings[i]);
    fputc('\n', page->out);
    for (const finding *found = findings; found < findings + count; found++) {
        const char *top = as_markdown(found->info.top);
        for (int i = 0; i < found->verdict.failure_count; i++)
            fprintf(page->out, "- **%s**: %s %s\n", top, format_fault(&found->verdict.failures[i]),
                    as_markdown(format_cause(&found->verdict.failures[i])));
        for (int i = 0; i < found->info.note_count; i++)
            fprintf(page->out, "- %s: %s\n", top, as_markdown(format_note(&found->info.notes[i])));
    }
    return close_draft(page);
}

static void print_json_failure(const progsg_failure *failure) {
    int decimals = measure_index(failure) < 0 ? 4 : 0;
    printf("{\"measure\": \"%s\", \"value\": %.*f", failure->measure, decimals, failure->value);
    if (failure->has_regressed) printf(", \"baseline\": %.*f", decimals, failure->before);
    if (failure->is_over_limit) printf(", \"limit\": %.0f", failure->limit);
    printf(",\n     \"message\": %s,\n     \"cause\": ",
           as_json(format_text("%s %s", format_fault(failure), format_cause(failure))));
    print_json_part(&failure->cause);
    if (failure->has_cause_before) {
        fputs(",\n     \"cause_before\": ", stdout);
        print_json_part(&failure->cause_before);
    }
    putchar('}');
}

static void print_json_finding(const options *given, const finding *found) {
    const progsg_info *info = &found->info;
    const progsg_verdict *verdict = &found->verdict;
    printf("{\"file\": %s, \"top\": %s, \"passed\": %s, \"target\": \"%s\", \"device\": \"%s\", "
           "\"clock_ns\": %.10g,\n   \"estimate\": %s,\n   \"baseline\": %s,\n   \"notes\": [",
           as_json(found->file), as_json(info->top), verdict->failure_count ? "false" : "true",
           info->target, info->device, info->clock_ns, estimate_as_json(verdict->estimate),
           given->baseline ? estimate_as_json(verdict->before) : "null");
    for (int i = 0; i < info->note_count; i++)
        printf("%s%s", i ? ", " : "", as_json(format_note(&info->notes[i])));
    fputs("],\n   \"failures\": [", stdout);
    for (int i = 0; i < verdict->failure_count; i++) {
        fputs(i ? ",\n    " : "\n    ", stdout);
        print_json_failure(&verdict->failures[i]);
    }
    fputs("]}", stdout);
}

static void print_json(const options *given, const finding *findings, int count) {
    int passed = 1;
    for (int i = 0; i < count; i++) passed &= !findings[i].verdict.failure_count;
    printf("{\"version\": \"" PROGSG_VERSION "\", \"passed\": %s,\n \"kernels\": [",
           passed ? "true" : "false");
    for (int i = 0; i < count; i++) {
        fputs(i ? ",\n  " : "\n  ", stdout);
        print_json_finding(given, &findings[i]);
    }
    puts("]}");
}

void report_findings(const options *given, const finding *findings, int count) {
    if (given->markdown) {
        const char *text = markdown(given, findings, count);
        stage_file(given->markdown, text, strlen(text));
        commit_files();
    }
    if (given->json)
        print_json(given, findings, count);
    else if (!is_standard_stream(given->markdown))
        print_text(given, findings, count);
    for (int i = 0; given->annotations && i < count; i++) print_annotations(&findings[i]);
}
