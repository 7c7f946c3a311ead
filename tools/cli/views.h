/* The tables and sentences of the reports. */
#ifndef CLI_VIEWS_H
#define CLI_VIEWS_H

#include "session.h"
#include "table.h"

/* A row a design. */
void print_estimates(const session *run, const results *all);
/* A row a parameter, by source line, and a column a design. */
void print_choices(const session *run, const results *all);
/* A row a loop, call and array of one design, then what limits or is refused in them. */
void print_breakdown(const session *run, const int32_t *point);

/* The same, for the page. */
table estimates_table(const session *run, const results *all);
table choices_table(const session *run, const results *all);
table breakdown_table(const session *run, const progsg_part *parts, int count);

/* These give a paragraph a line. */
const char *format_settings(const session *run);
const char *estimates_legend(const results *all);
const char *breakdown_legend(const session *run, const progsg_part *kernel);
const char *format_remarks(const session *run, const progsg_part *parts, int count);

/* How a part is built, what sets its II, and why a pragma on it fails. Each may be "". */
const char *format_form(const progsg_part *part);
const char *format_limit(const progsg_part *part);
const char *format_refusal(const progsg_part *part);
const char *format_share(double part, double whole);

/* "12" in the main file, and "name.h:12" elsewhere. */
const char *format_line(const session *run, const char *file, int line);
/* The largest share of the device that area takes; *index receives the resource's. */
double fullest_share(const session *run, progsg_area area, int *index);

#endif
