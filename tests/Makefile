# `make` runs every test: each test_*.c is a program, and each test_*.sh a script.
# `make SANITIZE=1` runs them under AddressSanitizer and UBSan. `make ONLY=parse` runs one.
CFLAGS ?= -O1
WARNINGS = -std=c99 -Wall -Wextra -Wpedantic -Wshadow
BUILD = build
ifdef SANITIZE
BUILD = build/sanitize
CFLAGS += -g -fsanitize=address,undefined -fno-sanitize-recover=all -DPROGSG__EXACT_BLOCKS
endif
ONLY ?= *
PROGRAMS = $(patsubst %.c,$(BUILD)/%,$(wildcard test_$(ONLY).c))
SCRIPTS = $(wildcard test_$(ONLY).sh)

test: $(PROGRAMS) $(if $(SCRIPTS),tools)
	@CC="$(CC)" sh run.sh $(PROGRAMS) $(SCRIPTS)

tools:
	@$(MAKE) -s -C ../tools

$(BUILD)/%: %.c $(wildcard *.h ../progsg.h ../tools/src/*.h ../tools/src/*/*.h)
	@mkdir -p $(BUILD)
	$(CC) $(WARNINGS) $(CFLAGS) -o $@ $< -lm

clean:
	rm -rf build

.PHONY: test tools clean
MAKEFLAGS += --no-print-directory
