version: 1
enforce: True # a comment
baseline: base/
hardware: h.toml
run: &run {warmup: 1, samples: "${N}", processes: 2, time_limit: 1 min, timeout: 2µs, seed: 1, pin: auto, cache: warm}
budget: {relative: 10 %, absolute: 2us, min_samples: 8, noisy_dispersion: 0.25}
compare: {ignore: [device.uuid], allow_new_cases: no, fail_on_noisy: on}
cases:
  saxpy:
    dims: {n: [1, "${LIST}0"], mode: "$${x}"}
    run: {<<: *run, seed: 2}
  "saxpy/*": {ceiling: bytes, scale: hardware, min_roofline: 60%}
  "avx*": {optional: true}
  gemv:
    accept: {relative: 25%, reason: why}
