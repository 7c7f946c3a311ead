/* A synthesis report in; its kernel, part, clock, latency and resources out.
 *
 * The text tells the kind: merlin.rpt, or Vitis's csynth.xml, csynth.rpt or TOP_csynth.rpt. Columns
 * are found by their titles. Whatever is missing or cut short is an error, never a zero. */
#ifndef PROGSG__REPORT_H
#define PROGSG__REPORT_H

#include "records.h"

typedef struct progsg__report {
    progsg__job *job;
    progsg__place place; /* the file, with no line */
    progsg__flow flow;
    const char *top, *part;
    double clock_ns, clock_slack; /* the period is known to within the slack */
    int has_latency;
    double costs[PROGSG__COSTS], uram;
} progsg__report;

PROGSG__NORETURN static void progsg__report_lacks(const progsg__report *report, const char *what) {
    progsg__fail(report->job, PROGSG_BAD_INPUT, &report->place,
                 "the report has no %s; is it whole, and from a finished synthesis?", what);
}

static const char *progsg__report_after(const progsg__report *report, const char *text,
                                        const char *mark) {
    const char *found = strstr(text, mark);
    if (!found) progsg__report_lacks(report, mark);
    return found + strlen(mark);
}

/* The text up to any of the characters in ends, without spaces around it. */
static const char *progsg__report_word(const progsg__report *report, const char *text,
                                       const char *ends) {
    text += strspn(text, " \t");
    size_t size = strcspn(text, ends);
    while (size && text[size - 1] == ' ') size--;
    return (const char *)memcpy(PROGSG__TEMP(report->job, char, size + 1), text, size);
}

/* The number that text starts with. Its end must be in sight, so that a cut cannot shorten it. */
static double progsg__report_number(const progsg__report *report, const char *text,
                                    const char *what) {
    double value = 0;
    text += strspn(text, " ~");
    int is_negative = *text == '-';
    text += is_negative;
    size_t size = progsg__number_real(text, strspn(text, "0123456789.e+-"), &value);
    if (!size || !text[size] || value >= PROGSG__MAX_MEASURE) progsg__report_lacks(report, what);
    if (text[size] == ',' && progsg__number_digit(text[size + 1]) < 10)
        progsg__fail(report->job, PROGSG_BAD_INPUT, &report->place,
                     "the report's %s has a comma in it; give the file as the tool wrote it", what);
    return is_negative ? -value : value;
}

static int progsg__report_is_dash(const char *text) {
    text += strspn(text, " ");
    return text[0] == '-' && (text[1] == '|' || text[1] == ' ');
}

static double progsg__report_count(const progsg__report *report, const char *text,
                                   const char *what) {
    double count = progsg__report_is_dash(text) ? 0 : progsg__report_number(report, text, what);
    if (count < 0) progsg__report_lacks(report, what);
    return count;
}

static void progsg__report_latency(progsg__report *report, const char *text) {
    text += strspn(text, " ");
    report->has_latency =
        *text != '?' && strncmp(text, "undef", 5) != 0 && !progsg__report_is_dash(text);
    if (report->has_latency)
        report->costs[PROGSG__CYCLES] = progsg__report_count(report, text, "latency");
}

/* ---- Tables. A row is the address of its first bar. ---- */

/* The first row after the line that text is in, or NULL. */
static const char *progsg__table_next(const char *text) {
    return strchr(text + strcspn(text, "\r\n"), '|');
}

/* NULL if the row has no such cell, closed by a bar. */
static const char *progsg__table_cell(const char *row, int column) {
    for (; row && *row == '|'; column--) {
        const char *cell = row + 1;
        row = cell + strcspn(cell, "|\r\n");
        if (!column) return *row == '|' ? cell + strspn(cell, " ") : NULL;
    }
    return NULL;
}

/* The row's cell under the title that starts so, or NULL. */
static const char *progsg__table_find(const char *titles, const char *row, const char *title) {
    const char *cell;
    for (int column = 0; (cell = progsg__table_cell(titles, column)) != NULL; column++)
        if (strncmp(cell, title, strlen(title)) == 0) return progsg__table_cell(row, column);
    return NULL;
}

static const char *progsg__report_cell(const progsg__report *report, const char *titles,
                                       const char *row, const char *title) {
    const char *cell = progsg__table_find(titles, row, title);
    if (!cell) progsg__report_lacks(report, title);
    return cell;
}

/* The next row whose first cell starts so. */
static const char *progsg__report_row(const progsg__report *report, const char *text,
                                      const char *start) {
    for (const char *row = progsg__table_next(text); row; row = progsg__table_next(row)) {
        const char *cell = progsg__table_cell(row, 0);
        if (cell && strncmp(cell, start, strlen(start)) == 0) return row;
    }
    progsg__fail(report->job, PROGSG_BAD_INPUT, &report->place,
                 "the report has no row '%s'; is it whole, and from a finished synthesis?", start);
}

static void progsg__report_area(progsg__report *report, const char *titles, const char *row) {
    for (int cost = PROGSG__LUT; cost < PROGSG__COSTS; cost++) {
        const char *name = progsg__cost_names[cost];
        report->costs[cost] =
            progsg__report_count(report, progsg__report_cell(report, titles, row, name), name);
    }
    const char *uram = progsg__table_find(titles, row, "URAM");
    if (uram) report->uram = progsg__report_count(report, uram, "URAM");
}

/* ---- The kinds ---- */

static const char *progsg__report_line(const progsg__report *report, const char *mark) {
    const char *text = progsg__report_after(report, report->place.file->text, mark);
    return progsg__report_word(report, text, "\r\n");
}

/* The summary has a row for each kernel: top's is read, or else the first. */
static void progsg__report_merlin(progsg__report *report, const char *text, const char *top) {
    const char *titles = progsg__report_row(report, text, "Kernel");
    const char *first = progsg__report_row(report, titles, ""), *row = first;
    const char *end = strstr(first, "====");
    while (row && (!end || row < end) &&
           strcmp(progsg__report_word(report, row + 1, " (|\r\n"), top) != 0)
        row = progsg__table_next(row);
    if (!row || (end && row > end)) row = first;
    const char *platform = progsg__report_line(report, "Target Device:");
    const char *slash = strrchr(platform, '/');
    const char *speed = strstr(text, "Target Fequency:"); /* as older versions spell it */
    speed = progsg__report_after(
        report, speed ? speed : progsg__report_after(report, text, "Target Fr"), ":");
    report->flow = PROGSG__FLOW_MERLIN;
    report->top = progsg__report_word(report, row + 1, " (|\r\n");
    report->part = slash ? slash + 1 : platform;
    double megahertz = fmax(progsg__report_number(report, speed, "target frequency"), 1);
    report->clock_ns = 1000 / megahertz;
    report->clock_slack = report->clock_ns / megahertz;
    progsg__report_latency(report, progsg__report_cell(report, titles, row, "Cycles"));
    progsg__report_area(report, titles, row);
}

/* The first section with that tag, which is the top function's. */
static const char *progsg__report_section(const progsg__report *report, const char *open,
                                          const char *close) {
    const char *start = progsg__report_after(report, report->place.file->text, open);
    size_t size = (size_t)(progsg__report_after(report, start, close) - start);
    return (const char *)memcpy(PROGSG__TEMP(report->job, char, size + 1), start, size);
}

static void progsg__report_xml(progsg__report *report) {
    static const char *const tags[PROGSG__COSTS] = {NULL, "<LUT>", "<FF>", "<DSP", "<BRAM_18K>"};
    const char *given = progsg__report_section(report, "<UserAssignments>", "</UserAssignments>");
    const char *speed =
        progsg__report_section(report, "<PerformanceEstimates>", "</PerformanceEstimates>");
    const char *used = progsg__report_section(report, "<Resources>", "</Resources>");
    report->top =
        progsg__report_word(report, progsg__report_after(report, given, "<TopModelName>"), "<");
    report->part = progsg__report_word(report, progsg__report_after(report, given, "<Part>"), "<");
    report->clock_ns = progsg__report_number(
        report, progsg__report_after(report, given, "<TargetClockPeriod>"), "clock period");
    progsg__report_latency(report, progsg__report_after(report, speed, "<Worst-caseLatency>"));
    for (int cost = PROGSG__LUT; cost < PROGSG__COSTS; cost++) {
        const char *tag = progsg__report_after(report, used, tags[cost]) - 1; /* or <DSP48E> */
        report->costs[cost] = progsg__report_count(report, progsg__report_after(report, tag, ">"),
                                                   progsg__cost_names[cost]);
    }
    const char *uram = strstr(used, "<URAM>");
    if (uram) report->uram = progsg__report_count(report, uram + 6, "URAM");
}

static void progsg__report_module(progsg__report *report, const char *text) {
    const char *titles = progsg__report_row(report, text, "Clock");
    const char *row = progsg__report_row(report, titles, "");
    report->clock_ns = progsg__report_number(
        report, progsg__report_cell(report, titles, row, "Target"), "clock period");
    titles = progsg__report_row(report, progsg__report_after(report, text, "+ Latency"), "min");
    row = progsg__report_row(report, titles, "");
    progsg__report_latency(report, progsg__report_cell(report, titles, row, "max"));
    titles = progsg__report_row(
        report, progsg__report_after(report, text, "== Utilization Estimates"), "Name");
    progsg__report_area(report, titles, progsg__report_row(report, titles, "Total"));
}

/* This kind states no clock. While timing is met, its times are cycles of the period. Otherwise
 * they are cycles of the achieved one, and that plus the slack is the period less Vitis's 27% of
 * uncertainty. With no latency, the slack of a loop is that same budget. */
static void progsg__report_summary(progsg__report *report, const char *text) {
    const char *upper = progsg__report_row(report, text, "Modules");
    const char *titles = progsg__report_row(report, upper, "& Loops");
    const char *row = progsg__report_row(report, titles, "+");
    progsg__report_latency(report, progsg__report_cell(report, titles, row, "(cycles)"));
    progsg__report_area(report, titles, row);
    double cycles = report->costs[PROGSG__CYCLES], period = 0;
    if (cycles > 0)
        period = progsg__report_number(report, progsg__report_cell(report, titles, row, "(ns)"),
                                       "latency in ns") /
                 cycles;
    else
        row = progsg__report_row(report, row, "o ");
    double slack =
        progsg__report_number(report, progsg__report_cell(report, titles, row, "Slack"), "slack");
    int is_late = cycles > 0 && slack < -0.27 * period;
    report->clock_ns = cycles > 0 && !is_late ? period : (period + slack) / 0.73;
    report->clock_slack = 0.01 + 0.001 * period;
}

static void progsg__report_check(const progsg__report *report, const progsg_space *space) {
    progsg__job *job = report->job;
    const progsg__target *target = &space->target;
    const char *top = progsg_space_info(space).top, *part;
    const progsg__device *device = progsg__target_find_device(report->part, &part);
    if (report->flow != target->flow)
        progsg__fail(job, PROGSG_BAD_INPUT, &report->place,
                     "this is a report of %s, and the target is %s; give %s, or another --target",
                     report->flow == PROGSG__FLOW_MERLIN ? "Merlin" : "Vitis", target->name,
                     report->flow == PROGSG__FLOW_MERLIN ? "csynth.xml" : "merlin.rpt");
    if (strcmp(report->top, top) != 0)
        progsg__fail(job, PROGSG_BAD_INPUT, &report->place,
                     "the report is for the function '%s', not '%s'", report->top, top);
    if (!device || strcmp(device->name, target->device) != 0)
        progsg__fail(job, PROGSG_BAD_INPUT, &report->place,
                     "the report is for the part %s, not the %s (--device)", report->part,
                     target->device);
    if (!progsg__same_clock(report->clock_ns, target->clock_ns) &&
        fabs(report->clock_ns - target->clock_ns) > report->clock_slack)
        progsg__fail(job, PROGSG_BAD_INPUT, &report->place,
                     "the report is for a clock of %.2f ns, not %.2f (--clock)", report->clock_ns,
                     target->clock_ns);
}

/* Fails unless the report is for the space's flow, kernel, device and clock. */
PROGSG__FN progsg__report progsg__report_read(progsg__job *job, const progsg_space *space,
                                              progsg_text source) {
    progsg__report report;
    memset(&report, 0, sizeof report);
    report.job = job;
    report.flow = PROGSG__FLOW_VITIS;
    report.place.file = progsg__text_file(
        job, &job->scratch, source.name ? source.name : "<report>", source.data, source.size);
    const char *text = report.place.file->text;
    const char *summary = strstr(text, "Synthesis Summary Report of '");
    const char *name = summary ? summary : strstr(text, "HLS Report for '");
    if (strstr(text, "<profile>")) {
        progsg__report_xml(&report);
    } else if (name) {
        report.top = progsg__report_word(&report, strchr(name, '\'') + 1, "'\r\n");
        report.part = progsg__report_line(&report, "Target device:");
        (summary ? progsg__report_summary : progsg__report_module)(&report, text);
    } else if (strstr(text, "Target Device:")) {
        progsg__report_merlin(&report, text, progsg_space_info(space).top);
    } else {
        progsg__fail(job, PROGSG_BAD_INPUT, &report.place,
                     "this is not a merlin.rpt, csynth.xml, csynth.rpt or TOP_csynth.rpt");
    }
    progsg__report_check(&report, space);
    return report;
}

#endif
