#!/bin/sh
# Runs test programs and scripts, each of which ends with "N ok, N not ok", and adds them up.
passed=0 failed=0
for test in "$@"; do
    case $test in
    *.sh) output=$(sh "$test" 2>&1) ;;
    *) output=$("./$test" 2>&1) ;;
    esac
    status=$?
    printf '%s: %s\n' "${test##*/}" "$output"
    counts=$(printf '%s\n' "$output" | sed -n 's/^\([0-9]*\) ok, \([0-9]*\) not ok$/\1 \2/p')
    counts=${counts:-0 1}
    if [ "$status" -ne 0 ] && [ "${counts#* }" -eq 0 ]; then counts="${counts% *} 1"; fi
    passed=$((passed + ${counts% *}))
    failed=$((failed + ${counts#* }))
done
echo "$passed passed, $failed failed"
[ "$failed" -eq 0 ]
