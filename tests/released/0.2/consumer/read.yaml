version: 1
read: {pattern: '^(.+): +([0-9.]+) MB/s', unit: MB/s}
