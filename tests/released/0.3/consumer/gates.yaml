version: 1
gates:
  run: {kind: emulated, command: ["${PROGRAM}", 32], folder: ., gpu: A100, contract: counts.yaml}
  shipped:
    kind: kernels
    files: ${PROGRAM}
    baseline: shipped.gate.json
    fail_on: [uncoalesced, bank_conflict, async_copies, shuffles, atomics, narrower_stores, fma]
