/* Text for people: tables and paragraphs that fit the page, and numbers with separators. */
#ifndef CLI_TABLE_H
#define CLI_TABLE_H

#include "system.h"

enum { PAGE_WIDTH = 100, TABLE_GAP = 2 };

typedef struct table {
    const char *layout; /* a letter a column: r right, l left, or s left and shortened to fit */
    const char **cells;
    size_t columns, cell_count;
} table;

table make_table(const char *layout, size_t most_rows);
/* Cells fill the table row by row. text must last. */
void add_cell(table *grid, const char *text);
void print_table(const table *grid);

/* Lines after the first are indented. */
void print_paragraph(const char *text);
/* One for each line of lines. */
void print_paragraphs(const char *lines);
/* In characters, not bytes. */
int text_width(const char *text);
/* Rounded, as in 12,345. */
const char *format_count(double count);

#endif
