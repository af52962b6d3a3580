"""The whole chain against stand-in robots in separate processes, over real DDS."""

import dataclasses

import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus

from command_line import run
from stand_in_lab import MIXED, stand_in_lab
from swarmlead_ros import wire


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with stand_in_lab(MIXED, tmp_path_factory.mktemp("lab")) as lab:
        lab.launch()
        lab.wait(lambda: lab.status and not lab.status["unhealthy"])
        yield lab


def test_a_real_fleet_starts_stopped_and_the_doctor_does_not_move_it(lab):
    lab.wait(lambda: (lab.truth["commands"] > 0).all())
    done = run("doctor", lab.path, "--namespace", lab.probe.get_namespace(), "--seconds", 60)
    assert "ada" in done.stdout
    assert "clock" in done.stdout
    assert "watchdog" not in done.stdout
    assert "cannot receive" not in done.stdout
    lab.wait(lambda: "All 4 robots are ready. Call fleet/arm" in lab.probe.logs())
    assert lab.status["armed"] is False
    assert not lab.truth["moved_at"].any()


def test_health_goes_to_diagnostics(lab):
    reports = []
    lab.probe.create_subscription(DiagnosticArray, "/diagnostics", reports.append, 10)

    def levels():
        home = lab.probe.get_namespace().lstrip("/")
        ours = (each for report in reports for each in report.status if home in each.name)
        return {each.hardware_id: (each.level, each.message) for each in ours}

    lab.truth["fault"][2] = 1
    lab.wait(lambda: levels().get("cy") == (DiagnosticStatus.ERROR, "pose is stale"))
    lab.wait(lambda: "cy: pose is stale" in lab.probe.logs())
    answer = lab.probe.call(wire.ARM)
    assert not answer.success
    assert "cy" in answer.message
    lab.truth["fault"][2] = 0
    lab.wait(lambda: levels().get("cy") == (DiagnosticStatus.OK, "ready"))


def test_two_trials_in_a_row_arrive(lab):
    for _ in range(2):
        scores = lab.trial()
        assert (scores["outcome"], scores["percent_reached"]) == ("arrived", 100)
        assert (scores["version"], scores["leaders"]) == (1, ["ada", "bo"])
        assert lab.percent_at_goal() == 100
    assert lab.closest_gap > 0
    lab.wait(lambda: not lab.probe.call(wire.ARM).success)
    lab.wait(lambda: "at the goal already" in lab.probe.call(wire.ARM).message)


def test_a_goal_outside_the_arena_is_refused(lab):
    send = lab.probe.publisher(wire.GOAL_POSE)
    lab.probe.wait(lambda: "outside" in (lab.status["refusal"] or ""), lambda: send((4.5, 0)))
    assert lab.status["goal"] == list(dataclasses.astuple(MIXED.goal))
    lab.probe.wait(lambda: lab.status["goal"] == [3.5, 2.5], lambda: send((3.5, 2.5)))
    assert lab.status["armed"] is False


@pytest.mark.parametrize(
    ("fault", "robot", "cause"),
    [
        ("silenced pose", "cy", "pose is stale"),
        ("NaN pose", "bo", "pose is NaN or not upright"),
        ("link cut", "ada", "pose is stale"),
        ("watchdog hung", None, None),
        ("watchdog ended", "bo", "no watchdog is ready"),
        ("watchdog killed", None, None),
        ("fleet/stop", None, None),
        ("follower controller killed", "di", "no controller answers"),
        ("bridge killed", None, None),
    ],
)
def test_robots_stand_after_a_fault(lab, fault, robot, cause):
    """TurtleBot3s keep their last command, so standing at all shows that zeros reached them."""
    lab.set_off()
    with lab.standing_after(fault):
        if robot:
            lab.wait(lambda: lab.status["unhealthy"].get(robot) == cause)
        affected = lab.faults()[fault][0]
        places = lab.truth["pose"][affected]
        lab.pause(0.3)
        assert (lab.truth["pose"][affected] == places).all()
