version: 1
agents: 6
leaders: 1
steps: 50
policy: policy.json
arena: {width: 700, height: 500}
start: {distance: 250}
sensing: {noise: 0.5, delay: 1}
