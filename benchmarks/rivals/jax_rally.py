"""The rally's followers in JAX: all pairs, compiled, and batched over episodes."""

import sys
import time

import jax
import jax.numpy as jnp
import numpy as np

agents, episodes, steps, spread = map(int, sys.argv[1:])


Swarm = tuple[jax.Array, jax.Array]


def advance(_: int, swarm: Swarm) -> Swarm:
    places, angles = swarm
    forward = jnp.column_stack([jnp.cos(angles), jnp.sin(angles)])
    squared = sum(jnp.square(axis - axis[:, None]) for axis in places.T)
    near, middle, far = (squared < radius**2 for radius in (20, 30, 50))
    inverse = jax.lax.rsqrt(squared)
    weights = jnp.where(far & ~middle, 4 * inverse, jnp.where(near & (squared > 0), -inverse, 0.0))
    # Products with the weights are faster than sums over explicit offsets.
    desired = jnp.where(middle ^ near, 0.2, 0.0) @ forward + weights @ places
    desired -= places * weights.sum(1)[:, None]
    bearings = jnp.arctan2(jnp.cross(forward, desired), jnp.vecdot(forward, desired))
    angles += bearings.clip(-0.165, 0.165)
    return places + 2 * jnp.column_stack([jnp.cos(angles), jnp.sin(angles)]), angles


draws = jnp.asarray(np.random.default_rng(0).normal(size=(episodes, agents, 3)), jnp.float32)
start = spread * draws[..., :2], 9 * draws[..., 2]
rally = jax.jit(jax.vmap(lambda swarm: jax.lax.fori_loop(0, steps, advance, swarm)))
compiled = rally.lower(start).compile()
before = time.process_time()
jax.block_until_ready(compiled(start))
print(agents * episodes * steps / (time.process_time() - before))
