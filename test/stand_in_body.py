"""A TurtleBot's wheels and odometry, from its makers' sources. It shares no code with swarmlead."""

import math
import random

TOP_SPEED = {"burger": 0.22, "waffle": 0.26, "turtlebot4": 0.306}
TRACK = {"burger": 0.160, "waffle": 0.287, "turtlebot4": 0.233}
CREATE3_TIMEOUT, CREATE3_ACCELERATION = 0.5, 0.9


def advance(pose, distance, turn):
    x, y, heading = pose
    middle = heading + turn / 2
    return x + distance * math.cos(middle), y + distance * math.sin(middle), heading + turn


class Body:
    """`sloppiness` scales the odometry's errors. At 1 each robot has its own, of up to 1% of
    each distance, 0.5% of each turn, and a veer of 0.2 degrees a metre."""

    def __init__(self, model, pose, seed=0, sloppiness=1.0):
        self.model, self.pose, self.odometry = model, tuple(pose), (0.0, 0.0, 0.0)
        self.wheels, self.driven = (0.0, 0.0), 0.0
        self._wanted, self._age = (0.0, 0.0), 0.0
        draw = random.Random(seed).uniform
        self._errors = [sloppiness * draw(-most, most) for most in (0.01, 0.005, math.radians(0.2))]

    @property
    def moving(self):
        return any(self.wheels)

    def command(self, speed, turn):
        if self.model == "turtlebot4":
            speed = max(speed, 0.0)
        else:
            speed, turn = int(speed * 100) / 100, int(turn * 100) / 100
        top, swing = TOP_SPEED[self.model], turn * TRACK[self.model] / 2
        self._wanted = tuple(min(max(speed + side * swing, -top), top) for side in (-1, 1))
        self._age = 0.0
        self.roll(0.0)

    def roll(self, seconds):
        self._age += seconds
        before = self.wheels
        if self.model == "turtlebot4":
            wanted = self._wanted if self._age < CREATE3_TIMEOUT else (0.0, 0.0)
            most = CREATE3_ACCELERATION * seconds
            self.wheels = tuple(
                min(max(goal, now - most), now + most)
                for goal, now in zip(wanted, before, strict=True)
            )
        else:
            self.wheels = self._wanted
        left, right = ((a + b) / 2 * seconds for a, b in zip(before, self.wheels, strict=True))
        distance, turn = (left + right) / 2, (right - left) / TRACK[self.model]
        stretch, overturn, veer = self._errors
        self.pose, self.driven = advance(self.pose, distance, turn), self.driven + abs(distance)
        self.odometry = advance(
            self.odometry, distance * (1 + stretch), turn * (1 + overturn) + veer * distance
        )
