# `make` builds build/progsg and build/progsg-convert with a C compiler alone.
#
#   make header             packs src/ into ../progsg.h
#   make library            build/libprogsg.so, for Python and the trainer
#   make bench              all that bench/bench.py needs
#   make install PREFIX=DIR
#   make install-python     progsg.py with its library and weights, in PREFIX/lib/progsg
#   make dist               build/progsg-VERSION.tar.gz
#   make OPENMP=            builds without OpenMP
include flags.mk
CFLAGS ?= -O2
PREFIX ?= /usr/local
BUILD = build
HEADER = ../progsg.h
IMPLEMENTATION = $(HEADER)
WEIGHTS = ../weights/progsg-fast.bin
VERSION := $(shell sed -n 's/^.define PROGSG_VERSION "\(.*\)"/\1/p' src/api.h)

PARTS = $(wildcard src/*.h src/*/*.h)
CLI = $(patsubst cli/%.c,$(BUILD)/cli/%.o,$(wildcard cli/*.c))
COMPILE = $(CC) $(WARNINGS) $(CPPFLAGS) $(CFLAGS)

all: $(BUILD)/progsg $(BUILD)/progsg-convert

$(BUILD)/progsg: $(CLI) $(BUILD)/progsg.o $(BUILD)/weights.o
	$(CC) $(CFLAGS) $(OPENMP) $(LDFLAGS) -o $@ $^ -lm

$(BUILD)/cli/%.o: cli/%.c $(wildcard cli/*.h) $(HEADER)
	@mkdir -p $(@D)
	$(COMPILE) -I$(dir $(HEADER)) -c -o $@ $<

$(BUILD)/progsg.o: $(IMPLEMENTATION)
	@mkdir -p $(@D)
	$(COMPILE) $(OPENMP) -DPROGSG_IMPLEMENTATION -c -o $@ -x c $<

$(BUILD)/weights.o: $(WEIGHTS) $(BUILD)/embed
	$(BUILD)/embed default_weights $< >$(BUILD)/weights.c
	$(CC) $(CFLAGS) -c -o $@ $(BUILD)/weights.c

$(BUILD)/progsg-convert: $(wildcard convert/*.c convert/*.h) $(PARTS)
	@mkdir -p $(@D)
	$(COMPILE) $(LDFLAGS) -o $@ $(wildcard convert/*.c) -lm

$(BUILD)/embed $(BUILD)/pack: $(BUILD)/%: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(LDFLAGS) -o $@ $<

# An unchanged header keeps its time stamp, so that nothing is rebuilt.
header: $(BUILD)/pack
	$(BUILD)/pack src/library.h >$(BUILD)/packed.h
	cmp -s $(BUILD)/packed.h $(HEADER) || cp $(BUILD)/packed.h $(HEADER)

library: $(BUILD)/libprogsg.so

$(BUILD)/libprogsg.so: python/library.c $(wildcard */exports.c train/bridge/*.c) $(PARTS)
	@mkdir -p $(@D)
	$(COMPILE) $(OPENMP) -shared -fPIC $(LDFLAGS) -o $@ $< -lm

bench: all library $(BUILD)/measure

$(BUILD)/measure: bench/measure.c
	@mkdir -p $(@D)
	$(COMPILE) $(LDFLAGS) -o $@ $<

install: all
	for folder in bin include share/progsg; do mkdir -p "$(DESTDIR)$(PREFIX)/$$folder"; done
	install $(BUILD)/progsg $(BUILD)/progsg-convert "$(DESTDIR)$(PREFIX)/bin"
	install -m 644 $(HEADER) "$(DESTDIR)$(PREFIX)/include"
	install -m 644 ../LICENSE $(wildcard ../weights/*.bin ../weights/*.md) \
		"$(DESTDIR)$(PREFIX)/share/progsg"

install-python: $(BUILD)/libprogsg.so
	mkdir -p "$(DESTDIR)$(PREFIX)/lib/progsg"
	install -m 644 python/progsg.py $< $(WEIGHTS) ../LICENSE "$(DESTDIR)$(PREFIX)/lib/progsg"

dist:
	@mkdir -p $(BUILD)
	git -C .. archive --format=tar.gz --prefix=progsg-$(VERSION)/ \
		-o "$(abspath $(BUILD))/progsg-$(VERSION).tar.gz" HEAD

clean:
	rm -rf $(BUILD)

.PHONY: all header library bench install install-python dist clean
.DELETE_ON_ERROR:
