/* What progsg check found for each kernel, and its reports. */
#ifndef CLI_CHECK_H
#define CLI_CHECK_H

#include "session.h"

/* The files of the verdict's causes start at the current folder. */
typedef struct finding {
    const char *file;
    progsg_info info;
    progsg_verdict verdict;
} finding;

/* Prints the report that was asked for, and writes the Markdown. */
void report_findings(const options *given, const finding *findings, int count);

#endif
