#!/bin/sh
# Inputs near and past the stated limits. With 512 MB of address space, a 256 KiB stack and
# CPU_SECONDS for each, the command gives an estimate or names the limit.
# shellcheck source=../harness.sh disable=SC3045
. ./harness.sh
cat >capped <<END
#!/bin/sh
ulimit -v 524288 && ulimit -s 256 && ulimit -t ${CPU_SECONDS:-10} &&
    OMP_NUM_THREADS=1 exec "$progsg" "\$@"
END
chmod +x capped
progsg=./capped

# repeat COUNT TEXT: @ is the number of the copy, from 1, and ~ that of the one before.
repeat() {
    awk -v count="$1" -v text="$2" 'BEGIN {
        for (i = 1; i <= count; i++) {
            copy = text
            if (text ~ /@/) gsub(/@/, i, copy)
            if (text ~ /~/) gsub(/~/, i - 1, copy)
            printf "%s", copy
        }
    }'
}

# kernel BODY [BEFORE]
kernel() {
    printf '%s\nvoid top(int a[64], int n) {\n%s\n}\n' "${2:-}" "$1" >k.c
}

# nest COUNT OPEN MIDDLE CLOSE
nest() {
    printf '%s %s %s' "$(repeat "$1" "$2")" "$3" "$(repeat "$1" "$4")"
}

estimated() {
    prints '"cycles"' predict k.c --top top --json
}

refused() {
    refuses "$1" predict k.c --top top
}

# Nesting, first just within the limits.
kernel "a[0] = $(nest 95 '(n + ' n ')');" && estimated
kernel "a[0] = $(nest 90 'a[' n ']');" && estimated
kernel "a[0] = $(nest 350 'a[@ % 64] + ' n '');" && estimated
kernel "$(nest 190 '{' 'a[0]++;' '}')" && estimated
kernel "$(nest 150 'if (a[@ % 64] > n) a[0] = @; else ' 'a[1]++;' '')" && estimated
kernel "$(nest 16 'for (int i@ = 0; i@ < 2; i@++) ' 'a[i1 + i16]++;' '')" && estimated
kernel "f60(a);" "void f0(int *p) { p[0]++; } $(repeat 60 'void f@(int *p) { f~(p); }\n')" &&
    estimated
kernel "a[0] = $(nest 100 'F(' n ')');" "#define F(x) x" && estimated
kernel "$(repeat 20000 'n = n * 3 + 1;\n') a[0] = n;" && estimated
kernel "a[0] = $(nest 100000 '(' n ')');" && refused "the limit is 200"
kernel "a[0] = $(nest 100000 'n + ' n '');" && refused "the limit is 512"
kernel "$(nest 100000 '{' '' '}')" && refused "the limit is 200"
kernel "$(nest 17 'for (int i@ = 0; i@ < 2; i@++) ' 'a[i1]++;' '')" && refused "16 loops"
kernel "static int b$(repeat 7 '[2]'); a[0] = b$(repeat 7 '[n]')++;" && refused "6 dimensions"
kernel "" "$(nest 10000 '#if 1\n' '' '#endif\n')" && refused "#if nests too deeply"
kernel "" "#if $(nest 100000 '(' 1 ')')" && refused "#if nests too deeply"

# Size, macros, includes and inlining.
head -c 17000000 /dev/zero | tr '\0' ' ' >k.c && refused "16 MiB"
refuses "limit" predict /dev/zero
kernel "$(repeat 3000 "$(repeat 1000 ';')")" && refused "the limit"
kernel "M60" "$(printf '#define M0 n++;\n' && repeat 60 '#define M@ M~ M~\n')" && refused "the limit"
kernel "a[0] = $(nest 1000 'F(' n ')');" "#define F(x) x" && refused "the limit"
kernel "" '#include "k.c"' && refused "includes nest too deeply"
echo 'n++;' >h0.h
for i in $(repeat 40 '@ '); do repeat 2 "#include \"h$((i - 1)).h\"\n" >"h$i.h"; done
kernel '#include "h40.h"' && refused "limit"
head -c 16000000 /dev/zero | tr '\0' ' ' >blank.h
kernel "" "$(repeat 9 '#include "blank.h"\n')" && refused "the limit is 134217728"
kernel "f5000(a);" "void f0(int *p) { p[0]++; } $(repeat 5000 'void f@(int *p) { f~(p); }\n')" &&
    refused "calls nest too deeply"
kernel "f40(a);" "void f0(int *p) { p[0]++; } $(repeat 40 'void f@(int *p) { f~(p); f~(p); }\n')" &&
    refused "operations"
kernel "$(repeat 5000 'for (int i = 0; i < 64; i++) a[i] += @;\n')" && refused "4096 loops"

# Spaces and other files.
kernel "$(repeat 300 'for (int i = 0; i < 64; i++) a[i] += @;\n')"
"$progsg" explore k.c --max-evaluations 20 --json >out 2>err
check "a space of 300 loops is searched" has out '"stop": "evaluations"'
printf '{"design-space.definition": {"__PARA__L0": {"options": "%s"}}}' \
    '[x for x in range(18446744073709551616)]' >wide.json
refuses "wide.json:1" predict beamform.c --space wide.json
refuses "16777216" predict beamform.c --set __PARA__L0-18446744073709551617
key=__PARA__L0-1.__PARA__L1-1.__PIPE__L0-off.__PIPE__L1-off.__TILE__L0-1
printf '{%s"%s.__PARA__L2-30000": {"perf": 0}}' \
    "$(repeat 20000 "\"$key.__PARA__L2-@\": {\"perf\": 0},")" $key >many.json
refuses "the limit of 20000" predict beamform.c --measured many.json
repeat 100000 '[' >deep.json
for option in --space --measured; do refuses "deep" predict beamform.c $option deep.json; done
for option in --space --measured --tcl --points; do
    refuses "limit" predict filter_bank.c $option /dev/zero
done
refuses "limit" check --baseline /dev/zero
refuses "limit" import beamform.c /dev/zero --set "" --measured runs.json
refuses "not a weights blob" predict filter_bank.c --weights /dev/zero
cat "$root/weights/progsg-fast.bin" /dev/zero 2>/dev/null |
    exits 2 predict filter_bank.c --weights /dev/stdin
check "a blob ends where its header says" has err "it goes on after"
head -c 20000 /dev/zero | tr '\0' '\377' | { printf 'PROGSG\r\n' && cat; } >huge.bin
refuses "256 MiB" predict filter_bank.c --weights huge.bin

# Templates and classes.
in_cpp() {
    kernel "$2" "$3" && mv k.c k.cpp && refuses "$1" predict k.cpp --top top
}
in_cpp "the limit" "f<0>(a);" 'template <int N> void f(int *p) { f<2 * N + 1>(p); f<2 * N + 2>(p); }'
in_cpp "the limit" "f<0>(a);" \
    "template <int N> void f(int *p) { if (N < 0) { $(repeat 100000 'p[0]++;') } f<N + 1>(p); }"
in_cpp "the limit" "$(nest 5000 'box<' int '>::type') x;" 'template <class T> struct box { typedef T type; };'
in_cpp "limit" "s30 x;" "struct s0 { char c = 1; }; $(repeat 30 'struct s@ { s~ a, b; };')"
finish
