version: 1
metrics: {allocations: {relative: 0%}}
