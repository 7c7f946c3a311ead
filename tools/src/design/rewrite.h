/* Rewrites a source file: edits at byte offsets in, the edited text out. Everything else is copied
 * as it stands, and new lines take the file's line ends and the indentation around them. */
#ifndef PROGSG__REWRITE_H
#define PROGSG__REWRITE_H

#include "../base/text.h"
#include "../front/syntax.h"

/* That of the line that holds an offset, and some steps more. */
typedef struct progsg__indent {
    int32_t offset, steps;
} progsg__indent;

typedef struct progsg__edit {
    int32_t begin, end; /* the bytes that text replaces */
    int32_t rank;       /* orders edits with the same begin */
    int32_t is_line;    /* text stands on a line of its own */
    progsg__indent indent;
    const char *text;
} progsg__edit;

typedef struct progsg__rewrite {
    progsg__job *job;
    const progsg__file *file;
    progsg__edit *edits;
    int32_t edit_count;
} progsg__rewrite;

/* ---- Lines ---- */

static int progsg__rewrite_is_break(char letter) {
    return letter == '\n' || letter == '\r';
}

static int32_t progsg__rewrite_skip(const progsg__file *file, int32_t at, const char *letters) {
    return at + (int32_t)strspn(file->text + at, letters);
}

PROGSG__FN int32_t progsg__rewrite_skip_back(const progsg__file *file, int32_t at,
                                             const char *letters) {
    while (at > 0 && strchr(letters, file->text[at - 1])) at--;
    return at;
}

/* After a line that ends in a backslash, none starts. */
static int progsg__rewrite_starts_line(const progsg__file *file, int32_t at) {
    const char *text = file->text;
    if (at <= progsg__text_start(file).offset) return 1;
    if (!progsg__rewrite_is_break(text[--at])) return 0;
    at -= at > 0 && text[at] == '\n' && text[at - 1] == '\r';
    return at == 0 || text[at - 1] != '\\';
}

/* The start of the next line, or the end of the file. */
static int32_t progsg__rewrite_next_line(const progsg__file *file, int32_t at) {
    at += (int32_t)strcspn(file->text + at, "\r\n");
    return at + (file->text[at] != 0) + (strncmp(file->text + at, "\r\n", 2) == 0);
}

/* The end of the line, when only blanks and whole comments lie before it; otherwise at itself. */
static int32_t progsg__rewrite_line_end(const progsg__file *file, int32_t at) {
    const char *text = file->text;
    int32_t end = progsg__rewrite_skip(file, at, " \t");
    while (text[end] == '/' && text[end + 1] == '*') {
        for (end += 2; text[end] != '*' || text[end + 1] != '/'; end++)
            if (!text[end] || progsg__rewrite_is_break(text[end])) return at;
        end = progsg__rewrite_skip(file, end + 2, " \t");
    }
    if (text[end] == '/' && text[end + 1] == '/') end += (int32_t)strcspn(text + end, "\r\n");
    int32_t last = progsg__rewrite_skip_back(file, end, " \t");
    return progsg__rewrite_is_break(text[end]) && last && text[last - 1] != '\\' ? end : at;
}

/* What the line from at does to the depth of conditionals: 1 for #if and -1 for #endif. */
static int progsg__rewrite_conditional(const progsg__file *file, int32_t at) {
    at = progsg__rewrite_skip(file, at, " \t");
    if (file->text[at] != '#') return 0;
    const char *name = file->text + progsg__rewrite_skip(file, at + 1, " \t");
    return (strncmp(name, "if", 2) == 0) - (strncmp(name, "endif", 5) == 0);
}

/* The depth of conditionals at end, from 0 at begin; *least receives the lowest on the way. */
static int progsg__rewrite_depth(const progsg__file *file, int32_t begin, int32_t end, int *least) {
    int depth = *least = 0;
    for (int32_t at = begin + 1; at < end; at++) {
        if (!progsg__rewrite_is_break(file->text[at - 1])) continue;
        depth += progsg__rewrite_conditional(file, at);
        *least = PROGSG__MIN(*least, depth);
    }
    return depth;
}

/* ---- Edits; their texts must outlast the rewrite ---- */

PROGSG__FN progsg__edit *progsg__rewrite_replace(progsg__rewrite *rewrite, int32_t begin,
                                                 int32_t end, const char *text) {
    progsg__edit *edit = PROGSG__APPEND(rewrite->job, &rewrite->job->scratch, progsg__edit,
                                        rewrite->edits, rewrite->edit_count);
    edit->begin = begin;
    edit->end = end;
    edit->rank = rewrite->edit_count;
    edit->text = text;
    return edit;
}

static progsg__edit *progsg__rewrite_line(progsg__rewrite *rewrite, int32_t at, const char *text,
                                          progsg__indent indent) {
    progsg__edit *edit = progsg__rewrite_replace(rewrite, at, at, text);
    edit->is_line = 1;
    edit->indent = indent;
    return edit;
}

/* Removes some text, with its line if nothing else is on that. */
PROGSG__FN void progsg__rewrite_remove(progsg__rewrite *rewrite, int32_t begin, int32_t end) {
    const progsg__file *file = rewrite->file;
    int32_t first = progsg__rewrite_skip_back(file, begin, " \t");
    int32_t last = progsg__rewrite_skip(file, end, " \t");
    if (progsg__rewrite_starts_line(file, first) && progsg__rewrite_is_break(file->text[last]))
        progsg__rewrite_replace(rewrite, first, progsg__rewrite_next_line(file, last), "");
    else
        progsg__rewrite_replace(rewrite, begin, last, "");
}

/* Puts a line before the token at an offset. */
PROGSG__FN void progsg__rewrite_before(progsg__rewrite *rewrite, int32_t at, const char *text,
                                       int32_t steps) {
    progsg__indent indent = {at, steps};
    progsg__rewrite_line(rewrite, progsg__rewrite_skip_back(rewrite->file, at, " \t"), text,
                         indent);
}

/* Puts a line after the token that ends at an offset. A block's first line is indented as the one
 * that follows it. */
PROGSG__FN void progsg__rewrite_after(progsg__rewrite *rewrite, int32_t at, const char *text,
                                      int32_t steps) {
    const progsg__file *file = rewrite->file;
    int32_t end = progsg__rewrite_line_end(file, at);
    int opens_block = file->text[at - 1] != ';';
    progsg__indent indent = {at, steps + opens_block};
    if (opens_block && progsg__rewrite_is_break(file->text[end])) {
        indent.offset = progsg__rewrite_skip(file, end, " \t\r\n");
        indent.steps = 0;
    }
    progsg__rewrite_line(rewrite, end, text, indent);
}

/* Where a body without braces would open. Its braces stay out of the branches of conditionals, so
 * that they pair up whichever branch is taken. */
PROGSG__FN int32_t progsg__rewrite_opening(const progsg__file *file, const progsg__span *span) {
    int least;
    progsg__rewrite_depth(file, span->header_end, span->body_begin, &least);
    return least < 0 ? span->body_begin : span->header_end;
}

/* Gives a loop's body braces. Its first lines then go after progsg__rewrite_opening. */
PROGSG__FN void progsg__rewrite_brace(progsg__rewrite *rewrite, const progsg__span *span,
                                      int32_t steps) {
    const progsg__file *file = rewrite->file;
    int32_t open = progsg__rewrite_opening(file, span);
    int32_t close = progsg__rewrite_line_end(file, span->body_end);
    int least, depth = progsg__rewrite_depth(file, open, span->body_end, &least) - least;
    progsg__rewrite_replace(rewrite, open, open, open == span->header_end ? " {" : "{");
    for (; depth > 0; depth--) {
        int32_t at = progsg__rewrite_skip(file, close, " \t\r\n");
        const char *name = file->text + progsg__rewrite_skip(file, at, "# \t");
        if (file->text[at] != '#' ||
            (strncmp(name, "el", 2) != 0 && strncmp(name, "endif", 5) != 0))
            break;
        for (int left = 1; at < file->size && (left += progsg__rewrite_conditional(file, at)) > 0;)
            at = progsg__rewrite_next_line(file, at);
        close = progsg__rewrite_line_end(file, at + (int32_t)strcspn(file->text + at, "/\r\n"));
    }
    progsg__indent indent = {span->begin, steps};
    progsg__rewrite_line(rewrite, close, "}", indent)->rank = -span->begin; /* inner ones first */
}

/* ---- The result ---- */

static int progsg__rewrite_compare(const void *left, const void *right) {
    const progsg__edit *a = (const progsg__edit *)left, *b = (const progsg__edit *)right;
    return a->begin != b->begin ? a->begin - b->begin : a->rank - b->rank;
}

/* The line's start is looked for nearby only, so that a file on one line stays quick. */
static void progsg__rewrite_indent(progsg__writer *out, const progsg__file *file,
                                   progsg__indent indent) {
    int32_t at = indent.offset, first = PROGSG__MAX(progsg__text_start(file).offset, at - 1024);
    while (at > first && !progsg__rewrite_is_break(file->text[at - 1])) at--;
    progsg__write_bytes(out, file->text + at, strspn(file->text + at, " \t"));
    while (indent.steps--) progsg__write(out, "%s", file->text[at] == '\t' ? "\t" : "    ");
}

PROGSG__FN void progsg__rewrite_write(progsg__rewrite *rewrite, progsg__writer *out) {
    const progsg__file *file = rewrite->file;
    const char *first_break = file->text + strcspn(file->text, "\r\n");
    const char *eol = *first_break != '\r' ? "\n" : first_break[1] == '\n' ? "\r\n" : "\r";
    const progsg__edit *open_line = NULL; /* the last thing written, which needs a line end */
    int32_t at = 0;
    progsg__rewrite_replace(rewrite, file->size, file->size, "");
    qsort(rewrite->edits, (size_t)rewrite->edit_count, sizeof(progsg__edit),
          progsg__rewrite_compare);
    for (const progsg__edit *edit = rewrite->edits; edit < rewrite->edits + rewrite->edit_count;
         edit++) {
        if (edit->begin < edit->end && edit->end <= at) continue; /* again, for another instance */
        int32_t next = progsg__rewrite_skip(file, at, " \t");
        if (open_line && !(edit->is_line && edit->begin <= next)) {
            if (!progsg__rewrite_is_break(file->text[next])) {
                progsg__write(out, "%s", eol);
                progsg__rewrite_indent(out, file, open_line->indent);
                at = next;
            }
            open_line = NULL;
        }
        if (edit->begin > at && !open_line)
            progsg__write_bytes(out, file->text + at, (size_t)(edit->begin - at));
        at = PROGSG__MAX(at, edit->end);
        int is_fresh =
            !open_line && progsg__rewrite_starts_line(file, at) &&
            (edit == rewrite->edits || edit[-1].is_line || edit[-1].end < at || !*edit[-1].text);
        if (edit->is_line) {
            progsg__write(out, "%s", is_fresh ? "" : eol);
            progsg__rewrite_indent(out, file, edit->indent);
            open_line = is_fresh ? NULL : edit;
        }
        progsg__write(out, "%s%s", edit->text, edit->is_line && is_fresh ? eol : "");
    }
}

#endif
