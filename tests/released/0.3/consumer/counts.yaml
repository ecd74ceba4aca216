version: 1
run: {instruction_limit: 100000}
metrics:
  warp_instructions: {relative: 50%}
  load_sectors: {ceiling: 0}
  store_sectors: {relative: 0%, ceiling: 8}
  shared_wavefronts: {ceiling: 0}
  atomics: {ceiling: 0}
  divergent_branches: {ceiling: 0}
