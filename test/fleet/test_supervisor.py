"""The bridge's rules against stand-in bodies, on a simulated clock."""

import dataclasses
import math

import numpy as np
import pytest

from stand_in_body import TOP_SPEED, TRACK
from stand_in_lab import MIXED
from stand_in_rehearsal import Rehearsal
from swarmlead.errors import InputError
from swarmlead.scenario import load_scenario
from swarmlead_ros.fleet import obedience, stream, tracking
from swarmlead_ros.fleet.roster import Point, Robot, Roster, Start, load_roster
from swarmlead_ros.fleet.supervisor import NO_CONTROLLER
from swarmlead_ros.fleet.trial import Trial


def pair(pose="odometry", model="burger", **settings):
    """`a` faces `b`, which is 2 m away and faces north."""
    robots = (
        Robot("a", model, Start(-3.0, -2.0), "leader", pose),
        Robot("b", "burger", Start(-1.0, -2.0, math.pi / 2), pose=pose),
    )
    return Roster(robots, Point(3.0, 2.0), **settings)


def driving(roster, commands=((0.2, 0.0), (0.2, 0.0)), seconds=1.0):
    fleet = Rehearsal(roster)
    fleet.control = lambda _: np.array(commands)
    fleet.arm().run(seconds)
    return fleet


def moving(fleet):
    return [body.moving for body in fleet.bodies]


@pytest.mark.parametrize("pose", ["odometry", "mocap", "amcl"])
def test_the_lab_roster_arrives_without_contact(pose):
    lab = load_roster("lab")
    robots = tuple(dataclasses.replace(robot, pose=pose) for robot in lab.robots)
    fleet = Rehearsal(dataclasses.replace(lab, robots=robots), sloppiness=1).arm()
    assert fleet.finish()["outcome"] == "arrived"
    assert fleet.closest_gap > 0
    assert not any(moving(fleet))
    assert fleet.percent_at_goal() == 100


@pytest.mark.parametrize("seed", range(3))
def test_any_commands_keep_bodies_apart_and_within_their_wheels(seed):
    fleet, draw = Rehearsal(MIXED, arrival_percent=None), np.random.default_rng(seed)
    fleet.arm()
    orders = fleet.supervisor.orders

    def checked(now):
        for row, (speed, turn) in (given := orders(now)).items():
            model = MIXED.robots[row].model
            assert 0 <= speed <= TOP_SPEED[model] - abs(turn) * TRACK[model] / 2 + 1e-6
        return given

    fleet.supervisor.orders = checked
    for _ in range(40):
        commands = draw.choice([-9, 0, 0.1, 9, 9, 9, np.nan], (4, 2)) * [1, draw.random() ** 4]
        fleet.control = lambda _, commands=commands: commands
        fleet.run(1.5)
    assert fleet.closest_gap > 0
    assert min(body.driven for body in fleet.bodies) > 1


def test_it_starts_stopped_and_stays_stopped():
    fleet = Rehearsal(pair())
    fleet.run(1)
    assert not any(body.driven for body in fleet.bodies)
    fleet = driving(pair())
    assert all(moving(fleet))
    fleet.trial.stop()
    fleet.run(0.1)
    assert not any(moving(fleet))
    fleet.run(3)
    assert (any(moving(fleet)), fleet.trial.outcome) == (False, "stopped")


def test_arming_needs_every_pose_link_and_controller():
    fleet = Rehearsal(pair())
    fleet.control, fleet.faults[1] = None, lambda _: None
    with pytest.raises(InputError, match=f"a: {NO_CONTROLLER}.*b: {stream.UNHEARD}"):
        fleet.arm()
    fleet = Rehearsal(pair())
    fleet.supervisor.link_troubles[0] = "no watchdog"
    with pytest.raises(InputError, match="a: no watchdog"):
        fleet.arm()


def test_the_time_limit_disarms():
    fleet = driving(pair(time_limit=2))
    scores = fleet.finish()
    assert (scores["outcome"], scores["seconds"], any(moving(fleet))) == ("timeout", 2, False)


@pytest.mark.parametrize("pose", ["odometry", "mocap", "amcl"])
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (lambda pose: None, stream.SILENT),
        (lambda pose: (math.nan, *pose[1:]), stream.UNUSABLE),
        (lambda pose: (pose[0], pose[1] + 1.5, pose[2]), stream.JUMPED),
        (lambda pose: (*pose[:2], pose[2] + math.pi), stream.JUMPED),
    ],
)
def test_a_robot_with_a_bad_pose_stands_and_is_an_obstacle(pose, fault, cause):
    fleet = driving(pair(pose), ((0.0, 0.0), (0.02, 0.0)))
    fleet.faults[1], fleet.control = fault, lambda _: np.array([[0.2, 0.0], [0.2, 0.0]])
    fleet.run(0.4)
    assert (moving(fleet), fleet.troubles()) == ([True, False], {1: cause})
    fleet.run(15)
    assert 0.1 < fleet.closest_pair < 0.6
    assert not fleet.bodies[1].moving
    fleet.faults.clear()
    fleet.run(1.5)
    assert fleet.bodies[1].moving


def test_a_turtlebot4_is_held_to_a_speed_from_which_it_stands_in_half_a_second(tmp_path):
    (tmp_path / "fast.yaml").write_text("arena: [800, 600]\nmotion: {max_speed: 3}")
    roster = pair(model="turtlebot4", scenario=str(tmp_path / "fast.yaml"))
    fleet = driving(roster, ((0.3, 0.0), (0.0, 0.0)))
    assert fleet.bodies[0].wheels == pytest.approx((0.225, 0.225))


def test_a_follower_arrives_only_when_its_doubt_is_inside_the_goal_too():
    trial = Trial(load_scenario("lab", agents=2, leaders=1), [0], (0.0, 0.0), 100)
    trial.start()
    for x, armed in ((1.45, True), (1.41, True), (1.39, False)):
        poses = np.array([[3.0, 2.0, 0.0], [x, 0.0, 0.0]])
        trial.observe(0, 0.0, poses, np.ones(2, np.bool_), np.array([0.4, 0.1]))
        assert (trial.armed, trial.scores()["percent_reached"]) == (armed, 100)


def test_a_dead_controller_means_zero():
    fleet = driving(pair())
    fleet.control = None
    fleet.run(0.4)
    assert (any(moving(fleet)), set(fleet.troubles().values())) == (False, {NO_CONTROLLER})


@pytest.mark.parametrize(
    ("pose", "cause", "metres"),
    [("mocap", obedience.FROZEN, 0.1), ("odometry", obedience.STUCK, 0.4)],
)
def test_a_robot_whose_pose_repeats_does_not_drive_blind(pose, cause, metres):
    fleet, frozen = driving(pair(pose)), []
    fleet.faults[1] = lambda pose: frozen.append(pose) or frozen[0]
    before = fleet.bodies[1].driven
    fleet.run(5)
    assert fleet.troubles() == {1: cause}
    assert fleet.bodies[1].driven - before < metres


def test_a_rigid_body_that_faces_the_wrong_way_is_stopped():
    fleet = Rehearsal(pair("mocap"))
    fleet.control = lambda _: np.array([[0.2, 0.0], [0.2, 0.0]])
    fleet.faults[1] = lambda pose: (*pose[:2], pose[2] - math.pi / 2)
    fleet.arm().run(5)
    assert fleet.troubles() == {1: obedience.ASKEW}
    assert fleet.bodies[1].driven < 0.25


def test_carried_back_it_needs_anchoring():
    roster = pair()
    fleet = driving(roster, ((0.2, 0.3), (0.2, -0.3)), seconds=3)
    with pytest.raises(InputError, match="armed"):
        fleet.supervisor.anchor(fleet.now)
    fleet.trial.stop()
    fleet.run(0.5)
    for body, start in zip(fleet.bodies, roster.start_poses, strict=True):
        body.pose = tuple(start)
    assert abs(fleet.supervisor.poses - fleet.truth).max() > 0.4
    fleet.supervisor.anchor(fleet.now)
    fleet.arm().run(2)
    fleet.trial.stop()
    fleet.run(0.5)
    assert fleet.supervisor.poses == pytest.approx(fleet.truth)


def test_used_or_restarted_odometry_is_not_taken_for_the_start_pose():
    fleet = Rehearsal(pair())
    fleet.bodies[1].odometry = (2.0, 1.0, 0.3)
    with pytest.raises(InputError, match=f"b: {tracking.UNANCHORED}.*fleet/anchor"):
        fleet.arm()
    fleet.supervisor.anchor(fleet.now)
    fleet.bodies[1].odometry = (0.0, 0.0, 0.0)
    fleet.run(1.5)
    assert fleet.troubles() == {1: tracking.UNANCHORED}


def test_clearance_grows_with_the_distance_driven_until_odometry_is_given_up():
    fleet = driving(pair(drift=0.2), ((0.0, 0.0), (0.2, 0.0)), seconds=5)
    allowances = [tracker.allowance(fleet.now) for tracker in fleet.supervisor.trackers]
    assert allowances == pytest.approx([0, 0.2 * fleet.bodies[1].driven], abs=0.02)
    fleet.run(15)
    assert fleet.troubles() == {1: tracking.DRIFTED}
    assert fleet.bodies[1].driven == pytest.approx(tracking.MAX_ERROR / 0.2, abs=0.1)


def test_turns_widen_the_allowance_for_later_strides():
    drift = tracking.Drift(0.02, (0.0, 0.0, 0.0), 0.0)
    for tenth in range(1, 51):
        drift.follow((0.0, 0.0, tenth * math.tau / 10))
    assert drift.error == 0
    drift.follow((1.0, 0.0, 0.0))
    assert drift.error == pytest.approx(math.hypot(0.02, 0.005 * 5 * math.tau))


def test_an_amcl_fix_is_placed_at_its_stamp_in_a_room_off_the_maps_origin():
    roster = pair("amcl", centre=Start(10.0, 5.0, math.pi / 2))
    tracker = tracking.tracker_for(roster.robots[0], roster)
    for step in range(11):
        tracker.take("odometry", (step / 100, 0.0, 0.0), step * 50_000_000, step / 20)
    assert tracker.trouble(0.5) == tracking.UNLOCATED
    tracker.take("amcl", (10.0, 6.0, math.pi / 2), 250_000_000, 0.5)
    assert (tracker.pose, tracker.trouble(0.5)) == (pytest.approx((1.05, 0, 0)), None)
    tracker.take("amcl", (10.0, 8.0, math.pi / 2), 500_000_000, 0.5)
    assert (tracker.trouble(0.5), tracker.rival) == (stream.JUMPED, pytest.approx((3, 0, 0)))
