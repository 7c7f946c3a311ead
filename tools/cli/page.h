/* The sections of the --html page. It has no script: whatever has the classes "of" and "dN" shows
 * only while design N is the one picked, by a link to #dN. */
#ifndef CLI_PAGE_H
#define CLI_PAGE_H

#include "session.h"

/* Cycles against area, as SVG. */
void print_plot(FILE *out, const session *run, const results *all);
/* Each file that holds a part, once, over a layer of shading for each design. */
void print_listings(FILE *out, const session *run, const results *all);

#endif
