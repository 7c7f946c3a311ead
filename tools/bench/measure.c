/* measure COMMAND...: runs it, and then prints its seconds and its peak kilobytes on standard
 * error. A child's peak starts at its parent's, so a large Python process cannot measure that
 * itself. */
#define _XOPEN_SOURCE 700
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int main(int count, char **words) {
    if (count < 2) {
        fputs("usage: measure COMMAND...\n", stderr);
        return 2;
    }
    double start = seconds();
    struct rusage usage;
    int status;
    pid_t child = fork();
    if (child == 0) execv(words[1], words + 1);
    if (child <= 0 || waitpid(child, &status, 0) < 0 || getrusage(RUSAGE_CHILDREN, &usage)) {
        perror(words[1]);
        return 2;
    }
    fprintf(stderr, "%f %ld\n", seconds() - start, usage.ru_maxrss);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 2;
}
