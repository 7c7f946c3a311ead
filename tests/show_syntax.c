/* show_syntax tree|lexemes FILE [TOP] prints what the front end makes of a file. */
#include "syntax_text.h"

#include <stdio.h>

static int read_file(void *user, const char *path, const char **text, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file) return 0;
    *text = (const char *)user;
    *size = fread(user, 1, PROGSG__MAX_FILE_BYTES, file);
    fclose(file);
    return 1;
}

int main(int argc, char **argv) {
    static char source[PROGSG__MAX_FILE_BYTES], header[PROGSG__MAX_FILE_BYTES];
    if (argc < 3) return 2;
    reading r = reading_of(argv[2], "");
    if (!read_file(source, argv[2], &r.source, &r.size)) return 2;
    r.wants_lexemes = strcmp(argv[1], "lexemes") == 0;
    r.options.top = argv[3];
    r.options.read = read_file;
    r.options.read_user = header;
    puts(show(&r));
    return r.error.status != PROGSG_OK;
}
