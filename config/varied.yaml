# Rallies of many sizes, for training a policy that suits them all.
version: 1
variation: {agents: [30, 120], leaders: [1, 24]}
