#!/bin/sh
# The header under other compilers, C libraries, CPUs and flags. Each build has no warning, runs on
# a 256 KiB stack, and gives gcc's answers: texts exactly, estimates within 0.1% from float weights,
# and within 5% from int8 ones, where a last bit can round an activation the other way.
# ONLY names the builds to try. packages.txt lists what they need on Debian for x86-64.
# shellcheck source=../harness.sh disable=SC3045
. ./harness.sh
strict="-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror"
: "${ONLY:=clang g++ clang++ scalar locale fast-math threads tcc musl x86 aarch64 s390x mingw}"

# compile NAME COMPILER FLAG...
# shellcheck disable=SC2086
compile() {
    program=$1
    shift
    "$@" $strict -o "$program" "$root/tests/portable/answers.c" -lm
}

# answers WEIGHTS COMMAND...
answers() (
    weights=$1
    shift
    ulimit -s 256
    "$@" "$weights.bin" beamform.c filter_bank.c "$root"/tests/fuzz/seeds/tour.*
)

# within PERCENT WEIGHTS COMMAND...
within() {
    percent=$1
    shift
    answers "$@" >got && paste "$1.wanted" got | awk -v what="$build, $1" -v percent="$percent" '
        $2 != $5 || $1 == "exact" && $3 != $6 { print "    line " NR ": " $0; differs = 1 }
        $1 == "near" {
            gap = 100 * ($3 > $6 ? $3 - $6 : $6 - $3) / ($3 + 1)
            if (gap > worst) worst = gap
        }
        END {
            printf "%s: %d answers, at most %.3f%% apart\n", what, NR, worst
            exit differs || worst > percent
        }'
}

agrees() {
    within 0.1 float "$@" && within 5 int8 "$@"
}

native() {
    compile "$build" "$@" && agrees "./$build"
}

# emulated CPU FLAG...
emulated() {
    cpu=$1
    shift
    compile "$build" "$@" -std=c99 -static && agrees "qemu-$cpu" -s 262144 "./$build"
}

try() {
    case $build in
    clang) native clang -std=c99 ;;
    g++ | clang++) native "$build" -x c++ -std=c++11 ;;
    scalar) native gcc -std=c99 -funsigned-char -DPROGSG_NO_SIMD ;;
    locale)
        localedef -i de_DE -f ISO-8859-1 ./comma &&
            agrees env COMMA=1 LOCPATH="$scratch" LC_ALL=comma ./gcc
        ;;
    fast-math) native gcc -std=c99 -O2 -ffast-math ;;
    threads) native clang -std=c99 -O1 -g -fsanitize=thread -pthread -DTHREADS ;;
    tcc) native tcc ;;
    musl) native musl-gcc -std=c99 -static ;;
    x86) emulated i386 i686-linux-gnu-gcc ;;
    aarch64) emulated aarch64 aarch64-linux-gnu-gcc ;;
    s390x) emulated s390x s390x-linux-gnu-gcc ;;
    mingw) compile mingw.exe x86_64-w64-mingw32-gcc -std=c99 ;;
    *) echo "    there is no such build" && false ;;
    esac
}

cp "$root/weights/progsg-fast.bin" int8.bin
"$tools/progsg-convert" --float "$root/weights/progsg-fast.safetensors" float.bin || exit 1
compile gcc gcc -std=c99 || exit 1
for kind in float int8; do answers $kind ./gcc >$kind.wanted && [ -s $kind.wanted ] || exit 1; done
for build in $ONLY; do check "$build" try; done
finish
