# shellcheck shell=bash
# `myelin kernels` on two libraries of 5,000 kernels, beside cuobjdump's list of their resources.
# Five hundred instantiations are in each file, and one kernel differs. Then beside cuxray, on
# kernels with one fault each.
source "$SOURCE/tests/cuda.bash"
command -v nvcc >/dev/null || return 0
"$SOURCE/ci/setup" test

# object NAME FAMILY EXTRA
object() {
  cuda "$1.cu" "template <int N, int M> __global__ void family$2(ARGS) { churn<N + (N * M == 1) * $3>(x + M, y, n); }"
  printf "template __global__ void family$2<%s>(ARGS);\n" {1..20},{1..25} >>"$1.cu"
  nvcc -c -Xcompiler -fPIC -arch=sm_86 "$1.cu"
}
for family in 0 2 4 6 8; do
  object "part$family" $family 0 &
  object "part$((family + 1))" $((family + 1)) 0
  wait $!
done
object changed 0 1
cc -shared part?.o -o old.so
cc -shared changed.o part[1-9].o -o new.so

both() { cuobjdump -res-usage old.so && cuobjdump -res-usage new.so; }
heading myelin 'cuobjdump -res-usage'
for new in old.so new.so; do
  for ((try = 0; try < 9; try++)); do
    seconds both >&3
    seconds "$MYELIN" kernels $new --against old.so
  done >ours 3>peer
  row "5,000 kernels, $(grep -o '[0-9][0-9]* changed,' output | tr -d ,), in $(peak_mib "$MYELIN" kernels $new --against old.so | cut -d. -f1) MiB" \
    "$(median <ours)" "$(median <peer)" s "at most 3, in 256 MiB"
done

python3 -m pip install --quiet --disable-pip-version-check --root-user-action ignore --target cuxray cuxray==0.6.0
nvcc -cubin -arch=sm_86 "$SOURCE/tests/programs/kernel_loops.cu" -o sound.cubin
nvcc -cubin -arch=sm_86 "$SOURCE/tests/programs/kernel_loops.cu" -o faulty.cubin -DFAULTS
theirs() { PYTHONPATH=cuxray cuxray/bin/cuxray diff sound.cubin faulty.cubin --threads 256 --no-cache --json; }
own() { "$MYELIN" kernels faulty.cubin --against sound.cubin --json || true; }
for ((try = 0; try < 5; try++)); do
  seconds theirs >&3
  seconds own
done >ours 3>peer
heading myelin cuxray
row "Eighteen changed kernels" "$(median <ours)" "$(median <peer)" s "at most 1"
echo "myelin: $(own | jq -r '[.findings[] | "\(.kernel) \(.check)"] | sort | join(", ")')"
echo "cuxray: $(theirs | jq -r '[.kernels[] | (.demangled | split("(")[0]) as $name | .changes[] |
  select((.metric | test("bank|uncoalesced|spill_bytes|occupancy")) and (.new > .old) != (.metric | test("occupancy"))) |
  "\($name) \(.metric)"] | sort | join(", ")')"
