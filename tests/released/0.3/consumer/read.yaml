version: 1
run: {before_each: ":", exit_codes: [0, 1]}
read:
  - {pattern: '^(.+): ([0-9.]+) ms', unit: ms, section: '^# (.+)', repeats: true}
  - {pattern: 'rows ([0-9]+)', counter: rows}
