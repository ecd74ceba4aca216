version: 1
enforce: false
baseline: baselines/
hardware: hardware.toml
run: {warmup: 2, samples: 8, processes: 2, time_limit: 5s, timeout: 1min, seed: 18446744073709551615, pin: auto, cache: warm}
budget: {relative: 100000%, absolute: 2us, min_samples: 8, noisy_dispersion: 10000%}
compare: {ignore: [device.uuid], allow_new_cases: true, fail_on_noisy: false}
cases:
  sum:
    dims: {n: "${SIZES}", mode: fast, rate: 0.5}
    run: {samples: 9}
    budget: {absolute: 3us}
    accept: {relative: 200000%, reason: checks bounds now}
  "sum/*n=1000*": {ceiling: 10s, scale: hardware, min_roofline: 0%}
  "sum/*n=2000*": {ceiling: bytes}
  skips: {optional: true}
