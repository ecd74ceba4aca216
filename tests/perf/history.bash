# shellcheck shell=bash
# Step detection beside asv's, and `history show` at two sizes. SERIES may name a file of real series,
# as history/detectors.py describes.
# shellcheck source=../history.bash
source "$SOURCE/tests/history.bash"

python3 -m pip install --quiet --disable-pip-version-check --root-user-action=ignore --target peers asv==0.6.6
PYTHONPATH=peers python3 "$SOURCE/tests/perf/history/detectors.py" "$PROGRAMS/detect" ${SERIES:+"$SERIES"}

# 1,000 cases with 4% noise, of which one in ten has a step.
table() {
  awk -v runs="$1" 'BEGIN { print "commit,case,value"; for (r = 0; r < runs; r++) for (c = 0; c < 1000; c++)
    printf "%07x%033d,suite/case_%d,%.6g\n", r, 0, c, (c + 1) * (c % 10 || r < runs / 2 ? 1 : 1.1) * (0.88 + 0.08 * (rand() + rand() + rand())) }'
}

# The same in a repository. One run is added as usual, and the others are made in its image.
stored() {
  rm -rf repo
  commits repo 1
  result one "${ids[0]}" 1
  jq '.cases = [range(1000) as $c | .cases[0] | .name = "case_\($c)"]' one.manifest.json >all.manifest.json
  env -C repo "$MYELIN" history add ../all.manifest.json >/dev/null
  seq "$1" | awk '{ print "commit refs/heads/main\ncommitter a <a@b> " $1 " +0000\ndata 0" (NR == 1 ? "\nfrom main^0" : "") }' | git -C repo fast-import --quiet
  git -C repo rev-list --reverse main | tail -n +2 |
    RECORD=$(git -C repo grep -h values refs/myelin/history -- runs) awk -v runs="$1" '
      BEGIN { print "commit refs/myelin/history\ncommitter a <a@b> 1 +0000\ndata 0\nfrom refs/myelin/history^0" }
      { text = ENVIRON["RECORD"]; sub(/"commit": ?"[^"]*"/, "\"commit\":\"" $1 "\"", text); sub(/"values".*/, "\"values\":[", text)
        printf "M 644 inline runs/%s/%s.json\ndata <<END\n%s", substr($1, 1, 2), $1, text
        for (c = 0; c < 1000; c++) printf "%s%.6g", c ? "," : "", (c + 1) * (c % 10 || NR < runs / 2 ? 1 : 1.1) * (0.88 + 0.08 * (rand() + rand() + rand()))
        print "]}\nEND" }' | git -C repo fast-import --quiet
}

printf '\n| show, 1,000 cases | Runs | Seconds | Peak MiB |\n|---|--:|--:|--:|\n'
for runs in 1000 10000; do
  table $runs >table.csv
  stored $runs
  for origin in git csv; do
    show=(env -C repo "$MYELIN" history show --format html)
    [[ $origin == git ]] || show+=(--from ../table.csv)
    echo "| from $origin | $runs | $(seconds "${show[@]}") | $(peak_mib "${show[@]}") |"
    grep -q "of 1000 series got worse, over 100" output
  done
done
