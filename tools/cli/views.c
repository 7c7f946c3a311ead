#include "views.h"

#include "text.h"

#include <stdlib.h>
#include <string.h>

enum { LABEL_COLUMNS = 4, MOST_DESIGN_COLUMNS = 20 };

const char *format_line(const session *run, const char *file, int line) {
    if (!line) return "";
    if (strcmp(file, run->given->file) == 0) return format_text("%d", line);
    const char *slash = strrchr(file, '/');
    return format_text("%s:%d", slash ? slash + 1 : file, line);
}

double fullest_share(const session *run, progsg_area area, int *index) {
    progsg_area capacity = run->info.capacity;
    double most = -1;
    for (int i = 0; i < RESOURCES; i++) {
        double share = *resource(&area, i) / *resource(&capacity, i);
        if (share > most) most = share, *index = i;
    }
    return most;
}

const char *format_share(double part, double whole) {
    return format_text("%.0f%%", whole > 0 ? 100 * part / whole : 0);
}

const char *format_settings(const session *run) {
    const progsg_info *info = &run->info;
    draft *lines = open_draft();
    fprintf(lines->out, "%s, %s", info->target, info->device);
    if (info->stand_in) fprintf(lines->out, " (not measured; %s stands in)", info->stand_in);
    fprintf(lines->out, ", %g ns", info->clock_ns);
    if (!is_merlin(run))
        fprintf(lines->out, ", %s, %s math", info->no_auto ? "--no-auto" : "automatic pipelining",
                info->unsafe_math ? "unsafe" : "safe");
    for (int i = 0; i < info->note_count; i++) {
        const progsg_note *note = &info->notes[i];
        const char *line = format_line(run, note->file, note->line);
        fprintf(lines->out, "\n%s%s%s: %s", note->is_assumption ? "Assumed" : "Note",
                !*line              ? ""
                : strchr(line, ':') ? ", "
                                    : ", line ",
                line, note->text);
    }
    if (run->given->measured)
        fprintf(lines->out, "\nCorrected by %s measured design%s, of which %s failed.",
                format_count(run->learned.designs), run->learned.designs == 1 ? "" : "s",
                format_count(run->learned.failed));
    if (uses_defaults(run))
        fputs("\nNo --set was given, so every parameter has its default.", lines->out);
    return close_draft(lines);
}

static void add_titles(table *grid, const char *const *titles, int count) {
    for (int i = 0; i < count; i++) add_cell(grid, titles[i]);
}

static void add_area(table *grid, progsg_area area) {
    for (int i = 0; i < RESOURCES; i++) add_cell(grid, format_count(*resource(&area, i)));
}

static const char *design_title(const results *all, size_t index) {
    if (all->found && !all->found->count) return "nearest";
    if (!all->found && !all->lines) return "";
    return format_text("%zu", all->lines ? all->lines[index] : index + 1);
}

static const char *format_interval(const progsg_estimate *estimate) {
    if (estimate->measured == PROGSG_RUN_FINISHED) return "measured";
    if (estimate->measured == PROGSG_RUN_FAILED) return "the run failed";
    return format_text("%s - %s", format_count(estimate->cycles_low),
                       format_count(estimate->cycles_high));
}

table estimates_table(const session *run, const results *all) {
    static const char *const before[] = {"cycles", "80% interval"}, *after[] = {"full", "valid"};
    int is_numbered = all->found || all->lines, fullest;
    table grid = make_table(is_numbered ? "rrrrrrrrr" : "rrrrrrrr", all->count + 1);
    if (is_numbered) add_cell(&grid, all->found ? "rank" : "line");
    add_titles(&grid, before, COUNT(before));
    add_titles(&grid, resource_titles, RESOURCES);
    add_titles(&grid, after, COUNT(after));
    for (size_t i = 0; i < all->count; i++) {
        const progsg_estimate *estimate = &all->estimates[i];
        const char *cycles = format_count(estimate->cycles);
        if (is_numbered) add_cell(&grid, design_title(all, i));
        add_cell(&grid, estimate->extrapolated ? format_text("*%s", cycles) : cycles);
        add_cell(&grid, format_interval(estimate));
        add_area(&grid, estimate->area);
        add_cell(&grid, format_text("%.0f%%", 100 * fullest_share(run, estimate->area, &fullest)));
        add_cell(&grid, format_text("%.0f%%", 100 * estimate->p_valid));
    }
    return grid;
}

const char *estimates_legend(const results *all) {
    int has_marks = 0;
    for (size_t i = 0; i < all->count; i++) has_marks |= all->estimates[i].extrapolated;
    return format_text(
        "full: the device's most used resource. valid: the chance that the tool accepts and "
        "finishes it.%s",
        has_marks ? "\n* Extrapolated: no measured design had such pragmas or settings." : "");
}

void print_estimates(const session *run, const results *all) {
    table grid = estimates_table(run, all);
    print_table(&grid);
    print_paragraphs(estimates_legend(all));
}

/* ---- Choices ---- */

typedef struct choice_row {
    progsg_choice first; /* in the first design */
    int parameter;
    const char *labels[LABEL_COLUMNS];
} choice_row;

static int by_place(const void *left, const void *right) {
    const choice_row *a = (const choice_row *)left, *b = (const choice_row *)right;
    int files = strcmp(a->first.file, b->first.file);
    if (files) return files;
    return a->first.line != b->first.line ? a->first.line - b->first.line
                                          : a->parameter - b->parameter;
}

static void label_row(const session *run, choice_row *row) {
    const progsg_choice *choice = &row->first;
    int is_partition = strcmp(choice->directive, "array_partition") == 0;
    row->labels[0] = format_line(run, choice->file, choice->line);
    row->labels[1] = choice->dimension ? format_text("%s dim %d", choice->name, choice->dimension)
                                       : choice->name;
    row->labels[2] = is_partition ? "partition" : choice->directive;
    row->labels[3] = choice->id;
}

/* The parameters that some design moves from its default. */
static choice_row *changed_rows(const session *run, const results *all, int *count) {
    choice_row *rows = (choice_row *)allocate((size_t)run->point_size, sizeof *rows);
    *count = 0;
    for (int p = 0; p < run->point_size; p++) {
        int is_changed = 0;
        for (size_t i = 0; i < all->count; i++)
            is_changed |= !progsg_point_choice(run->space, point_at(run, all, i), p).is_default;
        if (!is_changed) continue;
        choice_row *row = &rows[(*count)++];
        row->first = progsg_point_choice(run->space, all->points, p);
        row->parameter = p;
        label_row(run, row);
    }
    qsort(rows, (size_t)*count, sizeof *rows, by_place);
    return rows;
}

/* Row -1 holds the titles. Columns count the labels, then the designs. */
static const char *choice_cell(const session *run, const results *all, const choice_row *rows,
                               int row, size_t column) {
    static const char *const titles[LABEL_COLUMNS] = {"line", "on", "pragma", "parameter"};
    if (column < LABEL_COLUMNS) return row < 0 ? titles[column] : rows[row].labels[column];
    size_t design = column - LABEL_COLUMNS;
    if (row < 0) return all->count > 1 ? design_title(all, design) : "value";
    progsg_choice choice =
        progsg_point_choice(run->space, point_at(run, all, design), rows[row].parameter);
    int repeats = design && strcmp(choice.value, rows[row].first.value) == 0;
    return repeats ? "." : format_text("%s", choice.value);
}

static int choice_width(const session *run, const results *all, const choice_row *rows, int count,
                        size_t column) {
    int widest = 0;
    for (int row = -1; row < count; row++) {
        int width = text_width(choice_cell(run, all, rows, row, column));
        if (width > widest) widest = width;
    }
    return widest + TABLE_GAP;
}

static table choice_block(const session *run, const results *all, const choice_row *rows, int count,
                          size_t first, size_t shown) {
    char *layout = format_text("rsls%*s", (int)shown, "");
    memset(layout + LABEL_COLUMNS, 'l', shown);
    table grid = make_table(layout, (size_t)count + 1);
    for (int row = -1; row < count; row++)
        for (size_t c = 0; c < LABEL_COLUMNS + shown; c++)
            add_cell(&grid, choice_cell(run, all, rows, row, c < LABEL_COLUMNS ? c : c + first));
    return grid;
}

table choices_table(const session *run, const results *all) {
    int count;
    const choice_row *rows = changed_rows(run, all, &count);
    return choice_block(run, all, rows, count, 0, all->count);
}

/* Prints the labels and as many designs from first on as fit. Returns how many did. */
static size_t print_choice_block(const session *run, const results *all, const choice_row *rows,
                                 int count, size_t first) {
    int width = -TABLE_GAP;
    size_t shown = 0;
    for (size_t c = 0; c < LABEL_COLUMNS; c++) width += choice_width(run, all, rows, count, c);
    for (; first + shown < all->count && shown < MOST_DESIGN_COLUMNS; shown++) {
        width += choice_width(run, all, rows, count, LABEL_COLUMNS + first + shown);
        if (shown && width > PAGE_WIDTH) break;
    }
    table grid = choice_block(run, all, rows, count, first, shown);
    print_table(&grid);
    return shown;
}

void print_choices(const session *run, const results *all) {
    int count;
    const choice_row *rows = changed_rows(run, all, &count);
    if (!count) return;
    printf("\nPragmas away from their defaults%s:\n",
           all->count > 1 ? " (. is as in the first design)" : "");
    for (size_t first = 0; first < all->count;) {
        if (first) putchar('\n');
        first += print_choice_block(run, all, rows, count, first);
    }
}

/* ---- Breakdown ---- */

static const char *array_form(const progsg_part *part) {
    const char *banks = part->banks > 1 ? format_text("%.0f banks", part->banks) : "";
    if (part->bus_bits <= 0) return banks;
    return format_text("%s%s%.0f-bit", banks, *banks ? ", " : "", part->bus_bits);
}

static const char *region_form(const progsg_part *part) {
    int is_loop = strcmp(part->kind, "loop") == 0;
    const char *form = is_loop || strcmp(part->style, "sequential") != 0 ? part->style : "";
    if (part->interval > 0) form = format_text("%s II=%.0f", form, part->interval);
    if (part->unroll > 1 && strcmp(part->style, "unrolled") != 0)
        form = format_text("%s x%.0f", form, part->unroll);
    if (part->tile > 1) form = format_text("%s, tiles of %.0f", form, part->tile);
    return form;
}

const char *format_form(const progsg_part *part) {
    return *part->style ? region_form(part) : array_form(part);
}

const char *format_limit(const progsg_part *part) {
    if (part->interval <= 1 || !*part->limit) return "";
    const char *cause = "its pragma";
    if (strcmp(part->limit, "ports") == 0) cause = format_text("the ports of '%s'", part->culprit);
    if (strcmp(part->limit, "recurrence") == 0)
        cause =
            *part->culprit ? format_text("a recurrence on '%s'", part->culprit) : "a recurrence";
    return format_text("II=%.0f is set by %s", part->interval, cause);
}

const char *format_refusal(const progsg_part *part) {
    return *part->refusal ? format_text("a pragma will be refused or dropped, as %s", part->refusal)
                          : "";
}

/* A loop in a function that is called twice is two parts, which often earn the same remark. */
static int repeats_remarks(const progsg_part *parts, const progsg_part *part) {
    const progsg_part *last = part - 1;
    while (last > parts && (last->line != part->line || strcmp(last->name, part->name) != 0))
        last--;
    return strcmp(last->file, part->file) == 0 && strcmp(last->refusal, part->refusal) == 0 &&
           last > parts && strcmp(format_limit(last), format_limit(part)) == 0;
}

const char *format_remarks(const session *run, const progsg_part *parts, int count) {
    draft *lines = open_draft();
    for (const progsg_part *part = parts; part < parts + count; part++) {
        const char *remarks[] = {format_refusal(part), format_limit(part)};
        for (int i = 0; i < COUNT(remarks); i++)
            if (*remarks[i] && (part == parts || !repeats_remarks(parts, part)))
                fprintf(lines->out, "Line %s, %s %s: %s.\n",
                        format_line(run, part->file, part->line), part->kind, part->name,
                        remarks[i]);
    }
    return close_draft(lines);
}

const char *breakdown_legend(const session *run, const progsg_part *kernel) {
    int fullest;
    fullest_share(run, kernel->area, &fullest);
    return format_text("A part includes those inside it. xN: unrolled N times. An array's cycles "
                       "are its transfers.\nParts that run side by side share their time.\narea: "
                       "the part's share of the design's %s, its most used resource.",
                       resource_titles[fullest]);
}

table breakdown_table(const session *run, const progsg_part *parts, int count) {
    static const char *const titles[] = {"line", "part", "trips", "built as", "cycles", ""};
    progsg_area whole = parts->area;
    int fullest;
    fullest_share(run, whole, &fullest);
    table grid = make_table("rsrsrrrrrrr", (size_t)count + 1);
    add_titles(&grid, titles, COUNT(titles));
    add_titles(&grid, resource_titles, RESOURCES);
    add_cell(&grid, "area");
    for (const progsg_part *part = parts; part < parts + count; part++) {
        progsg_area area = part->area;
        add_cell(&grid, format_line(run, part->file, part->line));
        add_cell(&grid, part->depth
                            ? format_text("%*s%s %s", part->depth, "", part->kind, part->name)
                            : part->name);
        add_cell(&grid, strcmp(part->kind, "loop") == 0 ? format_count(part->trips) : "");
        add_cell(&grid, format_form(part));
        add_cell(&grid, format_count(part->cycles));
        add_cell(&grid, format_share(part->cycles, parts->cycles));
        add_area(&grid, area);
        add_cell(&grid, format_share(*resource(&area, fullest), *resource(&whole, fullest)));
    }
    return grid;
}

void print_breakdown(const session *run, const int32_t *point) {
    int count;
    const progsg_part *parts = parts_of(run, point, &count);
    table grid = breakdown_table(run, parts, count);
    print_table(&grid);
    print_paragraphs(breakdown_legend(run, parts));
    print_paragraphs(format_remarks(run, parts, count));
}
