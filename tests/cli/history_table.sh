#!/usr/bin/env bash
# `history show --from`, on files as people save them.
source "$(dirname "$0")/../lib.sh"

# Thirty commits: `parse` steps up at c20, `sort` drifts, `gain` steps down and `flat` has spikes.
table() {
  awk 'BEGIN { print "commit,case,value"; for (i = 1; i <= 30; i++) { e = 1 + (i * 7 % 5 - 2) / 400
    printf "c%d,flat,%.2f\nc%d,gain,%.2f\n", i, (i % 9 ? 50 : 90) * e, i, (i < 10 ? 20 : 10) * e
    printf "c%d,parse,%.2f\nc%d,sort,%.2f\n", i, (i < 20 ? 1000 : 1500) * e, i, 100 * 1.01 ^ i * e } }' >h.csv
}
from() { expect "$1" myelin history show --from "$2" "${@:3}"; }

test_steps_and_drift_come_worst_first() {
  table
  from 0 h.csv --format json
  holds "$OUTPUT" '[.series[] | [.name, [.steps[].commit], .drift != null]] ==
    [["parse", ["c20"], false], ["sort", [], true], ["gain", ["c10"], false], ["flat", [], false]]'
  holds "$OUTPUT" '(.series[0].steps[0].relative_delta - 0.5 | fabs) < 0.01 and (.series[1].drift.relative_delta - 0.335 | fabs) < 0.02'
  from 2 h.csv --output h.csv
  from 2 h.csv --format pdf
  says "text, markdown, html, json, csv"
}

test_it_is_the_same_however_it_was_saved() {
  table
  myelin history show --from h.csv --format json >clean
  local change
  while read -r change; do
    sed -E "$change" h.csv >saved.csv
    from 0 saved.csv --format json
    cmp -s "$OUTPUT" clean || fail "another result after: $change"
  done <<'END'
s/$/\r/; 1s/^/\xEF\xBB\xBF/
s/[^,]+/"&"/g; 1s/^/\xEF\xBB\xBF/
1s/.*/ Commit , CASE,Value /; s/,/ , /g
s/,/;/g; s/\./,/; 1s/^/sep=;\r\n/
s/,/;/g; s/\./,/; s/;(1)([0-9]{3},)/;\1.\2/
s/,(1)([0-9]{3}\...)$/,"\1,\2"/
s/,/\t/g; 1s/^/#TYPE Row\n/
s/,/;/g; s/\./,/; s/;(1)([0-9]{3},)/;\1\xC2\xA0\2/; 1s/^/Nightly runs, all machines\n\n/
s/(.*),(.*),(.*)/,\3,"a, ""b""\nc",\2,\1/
s/$/,,\n,,,\n \n/; 1s/^/\n/
50s/^/commit,case,value\n/
END
  tr '\n' '\r' <h.csv | head -c -1 >saved.csv
  from 0 saved.csv --format json
  cmp "$OUTPUT" clean
}

test_machines_stay_apart_and_repeats_count_once() {
  awk 'BEGIN { print "date,machine,commit,case,value"; for (i = 10; i < 40; i++) for (r = 0; r < 3; r++)
    printf "2026-01-01T00:%d,%s,c%d,x,%d\n", i, i < 25 ? "old" : "new", i, r == 2 ? 999 : i < 25 ? 10 : 20 }' >h.csv
  echo 2026-01-02,new,c41,x, >>h.csv
  from 0 h.csv --format json
  holds "$OUTPUT" '[.series[] | [.machine, .points, .latest, .steps]] == [["new", 15, 20, []], ["old", 15, 10, []]]'
  says "h.csv:92: has no value"
  { head -1 h.csv && tail -n +2 h.csv | tac; } >backwards.csv
  from 2 backwards.csv
  says "oldest first"
}

test_a_bad_value_is_named_with_its_line() {
  local row message
  while IFS='|' read -r row message; do
    printf 'commit,case,value\n\na,"two\nlines",1.5\n%s\n' "$row" >h.csv
    from 2 h.csv
    says "h.csv:5: " "$message"
  done <<'END'
b,x,fast|'fast' is not a number
b,x,NaN|not a number
b,x,1e999|not a number
b,x,12 ms|not a number
b,x,1.2.3|not a number
b,x,-1|negative
b,x,"1,234"|thousands or decimals
b,x,"1,5"|decimal comma
b,x,1,5|has 4 cells
b,x|cut short
,x,1|has no commit
b,,1|has no case
b,"x,1|never closed
END
  while IFS='|' read -r row message; do
    printf '%b' "$row" >h.csv
    from 2 h.csv
    says "h.csv" "$message"
  done <<'END'
|is empty
commit,case,value\n|has no values
commit,name,value\n|no column 'case'
a,x,1\n|no first row that names
commit,case,value,Value\n|two columns
\xff\xfec\0o\0|UTF-16
END
  { echo commit,case,value && head -c 2000000 /dev/zero | tr '\0' x; } >h.csv
  from 2 h.csv
  says "limit of 1 MiB"
}

hostile_table() {
  table
  # shellcheck disable=SC2016
  sed -i 's/,parse,/,"<img src=x>|`*a*`\n::error::x",/; s/^c20/=<img src=y>/' h.csv
}

test_names_stay_text() {
  hostile_table
  local format
  for format in markdown html; do
    from 0 h.csv --format $format --commit-url 'https://example.invalid/"><img '
    says "&#60;img src=x" "&#60;img src=y"
    never_says "<img"
  done
  from 0 h.csv
  same "$(awk '/^ *::/' "$OUTPUT")" ""
  from 0 h.csv --format csv
  says "\"'=<img"
}

test_a_browser_draws_the_plots_on_a_narrow_screen() { # slow
  needs chromium
  hostile_table
  from 0 h.csv --format html --output page.html
  cat >frame.html <<'END'
<iframe src="page.html" width="360" height="900" onload="measure(contentDocument)"></iframe>
<script>
function measure(page) {
  const plots = [...page.querySelectorAll("svg")].map(plot => {
    const all = plot.getBoundingClientRect(), line = plot.querySelector(".fit").getBoundingClientRect();
    return {width: line.width / all.width, height: line.height / all.height, marks: plot.querySelectorAll(".mark, .edge").length};
  });
  const top = page.documentElement;
  document.body.textContent = JSON.stringify({plots, images: page.images.length, spill: top.scrollWidth - top.clientWidth});
}
</script>
END
  timeout 120 chromium --headless --no-sandbox --disable-gpu --user-data-dir=profile --allow-file-access-from-files \
    --dump-dom frame.html 2>/dev/null | grep -o '{"plots.*}' >seen.json
  holds seen.json '.images == 0 and .spill == 0 and all(.plots[]; .width > 0.9) and [.plots[].marks] == [1, 1, 1, 0]
    and [.plots[].height > 0.5] == [true, true, true, false]'
}

run_tests "$@"
