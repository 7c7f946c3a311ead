/* Text for other programs: built in memory, and escaped so that names and source stay text.
 * All results last until the process ends. */
#ifndef CLI_TEXT_H
#define CLI_TEXT_H

#include "system.h"

typedef struct draft {
    FILE *out;
    char *text;
    size_t size;
} draft;

/* Write to its stream; close_draft gives what was written. */
draft *open_draft(void);
const char *close_draft(draft *written);

/* A copy for take_line, without a byte-order mark. */
char *copy_lines(const char *text);
/* Cuts the next line out of *text. A line ends with LF, CRLF or CR. */
char *take_line(char **text);

/* In these, bytes that are not UTF-8 become U+FFFD, as do control characters with no escape. */
void write_json(FILE *out, const char *text); /* with its quotes */
const char *as_json(const char *text);
const char *as_html(const char *text);
const char *as_markdown(const char *text);
const char *as_one_line(const char *text);
/* For GitHub's workflow commands. */
const char *as_annotation_message(const char *text);
const char *as_annotation_property(const char *text);

/* One word of sh, byte for byte. */
const char *as_shell_word(const char *text);

#endif
