/* pack ROOT: writes ROOT to standard output with each #include "..." replaced by its file, once. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FILES = 256, MAX_PATH = 256, MAX_LINE = 4096 };

typedef struct packed_files {
    char paths[MAX_FILES][MAX_PATH];
    int count;
} packed_files;

static void die(const char *problem, const char *path) {
    fprintf(stderr, "pack: %s: %s\n", path, problem);
    exit(1);
}

/* Writes the path of name, which is relative to the file from, without "..". */
static void resolve(char *path, const char *from, const char *name, int name_size) {
    int folder = (int)strlen(from);
    for (;; name += 3, name_size -= 3, folder--) {
        while (folder > 0 && from[folder - 1] != '/') folder--;
        if (folder == 0 || strncmp(name, "../", 3) != 0) break;
    }
    if (snprintf(path, MAX_PATH, "%.*s%.*s", folder, from, name_size, name) >= MAX_PATH)
        die("an included path is too long", from);
}

static void pack(packed_files *packed, const char *path) {
    static const char directive[] = "#include \"";
    char line[MAX_LINE], included[MAX_PATH];
    for (int i = 0; i < packed->count; i++)
        if (strcmp(packed->paths[i], path) == 0) return;
    if (packed->count == MAX_FILES) die("too many files", path);
    snprintf(packed->paths[packed->count++], MAX_PATH, "%s", path);
    FILE *file = fopen(path, "r");
    if (!file) die("cannot open", path);
    while (fgets(line, sizeof line, file)) {
        if (strncmp(line, directive, strlen(directive)) != 0) {
            fputs(line, stdout);
            continue;
        }
        const char *name = line + strlen(directive);
        resolve(included, path, name, (int)strcspn(name, "\""));
        pack(packed, included);
    }
    fclose(file);
}

int main(int argc, char **argv) {
    static packed_files packed;
    if (argc != 2) die("pack ROOT", "usage");
    puts("/* Packed from tools/src/ by `make -C tools header`. Edit the parts there. */");
    pack(&packed, argv[1]);
    return fflush(stdout) != 0;
}
