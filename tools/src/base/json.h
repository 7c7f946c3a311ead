/* JSON: a file's text in, a tree of values out, each with its place; and a writer of strings.
 * The tree lives in the job's scratch arena. */
#ifndef PROGSG__JSON_H
#define PROGSG__JSON_H

#include "number.h"
#include "text.h"

enum { PROGSG__JSON_MAX_DEPTH = 64 };

typedef enum progsg__json_kind {
    PROGSG__JSON_NULL,
    PROGSG__JSON_BOOL,
    PROGSG__JSON_NUMBER,
    PROGSG__JSON_STRING,
    PROGSG__JSON_ARRAY,
    PROGSG__JSON_OBJECT
} progsg__json_kind;

typedef struct progsg__json {
    progsg__json_kind kind;
    int32_t count;    /* items or members; of a string, its bytes */
    double number;    /* a BOOL is 0 or 1 */
    const char *text; /* STRING, decoded to UTF-8 */
    const char *key;  /* of an object's member */
    const struct progsg__json *first, *next;
    progsg__place place, key_place;
} progsg__json;

typedef struct progsg__json_reader {
    progsg__job *job;
    progsg__place at;
} progsg__json_reader;

/* What other formats allow at a place where JSON does not; "" if it is none of that. */
static const char *progsg__json_cause(progsg__place at) {
    static const char *const causes[][2] = {{"/", "; remove the comment"},
                                            {"#", "; remove the comment"},
                                            {"`", "; remove the Markdown fence"},
                                            {"'", "; use double quotes"},
                                            {"NaN", "; write null or a number"},
                                            {"Inf", "; write null or a number"},
                                            {"None", "; write null"},
                                            {"True", "; write true"},
                                            {"False", "; write false"},
                                            {"<<<<<<<", "; resolve the merge conflict"}};
    const char *text = at.file->text + at.offset;
    if (!*text) return ", but the file ends";
    for (int i = 0; i < PROGSG__COUNT(causes); i++)
        if (strncmp(text, causes[i][0], strlen(causes[i][0])) == 0) return causes[i][1];
    if (*text & 0x80) return "; retype this character, which is not ASCII";
    if (*text != '}' && *text != ']') return "";
    while (text > at.file->text && strchr(" \t\r\n", text[-1])) text--;
    return text > at.file->text && text[-1] == ',' ? "; remove the comma before this" : "";
}

PROGSG__NORETURN static void progsg__json_expected(const progsg__json_reader *reader,
                                                   const char *what) {
    progsg__fail(reader->job, PROGSG_BAD_INPUT, &reader->at, "invalid JSON: expected %s%s", what,
                 progsg__json_cause(reader->at));
}

/* Skips white space and gives the text after it. */
static const char *progsg__json_peek(progsg__json_reader *reader) {
    const char *text = reader->at.file->text;
    while (text[reader->at.offset] && strchr(" \t\r\n", text[reader->at.offset]))
        progsg__text_advance(&reader->at);
    return text + reader->at.offset;
}

static int progsg__json_take(progsg__json_reader *reader, const char *word) {
    if (strncmp(progsg__json_peek(reader), word, strlen(word)) != 0) return 0;
    reader->at.offset += (int32_t)strlen(word);
    return 1;
}

/* Reads the four digits after \u. */
static uint32_t progsg__json_hex(progsg__json_reader *reader) {
    uint32_t code = 0;
    for (int i = 0; i < 4; i++, reader->at.offset++) {
        int digit = progsg__number_digit(reader->at.file->text[reader->at.offset]);
        if (digit == 16) progsg__json_expected(reader, "four hexadecimal digits after \\u");
        code = code * 16 + (uint32_t)digit;
    }
    return code;
}

/* Decodes a \u escape, or a surrogate pair of them, and returns the number of bytes written. */
static int32_t progsg__json_unicode(progsg__json_reader *reader, char *out) {
    uint32_t code = progsg__json_hex(reader);
    if ((code & 0xFC00) == 0xD800 &&
        strncmp(reader->at.file->text + reader->at.offset, "\\u", 2) == 0) {
        reader->at.offset += 2;
        uint32_t low = progsg__json_hex(reader);
        if ((low & 0xFC00) == 0xDC00) code = 0x10000 + ((code & 0x3FF) << 10) + (low & 0x3FF);
    }
    if (!code || (code >= 0xD800 && code < 0xE000))
        progsg__json_expected(reader, "a \\u escape that is a character");
    int32_t size = 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    for (int32_t i = size - 1; i > 0; i--, code >>= 6) out[i] = (char)(0x80 | (code & 0x3F));
    out[0] = (char)(size == 1 ? code : ((0xF00u >> size) & 0xFF) | code);
    return size;
}

/* Reads on from an opening quote that has been taken. */
static const char *progsg__json_string(progsg__json_reader *reader, int32_t *size) {
    static const char escapes[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *text = reader->at.file->text;
    int32_t end = reader->at.offset;
    while (text[end] && text[end] != '"') end += text[end] == '\\' && text[end + 1] ? 2 : 1;
    char *out = PROGSG__TEMP(reader->job, char, end - reader->at.offset + 1);
    for (*size = 0; text[reader->at.offset] != '"';) {
        char letter = text[reader->at.offset];
        if ((unsigned char)letter < ' ') progsg__json_expected(reader, "a closing quote");
        reader->at.offset++;
        if (letter != '\\') {
            out[(*size)++] = letter;
            continue;
        }
        letter = text[reader->at.offset];
        const char *escape = letter ? strchr(escapes, letter) : NULL;
        if (!escape && letter != 'u') progsg__json_expected(reader, "an escape after \\");
        reader->at.offset++;
        if (escape)
            out[(*size)++] = meanings[escape - escapes];
        else
            *size += progsg__json_unicode(reader, out + *size);
    }
    reader->at.offset++;
    return out;
}

static double progsg__json_number(progsg__json_reader *reader) {
    int negative = progsg__json_take(reader, "-");
    const char *text = reader->at.file->text + reader->at.offset;
    double value = 0;
    size_t size = progsg__number_real(text, strspn(text, "0123456789.eE+-"), &value);
    if (!size) progsg__json_expected(reader, "a value");
    reader->at.offset += (int32_t)size;
    return negative ? -value : value;
}

static progsg__json *progsg__json_value(progsg__json_reader *reader, int depth);

/* members: string ":" value ("," string ":" value)* "}"      items: value ("," value)* "]" */
static void progsg__json_children(progsg__json_reader *reader, progsg__json *parent, int depth) {
    int is_object = parent->kind == PROGSG__JSON_OBJECT;
    const progsg__json **link = &parent->first;
    if (depth >= PROGSG__JSON_MAX_DEPTH)
        progsg__fail(reader->job, PROGSG_OVER_LIMIT, &parent->place,
                     "JSON is nested more than %d deep", PROGSG__JSON_MAX_DEPTH);
    if (progsg__json_take(reader, is_object ? "}" : "]")) return;
    do {
        const char *key = NULL;
        int32_t key_size;
        progsg__json_peek(reader);
        progsg__place key_place = reader->at;
        if (is_object) {
            if (!progsg__json_take(reader, "\""))
                progsg__json_expected(reader, "a name in double quotes");
            key = progsg__json_string(reader, &key_size);
            if (!progsg__json_take(reader, ":")) progsg__json_expected(reader, "':'");
        }
        progsg__json *child = progsg__json_value(reader, depth + 1);
        child->key = key;
        child->key_place = key_place;
        *link = child;
        link = &child->next;
        parent->count++;
    } while (progsg__json_take(reader, ","));
    if (!progsg__json_take(reader, is_object ? "}" : "]"))
        progsg__json_expected(reader, is_object ? "',' or '}'" : "',' or ']'");
}

static progsg__json *progsg__json_value(progsg__json_reader *reader, int depth) {
    progsg__json *value = PROGSG__TEMP(reader->job, progsg__json, 1);
    char first = *progsg__json_peek(reader);
    value->place = reader->at;
    if (progsg__json_take(reader, "{") || progsg__json_take(reader, "[")) {
        value->kind = first == '{' ? PROGSG__JSON_OBJECT : PROGSG__JSON_ARRAY;
        progsg__json_children(reader, value, depth);
    } else if (progsg__json_take(reader, "\"")) {
        value->kind = PROGSG__JSON_STRING;
        value->text = progsg__json_string(reader, &value->count);
    } else if (progsg__json_take(reader, "true") || progsg__json_take(reader, "false")) {
        value->kind = PROGSG__JSON_BOOL;
        value->number = first == 't';
    } else if (!progsg__json_take(reader, "null")) {
        value->kind = PROGSG__JSON_NUMBER;
        value->number = progsg__json_number(reader);
    }
    return value;
}

PROGSG__FN const progsg__json *progsg__json_read(progsg__job *job, const progsg__file *file) {
    progsg__json_reader reader = {job, progsg__text_start(file)};
    const progsg__json *root = progsg__json_value(&reader, 0);
    progsg__json_peek(&reader);
    if (reader.at.offset < file->size) progsg__json_expected(&reader, "the end of the file");
    return root;
}

/* NULL when object is NULL, is no object or has no such member. It scans, so walk large ones. */
PROGSG__FN const progsg__json *progsg__json_member(const progsg__json *object, const char *key) {
    const progsg__json *member = object ? object->first : NULL;
    while (member && !(member->key && strcmp(member->key, key) == 0)) member = member->next;
    return member;
}

/* Writes text in quotes. */
PROGSG__FN void progsg__write_json_string(progsg__writer *out, const char *text) {
    progsg__write(out, "\"");
    for (; *text; text++) {
        int code = (unsigned char)*text;
        if (code < ' ')
            progsg__write(out, "\\u00%d%c", code / 16, "0123456789abcdef"[code % 16]);
        else
            progsg__write(out, code == '"' || code == '\\' ? "\\%c" : "%c", code);
    }
    progsg__write(out, "\"");
}

#endif
