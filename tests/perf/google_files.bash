# shellcheck shell=bash
# `myelin compare` beside Google Benchmark's compare.py, on 200 cases of 10 repetitions.
"$PROGRAMS/loops_google" --benchmark_filter=steady --benchmark_repetitions=10 --benchmark_min_time=0.01 \
  --benchmark_out=seed.json >/dev/null 2>&1
jq '.benchmarks |= [range(200) as $i | .[] | .family_index = $i | (.name, .run_name) |= sub("steady"; "case\($i)")]' seed.json >many.json
for _ in {1..5}; do
  seconds "$MYELIN" compare many.json many.json >>ours
  seconds /usr/bin/python3 /usr/share/benchmark/compare.py benchmarks many.json many.json >>peer
done
heading myelin compare.py
row "Comparing two Google Benchmark files" "$(median <ours)" "$(median <peer)" s "at most 0.1"
