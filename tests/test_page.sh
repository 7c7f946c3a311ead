#!/bin/sh
# Looking at a design: predict's breakdown, progsg graph and the --html page.
# shellcheck source=harness.sh
. ./harness.sh
quick=--max-evaluations=300

count() {
    grep -c -e "$2" "$1"
}

# ---- predict and graph ----
prints "Line 17, loop frame: a pragma will be refused or dropped" \
    predict beamform.c --set __PIPE__L1-NA
check "the share of area is shown" grep -q '^ *8  beamform .* 100% .* 100%$' out
prints '"line": 17, "last_line": 25' predict beamform.c --json
cat >twice.c <<'END'
static void scan(float a[999]) {
    for (int i = 1; i < 999; i++) a[i] *= a[i - 1];
}
void both(float a[999], float b[999]) { scan(a), scan(a), b[0] = 1; }
END
prints "is set by a recurrence on 'a'" predict twice.c
check "a second call repeats no remark" same "$(count out 'is set by')" 1
prints "digraph" graph filter_bank.c
prints '"edges"' graph filter_bank.c --json --top filter_bank
refuses "--clock is an option of predict" graph filter_bank.c --clock 4
refuses "missing.c" graph missing.c

# ---- The page ----
prints "Wrote page.html" explore filter_bank.c $quick --pareto --keep 3 --rank 2 --html page.html
check "it plots the front" has page.html "<path class=front d='M"
check "and each design" same "$(count page.html '<g class=mark>')" 3
check "it lists each" same "$(count page.html '<tr class=r[0-9]')" 3
check "it shades for each" same "$(count page.html "class='shades of")" 3
check "it opens on the chosen one" grep -q '^\.d2{display:block}' page.html
check "it holds every line" same "$(count page.html '<li>')" "$(count filter_bank.c '')"
check "a band spans its loop" has page.html "--at:15;--lines:10;"
check "it loads nothing" same "$(grep -c -e '<script' -e 'src=' -e 'url(' -e 'href=[^#]' page.html)" 0
exits 0 explore filter_bank.c $quick --keep 2 --json
mv out alone
exits 0 explore filter_bank.c $quick --keep 2 --json --html page.html
check "the page changes no result" cmp -s out alone
printf '__PARA__L2-2\n\n__PARA__L2-4\n' >points
prints "Wrote page.html" predict beamform.c --points points --html page.html
check "designs go by their lines" has page.html "<a href=#d2>3</a>"
prints "</html>" predict beamform.c --html -
check "standard output holds the page alone" same "$(head -1 out)" "<!DOCTYPE html>"
check "one design needs no plot" lacks out "<svg"
awk 'BEGIN { for (i = 0; i < 1001; i++) print "__PARA__L2-2" }' >points
refuses "at most 1000" predict beamform.c --points points --html many.html
check "no design, no page" exits 1 explore filter_bank.c $quick --goal 1 --html many.html
check "nothing was written" test ! -e many.html

# ---- Text stays text ----
odd='<b>&"it'\''s"'
cat >"$odd.h" <<'END'
static int sum(const int row[50]) {
    int total = 0;
    for (int x = 0; x < 50; x++) total += row[x];
    return total;
}
END
mkdir "in $odd" && mv "$odd.h" "in $odd/sum.h"
printf '\357\273\277#include "sum.h"\r/* </script></style><!-- &lt; caf\351 \303\251 \033 */\r\n%s\n' \
    'int both(const int a[50], const int b[50]) { return sum(a) + sum(b); }' >"$odd.c"
prints "Wrote" predict "$odd.c" -I "in $odd" --html odd.html
check "markup is escaped" has odd.html \
    "<li>/* &#60;/script&#62;&#60;/style&#62;&#60;!-- &#38;lt; caf$(printf '\357\277\275 \303\251 \357\277\275') */</li>"
check "so are names" has odd.html "<h3>in &#60;b&#62;&#38;&#34;it&#39;s&#34;/sum.h</h3>"
check "everywhere" lacks odd.html '<b>&'
check "any line end counts" same "$(count odd.html '<li>')" 8
check "two calls share a band" same "$(count odd.html '--at:2;')" 2
refuses "is an input" predict "$odd.c" -I "in $odd" --html "$odd.c"
refuses "is an input" predict "$odd.c" -I "in $odd" --emit "in $odd/sum.h"

finish
