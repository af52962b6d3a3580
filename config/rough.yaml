# Rallies with few leaders, noisy and late poses, and followers that differ from the model.
version: 1
sensing: {noise: 2, delay: 1}
variation: {agents: [50, 110], leaders: [2, 4], constants: 0.3}
