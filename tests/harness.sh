# shellcheck shell=sh
# The harness of the command's tests. A script sources it, works in a scratch folder, and ends
# with `finish`.
root=$(cd .. && pwd)
tools=${PROGSG_TOOLS:-$root/tools/build}
progsg=$tools/progsg
scratch=$(mktemp -d) || exit 1
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit 1
cp "$root/examples/filter_bank.c" "$root"/examples/beamform* .
passed=0 failed=0

# check WHAT COMMAND...: the command must succeed.
check() {
    what=$1
    shift
    if "$@"; then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        echo "FAILED $what"
    fi
}

# exits STATUS ARGUMENT...: runs progsg, with its output in the files out and err.
exits() {
    wanted_status=$1
    shift
    "$progsg" "$@" >out 2>err
    status=$?
    [ "$status" -eq "$wanted_status" ] && return
    echo "    status $status from progsg $*: $(cat err)"
    return 1
}

# on_full_disk ARGUMENT...: progsg fails with status 2 where no file can pass 512 bytes. Counts of
# coverage that it cannot finish go elsewhere.
on_full_disk() (
    export GCOV_PREFIX="$scratch/.counts"
    ulimit -f 1
    exits 2 "$@"
)

# has FILE TEXT
has() {
    grep -qF -e "$2" "$1" && return
    echo "    no '$2' in: $(head -c 600 "$1")"
    return 1
}

lacks() {
    ! grep -qF -e "$2" "$1"
}

# prints TEXT ARGUMENT...: progsg succeeds in silence, with the text in its output.
prints() {
    text=$1
    shift
    check "progsg $* succeeds" exits 0 "$@"
    check "progsg $* prints '$text'" has out "$text"
    check "progsg $* is silent on standard error" test ! -s err
}

# refuses TEXT ARGUMENT...: status 2, the text on standard error, and no output.
refuses() {
    text=$1
    shift
    check "progsg $* is refused" exits 2 "$@"
    check "progsg $* says '$text'" has err "$text"
    check "progsg $* prints no result" test ! -s out
}

# These read the JSON in out, and print a line for each design.
keys() {
    sed -n 's/^  {"key": "\([^"]*\)".*/\1/p' out
}
estimates() {
    sed -n 's/^  {"key": "[^"]*", \(.*"p_valid": [0-9.]*\).*/\1/p' out
}
field() {
    estimates | sed "s/.*\"$1\": \([0-9.]*\).*/\1/"
}

# same A B: both are equal, and not empty.
same() {
    [ -n "$1" ] && [ "$1" = "$2" ] && return
    printf '    got    %s\n    wanted %s\n' "$1" "$2"
    return 1
}

finish() {
    echo "$passed ok, $failed not ok"
    [ "$failed" -eq 0 ]
}
