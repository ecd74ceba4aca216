# shellcheck shell=bash
# The PTX scanner beside ptxas, the NDJSON gate beside jq, and the monitor's own cost.
heading myelin Peer

if command -v nvcc >/dev/null; then
  cat >big.cu <<'END'
#include <thrust/device_vector.h>
#include <thrust/sort.h>
template <typename T> void sort(thrust::device_vector<T> &values) { thrust::sort(values.begin(), values.end()); }
template void sort(thrust::device_vector<int> &);
template void sort(thrust::device_vector<float> &);
template void sort(thrust::device_vector<double> &);
template void sort(thrust::device_vector<short> &);
template void sort(thrust::device_vector<long> &);
template void sort(thrust::device_vector<unsigned> &);
template void sort(thrust::device_vector<char> &);
END
  nvcc -ptx -arch=sm_90 big.cu
  echo '{version: 1, gates: {g: {kind: ptx, files: big.ptx, arch: sm_90, assembler: off}}}' >c.yaml
  for _ in {1..31}; do
    seconds "$MYELIN" check c.yaml >>ptx.ours
    seconds ptxas -arch compute_90 big.ptx -o parsed >>ptx.peer
  done
  row "Checking $(($(wc -c <big.ptx) / 1000)) kB of PTX; \`ptxas\`, parse only" "$(median <ptx.ours)" "$(median <ptx.peer)" s "at most 0.05"
fi

line=$("$MYELIN" monitor --samples 1 | jq -c 'map_values(. // 1234.5)')
lines=$((1000000000 / (${#line} + 1)))
awk -v line="$line" -v count=$lines 'BEGIN { while (count--) print line }' >stream
echo "{version: 1, gates: {g: {kind: ndjson, file: stream, lines: $lines, ranges: {cpu_util: [0, 100]}}}}" >c.yaml
row "Checking 1 GB of NDJSON; \`jq empty\`" "$(seconds "$MYELIN" check c.yaml)" "$(seconds jq empty stream)" s "at most 0.5"
row "Its peak memory; the limit" "$(peak_mib "$MYELIN" check c.yaml)" 32 MiB "at most 1"

TIMEFORMAT='%3U %3S %3R'
read -r user system wall < <({ time "$MYELIN" monitor --samples 100 --interval 100ms >ticks; } 2>&1)
row "The monitor's CPU time at 100 ms; wall time" "$(awk "BEGIN { print $user + $system }")" "$wall" s "under 0.01"
