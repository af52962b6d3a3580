# Followers for whom repulsion overrides the other zones. They march, so they need to see further.
version: 1
agents: 30
leaders: 3
policy: priority
followers: {rule: priority, attraction_radius: 100}
