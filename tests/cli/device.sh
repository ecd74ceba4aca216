#!/usr/bin/env bash
# The probe, the monitor and the memory_temperature gate, against the stand-ins in tests/fakes.
source "$(dirname "$0")/../lib.sh"

gate() { contract 'gates:' '  g:' '    kind: memory_temperature' "${@/#/    }"; }
uuid() { echo "$1$1$1$1-$1$1-$1$1-$1$1-$1$1$1$1$1$1"; }
tick() { expect 0 myelin monitor --samples 1 --interval 1ms "$@"; }

test_the_gate_passes_on_a_sound_device() {
  fake_gpu
  gate
  expect 0 myelin check c.yaml --json
  holds "$OUTPUT" ".gates[0] | .rise_mib == 1024 and .actual_mib == 1544 and .gpu_uuid == \"$(uuid a1)\""
  FAKE_GPU=mig expect 0 myelin check c.yaml --json
  holds "$OUTPUT" ".gates[0] | .actual_mib == 1544 and .temperature == 41 and .gpu_uuid == \"$(uuid c1)\""
  gate "gpu: GPU-$(uuid a0)" 'temperature: [0, 40]'
  expect 0 myelin check c.yaml
}

test_a_gate_gives_its_device_back_for_the_next() {
  fake_gpu
  contract 'gates: {a: {kind: memory_temperature}, b: {kind: memory_temperature}}'
  expect 0 timeout 60 "$MYELIN" check c.yaml
}

test_each_device_fault_is_named() {
  local quirk message
  fake_gpu
  gate 'timeout: 2min'
  while IFS='|' read -r quirk message; do
    FAKE_GPU=$quirk expect 1 myelin check c.yaml
    says "$message"
  done <<'END'
smi_scale=1.1|over the tolerance of 5%
nvml_scale=1.1|gpu_mem rose by 1126.4 MiB when 1024 MiB were allocated
degrees=150|the temperature is 150
unsupported|gpu_mem is missing
needs_reset|NVML says that the GPU requires a reset
ecc_errors=2|has had 2 uncorrectable ECC errors
smi_reset|nvidia-smi says that the GPU requires a reset
smi_denied|[Insufficient Permissions]
full|CUDA_ERROR_OUT_OF_MEMORY
END
  gate 'timeout: 1s'
  FAKE_GPU=smi_hangs expect 1 myelin check c.yaml
  says "nvidia-smi: did not finish within 1 s"
  gate 'gpu: 2'
  expect 1 myelin check c.yaml
}

test_a_runner_that_has_lost_a_card_fails() {
  gate 'gpus: 2'
  ldconfig -p 2>/dev/null | grep -q 'libcuda\.so\.1' || skips_because "there is no usable GPU"
  fake_gpu
  expect 0 myelin check c.yaml --json
  holds "$OUTPUT" '.gates[0] | .gpus == 2 and .findings == [] and .rise_mib == 1024'
  CUDA_VISIBLE_DEVICES=0 expect 1 myelin check c.yaml
  says "c.yaml:5:11: error: 1 working GPU is visible, and the contract expects 2: $(uuid a1); CUDA_VISIBLE_DEVICES is '0'"
  FAKE_GPU=lost_board=0 expect 1 myelin check c.yaml
  says "$(uuid a0) (the GPU is lost)"
  FAKE_GPU=ecc_errors=1 expect 1 myelin check c.yaml
  says "0 working GPUs" "1 uncorrectable ECC error since"
  CUDA_VISIBLE_DEVICES='' expect 1 myelin check c.yaml
  says "0 working GPUs are visible" "sees no device"
  gate 'gpus: 1'
  expect 0 myelin check c.yaml
  says "warning: 2 working GPUs are visible"
  echo '{"gpu_mem": 100, "actual_mem": 100, "gpu_temp": 50}' >s
  gate 'gpus: 3' 'file: s'
  expect 1 myelin check c.yaml
  gate 'gpus: 0'
  expect 2 myelin check c.yaml
}

skips_because() {
  expect 77 myelin check c.yaml
  says "$1"
  MYELIN_REQUIRE_GPU=1 expect 1 myelin check c.yaml
}

test_no_usable_gpu_skips_with_the_reason() {
  gate
  CUDA_VISIBLE_DEVICES='' skips_because "there is no usable GPU"
  fake_gpu
  FAKE_GPU=stub skips_because "the toolkit's stub"
  FAKE_GPU=mismatch skips_because "does not match"
  CUDA_VISIBLE_DEVICES='' skips_because "sees no device"
  fake_gpu old_cuda
  skips_because "lacks cuDeviceGetUuid_v2"
}

test_recorded_readings_need_no_device() {
  gate 'file: s'
  printf '%s\n' '{"gpu_mem": 105, "actual_mem": 100, "gpu_temp": 120}' '{"gpu_mem": 95, "actual_mem": 100, "gpu_temp": 0}' >s
  expect 0 myelin check c.yaml
  printf '%s\n' '{"gpu_mem": 108, "actual_mem": 100, "gpu_temp": 50}' '{"gpu_mem": 0, "actual_mem": 0, "gpu_temp": null}' \
    '{"gpu_mem": 1, "gpu_temp": -1}' >s
  expect 1 myelin check c.yaml
  says "s:1: error: gpu_mem is 108 MiB" "8% off" "s:2: error: actual_mem must be" "s:2: error: gpu_temp is missing" \
    "s:3: error: actual_mem" "s:3: error: the temperature is -1"
  : >s
  expect 1 myelin check c.yaml
}

test_a_commands_lines_are_checked_against_nvidia_smi() {
  fake_gpu
  echo 104857600 >used-1
  gate 'command: [myelin, monitor, --samples, 2, --interval, 1ms]'
  expect 0 myelin check c.yaml
  FAKE_GPU=smi_scale=1.1 expect 1 myelin check c.yaml
  FAKE_GPU=stub skips_because "no GPU to ask"
}

test_the_monitor_follows_cudas_numbering() {
  fake_gpu
  FAKE_GPU=events=0x44 tick
  holds "$OUTPUT" ".gpu_uuid == \"$(uuid a1)\" and .gpu_mem == 0 and .gpu_mem_total == 81559 and .gpu_temp == 41
    and .gpu_power_w == 71.5 and .gpu_throttle_reasons == [\"power_cap\", \"hardware_thermal\"]
    and (.timestamp | test(\"^[0-9-]{10}T[0-9:.]{12}Z$\")) and .cpu_util >= 0 and .cpu_cores >= 1"
  CUDA_VISIBLE_DEVICES=1 tick
  holds "$OUTPUT" '.gpu_temp == 40'
  expect 2 myelin monitor --gpu 5
  fake_gpu old_nvml
  tick --gpu 1
  holds "$OUTPUT" '.gpu_temp == 40 and .gpu_throttle_reasons == ["idle"]'
}

test_what_the_monitor_cannot_read_is_null() {
  fake_gpu
  FAKE_GPU=unsupported tick
  holds "$OUTPUT" '.gpu_uuid != null and ([.gpu_mem, .gpu_temp, .gpu_util, .gpu_throttle_reasons] | unique) == [null]'
  FAKE_GPU=stub tick
  holds "$OUTPUT" 'has("gpu_mem") and .gpu_uuid == null'
}

test_the_monitor_ends_cleanly() {
  myelin monitor --interval 10min | head -n 1 >first
  holds first 'has("timestamp")'
  "$MYELIN" monitor --interval 5ms >lines &
  eventually test -s lines
  kill -INT $!
  wait $!
  jq empty lines
}

test_on_a_terminal_the_monitor_draws_one_screen() {
  fake_gpu
  TERM=xterm expect 0 script -qec "'$MYELIN' monitor --samples 2 --interval 1ms" /dev/null
  says "Temperature [############" "0 of 81559 MiB" "Held down by idle"
}

test_the_probe_lists_what_is_usable() {
  expect 0 taskset -c "$(awk -F'[\t,-]' '/Cpus_allowed_list/ { print $2 }' /proc/self/status)" "$MYELIN" probe --device cpu --json
  holds "$OUTPUT" '.cpu | .cores == 1 and .memory_bytes > 0 and (.features | contains(["sse2"]) or contains(["neon"]))'
  expect 77 myelin probe --device metal
  expect 2 myelin probe --device opencl
  fake_gpu
  expect 0 myelin probe --device cuda --json
  holds "$OUTPUT" '.device == "cuda" and [.gpus[].index] == [0, 1] and .gpus[0].driver == "590.48.01"'
  expect 0 myelin probe --device cuda --summary
  same "$(wc -l <"$OUTPUT")" 1
}

test_vulkan_is_probed_for_real_and_software_is_no_gpu() { # native
  # Mesa keeps memory until exit.
  export ASAN_OPTIONS=detect_leaks=0 CUDA_VISIBLE_DEVICES='' XDG_RUNTIME_DIR=$PWD
  VK_ICD_FILENAMES=$(compgen -G '/usr/share/vulkan/icd.d/lvp_icd*.json' | head -n 1 || true)
  [[ $VK_ICD_FILENAMES ]] || exit 77
  export VK_ICD_FILENAMES
  myelin probe --json >probe.json
  holds probe.json '.device == "cpu" and (.gpus[0] | .kind == "vulkan" and .software and (.name | startswith("llvmpipe")) and .memory_bytes > 0)'
  expect 77 myelin probe --device vulkan
  VK_ICD_FILENAMES=missing.json expect 77 myelin probe --device vulkan
  says "vkCreateInstance failed with -9"
}

run_tests "$@"
