# Compiler flags for the tools and the tests. OPENMP is empty where the compiler lacks it.
WARNINGS = -std=c99 -Wall -Wextra -Wpedantic -Wshadow
OPENMP := $(shell echo 'int main(void) { return !omp_get_max_threads(); }' | \
	$(CC) -fopenmp -include omp.h -x c - -o /dev/null 2>/dev/null && echo -fopenmp)
