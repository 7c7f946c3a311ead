/* A text that is not C, such as JSON, Tcl or a report: its bytes in, a file with places out.
 * It may have a byte-order mark and any line ends, and never holds a zero byte. */
#ifndef PROGSG__TEXT_H
#define PROGSG__TEXT_H

#include "job.h"

enum { PROGSG__MAX_TEXT_FILE = 1 << 28 };

/* Copies a text into arena, as a file that places can refer to. */
PROGSG__FN const progsg__file *progsg__text_file(progsg__job *job, progsg__arena *arena,
                                                 const char *name, const char *text, size_t size) {
    if (size > PROGSG__MAX_TEXT_FILE)
        progsg__fail(job, PROGSG_OVER_LIMIT, NULL, "%s is larger than 256 MiB", name);
    progsg__file *file = (progsg__file *)progsg__push(job, arena, 1, sizeof *file);
    char *copy = (char *)progsg__push(job, arena, size + strlen(name) + 2, 1);
    file->text = (const char *)memcpy(copy, text, size);
    file->name = (const char *)memcpy(copy + size + 1, name, strlen(name) + 1);
    file->size = (int32_t)size;
    progsg__place start = {file, 0, 1};
    if (memchr(copy, 0, size))
        progsg__fail(job, PROGSG_BAD_INPUT, &start, "this is UTF-16 or not text; save it as UTF-8");
    return file;
}

/* The place of a file's first character, after any byte-order mark. */
PROGSG__FN progsg__place progsg__text_start(const progsg__file *file) {
    progsg__place place = {file, strncmp(file->text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0, 1};
    return place;
}

/* Moves over one byte, and counts lines. */
PROGSG__FN void progsg__text_advance(progsg__place *place) {
    const char *at = place->file->text + place->offset++;
    place->line += at[0] == '\n' || (at[0] == '\r' && at[1] != '\n');
}

#endif
