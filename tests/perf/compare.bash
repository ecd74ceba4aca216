# shellcheck shell=bash
# `myelin compare` on a real manifest, its case copied with 100 full-length samples each.
"$MYELIN" run --filter steady -o seed -- "$PROGRAMS/loops_myelin" >/dev/null
for count in 1000 10000; do
  jq --argjson count $count '.cases[0] as $case | .cases = [range($count) as $i | $case
    | .name = "case/n=\($i)" | .samples_us |= map(. * (1 + $i / 7919))
    | with_entries(select(.key == "samples_us" or (.key | endswith("_us") | not)))]' seed.manifest.json >$count.json
  command=("$MYELIN" compare "$count.json" "$count.json" -o out)
  for _ in {1..7}; do seconds "${command[@]}"; done | median >$count.seconds
  peak_mib "${command[@]}" >$count.mib
done
heading "10,000 cases" "1,000 cases"
row "Time to compare" "$(<10000.seconds)" "$(<1000.seconds)" s "1,000 in 0.2 s; ratio at most 12"
row "Peak memory" "$(<10000.mib)" "$(<1000.mib)" MiB "1,000 in 64 MiB; ratio at most 12"
