version: 1
metrics: {ratio: {better: higher, relative: 1%}}
