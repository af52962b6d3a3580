"""Followers' commands under any rule, and the compiling of kernels for a rule."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from numba.core.errors import NumbaError

from swarmlead.errors import InputError
from swarmlead.jit import kernel
from swarmlead.swarm.angles import ahead_left, atan2
from swarmlead.swarm.lanes import add_where, gather, inline, scatter, splat
from swarmlead.swarm.neighbours import Blocks, Grid, sweep
from swarmlead.swarm.rules import SHIPPED, FollowerRule, Neighbour, Zones
from swarmlead.swarm.state import HEADING_X, HEADING_Y, TURN, Table


@inline
def _add_influence(sums: Any, other: Neighbour, rule: tuple[Any, Zones]) -> Any:
    influence, zones = rule
    return add_where(other.distance < zones.attraction_radius, sums, influence(other, zones))


@inline
def follow(
    influence: Any,
    steer: Any,
    zones: Zones,
    seen: Table,
    grid: Grid,
    blocks: Blocks,
    commands: Table,
) -> None:
    """Write the turn that each member of `blocks` wants."""
    zero = splat(0)
    nobody = Neighbour(zero, zero, zero, zero, zero, zero, zero, zero, zero)
    nothing = add_where(zero > 0, 0, influence(nobody, zones))
    for block in range(blocks.used[0]):
        members = blocks.members[block]
        sums = sweep(_add_influence, nothing, (influence, zones), seen, grid, blocks, block)
        x, y = steer(sums, zones)
        heading_x, heading_y = gather(seen, HEADING_X, members), gather(seen, HEADING_Y, members)
        ahead, left = ahead_left(x, y, heading_x, heading_y)
        scatter(commands, TURN, members, atan2(left, ahead))


@functools.cache
def _admit(function: Callable[..., Any]) -> None:
    """Make a rule's function, and the plain functions that it calls, callable from kernels."""
    if inspect.isfunction(function):
        inline(function)
        outside = inspect.getclosurevars(function)
        for used in (*outside.globals.values(), *outside.nonlocals.values()):
            if inspect.isfunction(used) and used is not function:
                _admit(used)


@functools.cache
def compile_for(body: Callable[..., Any], rule: FollowerRule) -> Callable[..., Any]:
    """Specialise `body(influence, steer, *arguments)` into a kernel that takes `arguments`."""
    influence, steer = rule.influence, rule.steer
    _admit(influence)
    _admit(steer)

    def specialised(*arguments: Any) -> Any:
        return body(influence, steer, *arguments)

    specialised.__module__ = body.__module__
    specialised.__qualname__ = f"{body.__name__}_{rule.name}"
    if rule in SHIPPED.values():
        return kernel(specialised, _nrt=False)
    compiled = kernel(specialised, cache=False, _nrt=False)  # we cannot tell when it is edited

    def explained(*arguments: Any) -> Any:
        try:
            return compiled(*arguments)
        except NumbaError as error:
            raise InputError(
                f"follower rule '{rule.name}' does not compile. It may use arithmetic, "
                "comparisons, & | ~ and np.where, minimum, maximum, abs, sqrt and exp, "
                "but no `if`, `and` or `or` on a neighbour's values."
            ) from error

    return explained
