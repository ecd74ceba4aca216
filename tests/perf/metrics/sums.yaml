version: 1
cases: {sums: {at_most: {share: 40%, of: scalar}}}
