/* embed NAME FILE: writes C that defines NAME as FILE's bytes and NAME_size as their count.
 * The bytes are one string literal, which compilers read many times faster than a list. */
#include <stdio.h>

enum { BYTES_PER_LINE = 64 };

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: embed NAME FILE\n", stderr);
        return 2;
    }
    FILE *file = fopen(argv[2], "rb");
    if (!file) {
        perror(argv[2]);
        return 1;
    }
    printf("#include <stddef.h>\nconst char %s[] = \"", argv[1]);
    size_t count = 0;
    for (int byte = getc(file); byte != EOF; byte = getc(file))
        printf(++count % BYTES_PER_LINE ? "\\%o" : "\\%o\"\n\"", (unsigned)byte);
    printf("\";\nconst size_t %s_size = %zu;\n", argv[1], count);
    int failed = ferror(file) || fflush(stdout) != 0;
    if (failed) perror("embed");
    fclose(file);
    return failed;
}
