#!/bin/sh
# Trip counts of seeded random loop nests equal those counted by compiling and running them.
set -eu
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
${CC:-cc} -std=c99 -o "$work/generate" random_nests.c -lm
"$work/generate" >"$work/nests.c"
${CC:-cc} -std=c99 -w -o "$work/nests" "$work/nests.c"
"$work/nests"
