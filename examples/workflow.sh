#!/bin/sh
# A day's work with progsg. Run it in an empty folder, with progsg on the PATH.
set -e
cp "$(dirname "$0")/filter_bank.c" .

# Understand: each loop's cost and what limits it, and the graph behind the estimate.
progsg predict filter_bank.c
progsg graph filter_bank.c >filter_bank.dot

# Shortlist and look: a folder a design for `make -j4 -C runs`, and one page about them all.
progsg explore filter_bank.c --pareto --keep 5 --budget 10% --shortlist runs --html designs.html

# Gate: record the kernel once, then check every change against the record.
progsg check filter_bank.c --baseline hls-baseline.json --update
progsg check --baseline hls-baseline.json

# Four times the samples: status 1, and the loop over them is named.
sed 's/SAMPLES 256/SAMPLES 1024/' filter_bank.c >changed.c && mv changed.c filter_bank.c
progsg check --baseline hls-baseline.json --markdown summary.md || echo "exit status $?"
