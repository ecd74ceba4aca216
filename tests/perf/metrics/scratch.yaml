version: 1
metrics: {peak_memory: {relative: 5%}}
