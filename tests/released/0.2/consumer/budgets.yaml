version: 1
strict: false
run: {layouts: "off", precision: 50%, suite_time_limit: 1min}
budget: {relative: 100%}
compare: {confirm: false}
drift: {since: "v*", relative: 100%}
metrics:
  allocations: {relative: 0%}
  allocated_bytes: {ceiling: 0}
  peak_memory: {relative: 500%, ceiling: 64MiB}
  code_size: {relative: 2%}
cases:
  scalar:
    was: plain
    drift: {relative: 150%}
    metrics:
      ratio: {better: higher, relative: 1%, floor: 2, unit: x}
      instructions: {relative: 0.5%, source: auto}
  vector: {at_most: {share: 70%, of: scalar}}
