version: 1
build: cc -O2 cases.c work.c -o speed $(pkg-config --cflags --libs myelin)
benchmarks:
  speed:
    command: [./speed]
    harness: myelin
    contract: budgets.yaml
    environment: [MODE=fast]
    filter: [mixed]
    exclude: ["*=4000"]
gates: made/gates.yaml
