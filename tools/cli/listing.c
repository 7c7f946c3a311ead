/* The page's source listings. Lines have one height, so a design's shading is a few bands behind
 * them: one for each line on which parts start, however often its function is called. */
#include "page.h"

#include "text.h"
#include "views.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct band {
    const progsg_part *part; /* of those on its line, the one with most cycles of its own */
    int last_line;
    double own, total; /* cycles without and with the parts inside */
    double part_own;
} band;

typedef struct shading {
    band *bands;
    int count;
    double cycles;
} shading;

static int compare_places(const progsg_part *a, const progsg_part *b) {
    int files = strcmp(a->file, b->file);
    return files ? files : a->line - b->line;
}

static int by_place(const void *left, const void *right) {
    const progsg_part *a = ((const band *)left)->part, *b = ((const band *)right)->part;
    int order = compare_places(a, b);
    return order ? order : (a > b) - (a < b);
}

/* A call's line stands for all that the callee takes. */
static band *band_parts(const progsg_part *parts, int count) {
    band *bands = (band *)allocate((size_t)count, sizeof *bands);
    int *open = (int *)allocate((size_t)count + 1, sizeof *open); /* the last part at each depth */
    for (int i = 0; i < count; i++) {
        const progsg_part *part = &parts[i];
        band whole = {part, part->last_line, part->cycles, part->cycles, 0};
        bands[i] = whole;
        open[part->depth] = i;
        if (!part->depth) continue;
        band *parent = &bands[open[part->depth - 1]];
        int shares_line = part->depth > 1 && !compare_places(parent->part, part);
        if (shares_line) bands[i].total = 0;
        if (shares_line || strcmp(parent->part->kind, "call") != 0) parent->own -= part->cycles;
    }
    return bands;
}

static shading shade(const session *run, const int32_t *point) {
    int count;
    const progsg_part *parts = parts_of(run, point, &count);
    band *bands = band_parts(parts, count) + 1; /* the kernel itself has none */
    shading merged = {bands, 0, fmax(parts[0].cycles, 1)};
    qsort(bands, (size_t)count - 1, sizeof *bands, by_place);
    for (int i = 0; i + 1 < count; i++) {
        band next = bands[i];
        next.part_own = next.own;
        if (!merged.count || compare_places(bands[merged.count - 1].part, next.part)) {
            bands[merged.count++] = next;
            continue;
        }
        band *last = &bands[merged.count - 1];
        if (next.own > last->part_own) last->part = next.part, last->part_own = next.own;
        if (next.last_line > last->last_line) last->last_line = next.last_line;
        last->own += next.own;
        last->total += next.total;
    }
    return merged;
}

/* An unrolled loop's cycles belong to the loop around it, whose shade shows through. */
static void print_band(FILE *out, const band *span, double cycles) {
    const progsg_part *part = span->part;
    int is_array = !*part->style, is_clear = strcmp(part->style, "unrolled") == 0 && span->own < 1;
    if (is_array && span->total < 1) return;
    const char *form = is_array ? "transfers" : format_form(part);
    double heat = sqrt(fmin(fmax(span->own / cycles, 0), 1));
    fprintf(out, "<div%s style='--at:%d;--lines:%d;--heat:%.2f'><b>%s</b> %s</div>\n",
            is_clear ? " class=clear" : "", part->line - 1, span->last_line - part->line + 1, heat,
            is_clear ? "" : format_share(span->total, cycles), *form ? form : part->kind);
}

static void print_lines(FILE *out, const progsg_file *file) {
    char *text = copy_lines(file->text);
    fputs("<ol>\n", out);
    while (*text) fprintf(out, "<li>%s</li>\n", as_html(take_line(&text)));
    fputs("</ol>\n", out);
}

static int holds_parts(const shading *design, const char *path) {
    for (int i = 0; i < design->count; i++)
        if (*design->bands[i].part->style && strcmp(design->bands[i].part->file, path) == 0)
            return 1;
    return 0;
}

void print_listings(FILE *out, const session *run, const results *all) {
    int count;
    const progsg_file *files = files_of(run->kernel, &count);
    shading *designs = (shading *)allocate(all->count, sizeof *designs);
    for (size_t i = 0; i < all->count; i++) designs[i] = shade(run, point_at(run, all, i));
    for (const progsg_file *file = files; file < files + count; file++) {
        if (file > files && !holds_parts(designs, file->path)) continue;
        fprintf(out, "<h3>%s</h3>\n<div class=scroll><div class=listing>\n", as_html(file->path));
        for (size_t i = 0; i < all->count; i++) {
            fprintf(out, "<div class='shades of d%zu'>\n", i + 1);
            for (const band *at = designs[i].bands; at < designs[i].bands + designs[i].count; at++)
                if (strcmp(at->part->file, file->path) == 0) print_band(out, at, designs[i].cycles);
            fputs("</div>\n", out);
        }
        print_lines(out, file);
        fputs("</div></div>\n", out);
    }
}
