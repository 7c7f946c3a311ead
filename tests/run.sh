#!/bin/sh
# Runs a test program or script, and prints its output under its name. The last line is
# "N ok, N not ok", which counts a crash too.
case $1 in
*.sh) output=$(sh "$@" 2>&1) ;;
*) output=$("$@" 2>&1) ;;
esac
status=$?
case $status:$(printf '%s\n' "$output" | tail -n 1) in
0:[1-9]*" ok, 0 not ok" | *:[0-9]*" ok, "[1-9]*" not ok") ;;
*) output="$output
FAILED: it ended with status $status, and counted no failure or no test
0 ok, 1 not ok" ;;
esac
printf '%s: %s\n' "${1##*/}${2:+ $2}" "$output"
