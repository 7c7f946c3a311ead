#include "table.h"

#include "text.h"

#include <math.h>
#include <string.h>

enum { SHORTEST_COLUMN = 14 };

static int starts_character(char byte) {
    return (byte & 0xC0) != 0x80;
}

int text_width(const char *text) {
    int width = 0;
    for (; *text; text++) width += starts_character(*text);
    return width;
}

const char *format_count(double count) {
    char digits[24], grouped[32];
    if (count >= 1e12) return format_text("%.3e", count);
    int size = snprintf(digits, sizeof digits, "%.0f", round(count)), at = 0;
    for (int i = 0; i < size; i++) {
        if (i && (size - i) % 3 == 0) grouped[at++] = ',';
        grouped[at++] = digits[i];
    }
    return format_text("%.*s", at, grouped);
}

table make_table(const char *layout, size_t most_rows) {
    table grid = {layout, NULL, strlen(layout), 0};
    grid.cells = (const char **)allocate(most_rows, grid.columns * sizeof *grid.cells);
    return grid;
}

void add_cell(table *grid, const char *text) {
    grid->cells[grid->cell_count++] = text;
}

static int *column_widths(const table *grid) {
    int *widths = (int *)allocate(grid->columns, sizeof *widths), total = -TABLE_GAP;
    for (size_t i = 0; i < grid->cell_count; i++) {
        int width = text_width(grid->cells[i]);
        if (width > widths[i % grid->columns]) widths[i % grid->columns] = width;
    }
    for (size_t c = 0; c < grid->columns; c++) total += widths[c] + TABLE_GAP;
    for (size_t c = 0; c < grid->columns; c++)
        for (; grid->layout[c] == 's' && total > PAGE_WIDTH && widths[c] > SHORTEST_COLUMN; total--)
            widths[c]--;
    return widths;
}

static const char *shorten(const char *text, int width) {
    int size = 0;
    if (text_width(text) <= width) return text;
    for (int kept = 0; kept < width - 2 || !starts_character(text[size]); size++)
        kept += starts_character(text[size]);
    return format_text("%.*s..", size, text);
}

void print_table(const table *grid) {
    const int *widths = column_widths(grid);
    int pending = 0; /* spaces wait for text after them, so that no line ends with any */
    for (size_t i = 0; i < grid->cell_count; i++) {
        size_t c = i % grid->columns;
        const char *text = shorten(grid->cells[i], widths[c]);
        int padding = widths[c] - text_width(text), is_right = grid->layout[c] == 'r';
        if (is_right) pending += padding;
        if (*text) printf("%*s%s", pending, "", text);
        pending = (*text ? 0 : pending) + (is_right ? 0 : padding) + TABLE_GAP;
        if (c + 1 < grid->columns) continue;
        putchar('\n');
        pending = 0;
    }
}

void print_paragraph(const char *text) {
    for (int column = 0; *text;) {
        int size = (int)strcspn(text, " ");
        if (column && column + 1 + size > PAGE_WIDTH) column = printf("\n ") - 1;
        column += printf("%s%.*s", column ? " " : "", size, text);
        text += size + (text[size] != 0);
    }
    putchar('\n');
}

void print_paragraphs(const char *lines) {
    for (char *text = copy_lines(lines); *text;) print_paragraph(take_line(&text));
}
