/* --html: the report as one page that loads nothing else. Its tables are those of the text. */
#include "page.h"

#include "commands.h"
#include "staging.h"
#include "table.h"
#include "text.h"
#include "views.h"

#include <string.h>

enum { MOST_DESIGNS = 1000 };

static const char *const style[] = {
    "body{margin:0;color:#1c2430;background:#fff;font:15px/1.45 system-ui,sans-serif}",
    "main{max-width:78rem;margin:0 auto;padding:1.5rem 1.5rem 4rem}",
    "h1{margin:0 0 .3rem;font-size:1.5rem;overflow-wrap:anywhere}",
    "h2{margin:2rem 0 .5rem;padding-bottom:.2rem;font-size:1.15rem;",
    "border-bottom:1px solid #d5dae1}",
    "h3{margin:1rem 0 .3rem;font-size:.95rem;overflow-wrap:anywhere}",
    "p{margin:.3rem 0}.aside{color:#566173;font-size:.87rem}",
    "code{font:.8rem ui-monospace,monospace;overflow-wrap:anywhere}",
    ".pair{display:flex;flex-wrap:wrap;gap:.5rem 2rem;align-items:flex-start}",
    ".pair>*{flex:1 1 auto;min-width:0}.pair>.plot{flex:1 1 26rem;max-width:36rem}",
    ".scroll{overflow:auto}.list{max-height:24rem}",
    "table{border-collapse:collapse;font-size:.87rem;font-variant-numeric:tabular-nums}",
    "th,td{padding:.2rem .55rem;text-align:left;white-space:pre;",
    "border-bottom:1px solid #e8ebef}",
    "th{color:#566173;font-weight:600}.r{text-align:right}",
    ".list table{width:100%}.list th{position:sticky;top:0;z-index:1;background:#fff}",
    ".list tr{position:relative}.list tbody tr:hover{background:#f1f4f8}",
    ".list a{color:#1d5fb8;font-weight:600}.list a:after{content:'';position:absolute;inset:0}",
    "svg{display:block;width:100%}svg path{fill:none}",
    "svg text{font-size:11px;fill:#566173;text-anchor:middle}",
    "svg .end{text-anchor:end}svg .start{text-anchor:start}",
    ".grid{stroke:#e8ebef}.axis{stroke:#8a94a3}.front{stroke:#8a94a3;stroke-width:1.5}",
    ".dot{fill:#566173}svg .written{fill:#b4500e}",
    ".mark circle{fill:#fff;stroke:#1d5fb8}.mark text{fill:#1d5fb8;font-size:10px}",
    ".picked circle{fill:#1d5fb8}.picked path{stroke:#1d5fb8}",
    ".picked text{fill:#fff;font-size:10px;font-weight:600}",
    ".listing{--row:20px;position:relative;width:max-content;min-width:100%;",
    "box-sizing:border-box;",
    "font:13px/var(--row) ui-monospace,monospace;border:1px solid #d5dae1}",
    ".listing ol{position:relative;margin:0 0 0 12.5rem;padding:0 1rem 0 3.6rem}",
    ".listing li{height:var(--row);white-space:pre;tab-size:4}",
    ".listing ::marker{content:counter(list-item) '  ';color:#566173}",
    ".shades div{position:absolute;left:0;right:0;top:calc(var(--at)*var(--row));",
    "height:calc(var(--lines)*var(--row));white-space:pre;",
    "font:12px/var(--row) system-ui,sans-serif;",
    "background:hsl(calc(42 - 22*var(--heat)) 100% calc(97% - 24%*var(--heat)))}",
    ".shades .clear{background:none}",
    ".shades b{display:inline-block;width:2.8rem;margin-right:.3rem;text-align:right}",
    ".key{display:inline-block;width:6rem;height:.7rem;",
    "background:linear-gradient(90deg,hsl(42 100% 97%),hsl(20 100% 73%))}",
    ".pick{position:fixed;top:0}.of{display:none}",
};

/* The anchors are fixed in the window, so that picking a design does not scroll. */
static void print_head(FILE *out, const session *run, const results *all, size_t first) {
    fprintf(out,
            "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
            "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
            "style-src 'unsafe-inline'\">\n"
            "<meta name=viewport content='width=device-width,initial-scale=1'>\n"
            "<title>%s: HLS estimates</title>\n<style>\n",
            as_html(run->info.top));
    for (int i = 0; i < COUNT(style); i++) fprintf(out, "%s\n", style[i]);
    fprintf(out,
            ".d%zu{display:block}.pick:target~main .d%zu{display:none}\n"
            ".r%zu{background:#dfeafa}.pick:target~main .r%zu{background:none}\n",
            first, first, first, first);
    for (size_t n = 1; n <= all->count; n++)
        fprintf(
            out,
            "#d%zu:target~main .d%zu{display:block}#d%zu:target~main .r%zu{background:#dfeafa}\n",
            n, n, n, n);
    fputs("</style>\n<body>\n", out);
    for (size_t n = 1; n <= all->count; n++) fprintf(out, "<i class=pick id=d%zu></i>", n);
}

/* In a list, each row is a link that picks its design. */
static void print_grid(FILE *out, const table *grid, int is_list) {
    fprintf(out, "<div class='scroll%s'><table>\n", is_list ? " list" : "");
    for (size_t i = 0; i < grid->cell_count; i++) {
        size_t row = i / grid->columns, column = i % grid->columns;
        const char *text = as_html(grid->cells[i]);
        if (!column) fputs(row == 0 ? "<thead>" : row == 1 ? "<tbody>" : "", out);
        if (!column) fputs(is_list && row ? format_text("\n<tr class=r%zu>", row) : "\n<tr>", out);
        if (!column && is_list && row) text = format_text("<a href=#d%zu>%s</a>", row, text);
        fprintf(out, "<t%c%s>%s", row ? 'd' : 'h', grid->layout[column] == 'r' ? " class=r" : "",
                text);
    }
    fputs("\n</table></div>\n", out);
}

static void print_prose(FILE *out, const char *lines, const char *attributes) {
    for (char *text = copy_lines(lines); *text;)
        fprintf(out, "<p%s>%s</p>\n", attributes, as_html(take_line(&text)));
}

static void print_designs(FILE *out, const session *run, const results *all) {
    int is_list = all->found || all->lines;
    table grid = estimates_table(run, all);
    fprintf(out, "<h2>%s</h2>\n<div class=pair>\n", all->found ? "Shortlist" : "Estimates");
    if (is_list) {
        fputs("<div class=plot>\n", out);
        print_plot(out, run, all);
        fputs("<p class=aside>The stair is the Pareto front of the designs found, and the bar an "
              "80% interval. Pick a design here or in the table.</p></div>\n",
              out);
    }
    fputs("<div>\n", out);
    print_grid(out, &grid, is_list);
    print_prose(out, estimates_legend(all), " class=aside");
    fputs("</div></div>\n", out);
}

static void print_parts(FILE *out, const session *run, const results *all, size_t index) {
    int count;
    const progsg_part *parts = parts_of(run, point_at(run, all, index), &count);
    table breakdown = breakdown_table(run, parts, count);
    size_t number = all->lines ? all->lines[index] : index + 1;
    fprintf(out, "<section class='of d%zu'>\n<h2>Where %s spends its %s cycles</h2>\n", index + 1,
            all->count > 1 ? format_text("design %zu", number) : "the design",
            format_count(all->estimates[index].cycles));
    print_grid(out, &breakdown, 0);
    print_prose(out, breakdown_legend(run, parts), " class=aside");
    print_prose(out, format_remarks(run, parts, count), "");
    fputs("</section>\n", out);
}

static void print_source(FILE *out, const session *run, const results *all) {
    fputs("<h2>Source</h2>\n<p class=aside>A loop's percentage includes the loops inside it. Its "
          "shade is for its own cycles alone.</p>\n"
          "<p class=aside>0% <span class=key></span> 100%</p>\n",
          out);
    print_listings(out, run, all);
}

static void print_pragmas(FILE *out, const session *run, const results *all, size_t index) {
    results one = {0};
    one.count = 1;
    one.points = point_at(run, all, index);
    table choices = choices_table(run, &one);
    fprintf(out, "<section class='of d%zu'>\n<h2>Pragmas away from their defaults</h2>\n",
            index + 1);
    if (choices.cell_count > choices.columns)
        print_grid(out, &choices, 0);
    else
        fputs("<p>None.</p>\n", out);
    fprintf(out, "<h3>Key</h3>\n<p><code>%s</code></p>\n</section>\n",
            as_html(key_of(run, one.points)));
}

void write_page(const session *run, const results *all) {
    if (all->count > MOST_DESIGNS)
        fail("--html shows at most %d designs, and there are %zu", MOST_DESIGNS, all->count);
    size_t first = 1;
    for (size_t i = all->count; i--;)
        if (point_at(run, all, i) == all->chosen) first = i + 1;
    draft *page = open_draft();
    print_head(page->out, run, all, first);
    fprintf(page->out, "\n<main>\n<h1>%s in %s</h1>\n", as_html(run->info.top),
            as_html(run->given->file));
    print_prose(page->out, format_settings(run), "");
    fputs("<p class=aside>Predicted by progsg " PROGSG_VERSION ", without synthesis.</p>\n",
          page->out);
    print_designs(page->out, run, all);
    for (size_t i = 0; i < all->count; i++) print_parts(page->out, run, all, i);
    print_source(page->out, run, all);
    for (size_t i = 0; run->point_size && i < all->count; i++)
        print_pragmas(page->out, run, all, i);
    fputs("</main>\n</html>\n", page->out);
    const char *text = close_draft(page);
    stage_file(run->given->html, text, strlen(text));
}
