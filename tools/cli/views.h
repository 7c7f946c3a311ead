/* The tables of the text report. */
#ifndef CLI_VIEWS_H
#define CLI_VIEWS_H

#include "session.h"

/* A row a design. */
void print_estimates(const session *run, const results *all);
/* A row a parameter, by source line, and a column a design. */
void print_choices(const session *run, const results *all);
/* A row a loop, call and array of one design, then what limits or is refused in them. */
void print_breakdown(const session *run, const int32_t *point);

/* "12" in the main file, and "name.h:12" elsewhere. */
const char *format_line(const session *run, const char *file, int line);
/* The largest share of the device that area takes; *index receives the resource's. */
double fullest_share(const session *run, progsg_area area, int *index);

#endif
