#!/bin/sh
# builds.sh NAME: the header under another compiler, C library, CPU or flags. The build has no
# warning, runs on a 256 KiB stack, and gives gcc's answers: texts exactly, estimates within 0.1%
# from float weights, and within 5% from int8 ones, where a last bit can round an activation the
# other way. `builds.sh gcc` comes first, and leaves its answers in the folder REFERENCE.
# packages.txt lists what the builds need on Debian for x86-64.
# shellcheck source=../harness.sh disable=SC3045
. ./harness.sh
strict="-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror"
build=$1
echo '#pragma ACCEL kernel
void f(unsigned a[4]) {
    for (long i = 0; i < 5000000000; i++) for (long j = 0; j < 5000000000; j++) a[j & 3] += i;
}' >long.c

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
    "$@" "$REFERENCE/$weights.bin" beamform.c filter_bank.c long.c "$root"/tests/fuzz/seeds/tour.*
)

# within PERCENT WEIGHTS COMMAND...
within() {
    percent=$1
    shift
    answers "$@" >got && paste "$REFERENCE/$1.wanted" got | awk -v what="$1" -v percent="$percent" '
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

# emulated CPU COMPILER: optimising takes less time than it saves.
emulated() {
    cpu=$1
    shift
    compile "$build" "$@" -std=c99 -O1 -static && agrees "qemu-$cpu" -s 262144 "./$build"
}

reference() {
    cp "$root/weights/progsg-fast.bin" "$REFERENCE/int8.bin" &&
        "$tools/progsg-convert" --float "$root/weights/progsg-fast.safetensors" \
            "$REFERENCE/float.bin" &&
        compile "$REFERENCE/gcc" gcc -std=c99 &&
        answers float "$REFERENCE/gcc" >"$REFERENCE/float.wanted" &&
        answers int8 "$REFERENCE/gcc" >"$REFERENCE/int8.wanted"
}

try() {
    case $build in
    gcc) reference ;;
    clang) native clang -std=c99 ;;
    g++) native g++ -x c++ -std=c++11 -fopenmp ;;
    clang++) native clang++ -x c++ -std=c++11 ;;
    bare) native gcc -std=c99 -funsigned-char -DPROGSG_NO_SIMD -DPROGSG_STATIC -DPROGSG_NO_STDIO ;;
    locale)
        localedef -i de_DE -f ISO-8859-1 ./comma &&
            agrees env COMMA=1 LOCPATH="$scratch" LC_ALL=comma "$REFERENCE/gcc"
        ;;
    fast-math) native gcc -std=c99 -O2 -ffast-math -fopenmp ;;
    threads)
        native clang -std=c99 -g1 -fsanitize=thread -pthread -DTHREADS &&
            ./threads "$root/weights/morph-paper.bin" long.c >paper
        ;;
    tcc) native tcc ;;
    musl) native musl-gcc -std=c99 -static ;;
    x86) native i686-linux-gnu-gcc -std=c99 -O1 -static ;;
    aarch64) emulated aarch64 aarch64-linux-gnu-gcc ;;
    s390x) emulated s390x s390x-linux-gnu-gcc ;;
    mingw) compile mingw.exe x86_64-w64-mingw32-gcc -std=c99 ;;
    *) echo "    there is no such build" && false ;;
    esac
}

check "$build" try
finish
