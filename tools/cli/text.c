#define _XOPEN_SOURCE 700

#include "text.h"

#include <stdlib.h>
#include <string.h>

#define REPLACEMENT "\xEF\xBF\xBD"

draft *open_draft(void) {
    draft *fresh = (draft *)allocate(1, sizeof *fresh);
    fresh->out = open_memstream(&fresh->text, &fresh->size);
    if (!fresh->out) fail("out of memory");
    return fresh;
}

const char *close_draft(draft *written) {
    if (ferror(written->out) || fclose(written->out) != 0) fail("out of memory");
    char *text = (char *)memcpy(allocate(written->size + 1, 1), written->text, written->size);
    free(written->text);
    return text;
}

char *copy_lines(const char *text) {
    return format_text("%s", text + (strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0));
}

char *take_line(char **text) {
    char *line = *text, *end = line + strcspn(line, "\r\n");
    *text = end + (*end != 0) + (end[0] == '\r' && end[1] == '\n');
    *end = 0;
    return line;
}

/* The size of the valid UTF-8 sequence that text starts with, or 0. */
static int sequence_size(const unsigned char *text) {
    static const unsigned long least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (text[0] < 0x80) return 1;
    if (text[0] < 0xC0 || text[0] > 0xF4) return 0;
    int size = text[0] < 0xE0 ? 2 : text[0] < 0xF0 ? 3 : 4;
    unsigned long code = text[0] & (0x7Fu >> size);
    for (int i = 1; i < size; i++) {
        if ((text[i] & 0xC0) != 0x80) return 0;
        code = code << 6 | (text[i] & 0x3Fu);
    }
    return code >= least[size] && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF) ? size : 0;
}

/* format makes the escape of each ASCII character in special from its code. */
static const char *escape(const char *text, const char *special, const char *format) {
    draft *escaped = open_draft();
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        int size = sequence_size(at), is_control = *at < ' ' || *at == 0x7F;
        if (strchr(special, *at))
            fprintf(escaped->out, format, *at);
        else if (!size || is_control)
            fputs(REPLACEMENT, escaped->out);
        else
            fwrite(at, 1, (size_t)size, escaped->out);
        at += size ? size : 1;
    }
    return close_draft(escaped);
}

void write_json(FILE *out, const char *text) {
    const unsigned char *at = (const unsigned char *)text;
    fputc('"', out);
    while (*at) {
        const unsigned char *plain = at;
        while (*at >= ' ' && *at != '"' && *at != '\\' && sequence_size(at))
            at += sequence_size(at);
        fwrite(plain, 1, (size_t)(at - plain), out);
        if (!*at) break;
        fprintf(out, "\\u%04x", *at < 0x80 ? *at : 0xFFFDu);
        at++;
    }
    fputc('"', out);
}

const char *as_json(const char *text) {
    draft *quoted = open_draft();
    write_json(quoted->out, text);
    return close_draft(quoted);
}

const char *as_html(const char *text) {
    return escape(text, "&<>\"'\t", "&#%d;");
}

const char *as_markdown(const char *text) {
    return escape(text, "\\`*_[]<>|&~$#@", "\\%c");
}

const char *as_one_line(const char *text) {
    return escape(text, "", "%c");
}

const char *as_annotation_message(const char *text) {
    return escape(text, "%\r\n", "%%%02X");
}

const char *as_annotation_property(const char *text) {
    return escape(text, "%\r\n:,", "%%%02X");
}

const char *as_shell_word(const char *text) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=./";
    if (*text && !text[strspn(text, plain)]) return text;
    draft *word = open_draft();
    fputc('\'', word->out);
    for (; *text; text++) fprintf(word->out, *text == '\'' ? "'\\%c'" : "%c", *text);
    fputc('\'', word->out);
    return close_draft(word);
}
