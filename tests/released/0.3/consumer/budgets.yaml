version: 1
run: {impact: auto}
budget: {relative: 1000%, at_worst: 2000%, overall: 900%}
cases:
  mixed: {dims: {steps: [2000, 4000]}}
