version: 1
metrics: {instructions: {relative: 0.5%}}
