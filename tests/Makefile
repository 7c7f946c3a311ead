# `make` runs every test: each test_*.c is a program, and each test_*.sh a script. They need a C
# compiler and sh, and with -j run side by side. portable/packages.txt lists what the other targets
# need on Debian.
#
#   make ONLY="parse api"   runs some
#   make SANITIZE=1         runs them, and the command, under AddressSanitizer and UBSan
#   make limits             inputs past each limit, under caps on memory, stack and CPU time
#   make portable           other compilers, C libraries, CPUs and flags; ONLY="tcc musl" picks some
#   make install-check      installs from the archive and from a clone, and explores a kernel
#   make fuzz               libFuzzer on each parser, for FUZZ_SECONDS each; ONLY=tcl picks one
#   make coverage           fails unless the tests take 90% of the library's branches, by gcc and gcovr
include ../tools/flags.mk
MAKEFLAGS += --no-print-directory
CFLAGS ?= -O0
CPU_SECONDS = 10
FUZZ_SECONDS = 900
BUILD = build
TOOLS = ../tools/build
SANITIZERS = -g1 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all \
	-DPROGSG__EXACT_BLOCKS
ifdef SANITIZE
BUILD = build/sanitize
INSTRUMENT = $(SANITIZERS)
# The command's library does most of the work, and takes hardly longer to compile so.
QUICKER = -Og
endif
ifdef INSTRUMENT
TOOLS = $(BUILD)/tools
TOOL_FLAGS = BUILD=../tests/$(TOOLS) CFLAGS="$(CFLAGS) $(INSTRUMENT) $(QUICKER)"
# These test programs that they compile themselves, which would not be instrumented.
LEFT_OUT = $(if $(ONLY),,test_examples.sh test_macros.sh test_trips.sh)
endif

PATTERNS = $(addprefix test_,$(or $(ONLY),*))
PROGRAMS = $(patsubst %.c,$(BUILD)/%,$(wildcard $(PATTERNS:=.c)))
SCRIPTS = $(filter-out $(LEFT_OUT),$(wildcard $(PATTERNS:=.sh)))
# Those that include handles.h or parsers.h share the command's compiled library. The others
# include the parts that they test.
LINKED = $(patsubst %.c,$(BUILD)/%,$(shell grep -l '^.include ".*\(handles\|parsers\).h"' test_*.c))
export CC CXX CPU_SECONDS
# Threads that spin while they wait make a busy machine many times slower.
export OMP_WAIT_POLICY = passive
export PROGSG_TOOLS = $(abspath $(TOOLS))

# Each test writes a log that ends with its counts, and a target adds up those of its logs.
TOTAL = @for log in $^; do tail -n 1 $$log; done | awk '{ ok += $$(NF - 4); bad += $$(NF - 2) } \
	END { printf "%d passed, %d failed\n", ok, bad; exit bad || !ok }'

test: $(SCRIPTS:%=$(BUILD)/%.log) $(PROGRAMS:=.log)
	$(TOTAL)

$(PROGRAMS:=.log): %.log: % always
	@sh run.sh $< | tee $@

$(BUILD)/%.sh.log: %.sh tools
	@mkdir -p $(@D)
	@sh run.sh $< | tee $@

tools:
	@$(MAKE) -s -C ../tools $(TOOL_FLAGS)

$(TOOLS)/progsg.o: tools ;
$(LINKED): $(TOOLS)/progsg.o

$(BUILD)/%: %.c $(wildcard *.h fuzz/*.h ../tools/convert/*.h ../tools/src/*.h ../tools/src/*/*.h)
	@mkdir -p $(@D)
	$(CC) $(WARNINGS) $(CFLAGS) $(INSTRUMENT) $(OPENMP) -o $@ $(filter %.c %.o,$^) -lm

limits: $(BUILD)/portable/limits.sh.log
	$(TOTAL)

install-check: $(BUILD)/portable/install.sh.log
	$(TOTAL)

# The slowest come first. Each is compared with the answers that gcc's build leaves in its folder.
BUILDS = s390x fast-math threads aarch64 x86 g++ clang++ clang bare musl mingw tcc locale
PORTED = $(patsubst %,$(BUILD)/portable/%.log,$(or $(ONLY),$(BUILDS)))
portable: $(BUILD)/portable/gcc.log $(PORTED)
	$(TOTAL)

$(PORTED): $(BUILD)/portable/gcc.log
$(BUILD)/portable/gcc.log $(PORTED): $(BUILD)/portable/%.log: tools
	@mkdir -p $(@D)
	@REFERENCE=$(abspath $(@D)) sh run.sh portable/builds.sh $* | tee $@

PARSERS = source options config tcl key blob checkpoint measurements design report baseline command
FUZZED = $(addprefix fuzz-,$(or $(ONLY),$(PARSERS)))
fuzz: $(FUZZED)

# Each target keeps its corpus, and writes an input that fails, under build/fuzz.
$(FUZZED): fuzz-%: build/fuzz/fuzzer build/fuzz/arguments
	@mkdir -p build/fuzz/$*
	FUZZ_PARSER=$* $(if $(filter command,$*),build/fuzz/arguments -close_fd_mask=3,$<) \
		-max_total_time=$(FUZZ_SECONDS) -timeout=30 -verbosity=0 \
		-print_final_stats=1 -artifact_prefix=build/fuzz/$*- build/fuzz/$*

build/fuzz/fuzzer build/fuzz/arguments: build/fuzz/%: fuzz/%.c ../progsg.h \
		$(wildcard *.h fuzz/*.h ../tools/cli/* ../tools/convert/*.h)
	@mkdir -p $(@D)
	clang -std=c99 -O1 -I.. -fsanitize=fuzzer $(SANITIZERS) -o $@ $< -lm

# The command is built from the parts, so that its counts and the tests' add up. Threads would
# make counting slow.
coverage:
	rm -rf build/coverage
	$(MAKE) test BUILD=build/coverage INSTRUMENT=--coverage OPENMP= \
		IMPLEMENTATION=$(abspath ../tools/src/library.h)
	find build/coverage/tools -name '*.gc??' ! -name 'progsg.gc??' -delete
	gcovr --root .. --filter ../tools/src --branches --fail-under-branch 90 build/coverage

clean:
	rm -rf build

.PHONY: test always tools limits portable install-check fuzz $(FUZZED) coverage clean
.DELETE_ON_ERROR:
