"""Bags written by the rosbags library, and our own writer's read by it."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from rosbags import rosbag1, rosbag2
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from swarmlead import InputError, load_recording
from swarmlead.recordings.bags.writer import BagWriter, Channel

ROS1, ROS2 = get_typestore(Stores.ROS1_NOETIC), get_typestore(Stores.ROS2_JAZZY)
ROS1.register(
    get_types_from_msg("geometry_msgs/TransformStamped[] transforms", "tf2_msgs/msg/TFMessage")
)
for each in (ROS1, ROS2):
    each.register(
        get_types_from_msg(
            "string[] name\ngeometry_msgs/Pose[] pose", "gazebo_msgs/msg/ModelStates"
        )
    )
    each.register(get_types_from_msg("float32 x\nfloat32 y\nfloat32 theta", "turtlesim/msg/Pose"))
TIMES = 5 + np.arange(30) / 10
ODOMETRY, POSE, TF = (
    "nav_msgs/msg/Odometry",
    "geometry_msgs/msg/PoseStamped",
    "tf2_msgs/msg/TFMessage",
)


def build(store, kind, given):
    """A message from nested dictionaries, with zeros for the rest."""

    def value(node, content):
        form, detail = node[0].name, node[1]
        if form == "NAME":
            return build(store, detail, content or {})
        if form == "BASE":
            return content or ("" if detail[0] == "string" else 0)
        return np.zeros(detail[1]) if form == "ARRAY" else [value(detail[0], c) for c in content]

    return store.types[kind](
        **{n: value(node, given.get(n)) for n, node in store.fielddefs[kind][1]}
    )


def header(t, frame):
    sec, nanosec = divmod(round(t * 1e9), 10**9)
    return {"stamp": {"sec": sec, "nanosec": nanosec}, "frame_id": frame}


def place(x, y, yaw=0):
    point, turn = {"x": x, "y": y}, {"z": math.sin(yaw / 2), "w": math.cos(yaw / 2)}
    return {"position": point, "orientation": turn, "translation": point, "rotation": turn}


def odometry(topic, t, x, y, frame="map"):
    fields = {"header": header(t, frame), "child_frame_id": "base", "pose": {"pose": place(x, y)}}
    return topic, ODOMETRY, t, fields


def pose(topic, t, x, y, frame="world"):
    return topic, POSE, t, {"header": header(t, frame), "pose": place(x, y)}


def tf(topic, t, *edges):
    transforms = [
        {"header": header(t, parent), "child_frame_id": child, "transform": place(*where)}
        for parent, child, *where in edges
    ]
    return topic, TF, t, {"transforms": transforms}


@pytest.fixture
def bag(tmp_path):
    def write(messages, storage="MCAP", compression=None, name="run"):
        path, store = tmp_path / name, ROS2
        if storage == "ROS1":
            path, store = path.with_suffix(".bag"), ROS1
            writer = rosbag1.Writer(path)
        else:
            writer = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[storage])
        if compression:
            writer.set_compression(
                rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD
            )
        serialize = store.serialize_ros1 if storage == "ROS1" else store.serialize_cdr
        with writer:
            topics = {m[:2]: None for m in messages}
            topics = {key: writer.add_connection(*key, typestore=store) for key in topics}
            for topic, kind, t, fields in messages:
                data = serialize(build(store, kind, fields), kind)
                writer.write(topics[topic, kind], round((t + 0.25) * 1e9), data)
        return path

    return write


def check(recording, ids=("r1", "r2")):
    """Robot n is at (t, n)."""
    assert (recording.ids, recording.unit) == (ids, "m")
    assert_allclose(recording.times, TIMES)
    assert_allclose(recording.dense(), [[(t, 1), (t, 2)] for t in TIMES], atol=1e-9)


def two_robots(make=odometry, topic="/r{}/odom"):
    return [make(topic.format(n, n), t, t, n) for t in TIMES for n in (1, 2)]


@pytest.mark.parametrize(
    ("storage", "compression"),
    [
        ("ROS1", None),
        ("MCAP", None),
        ("MCAP", "STORAGE"),
        ("MCAP", "FILE"),
        ("SQLITE3", None),
        ("SQLITE3", "FILE"),
        ("SQLITE3", "MESSAGE"),
    ],
)
def test_each_storage(bag, storage, compression):
    path = bag([*two_robots(), pose("/goal_pose", 6, 9, 9)], storage, compression)
    check(load_recording(path))
    for file in path.iterdir() if path.is_dir() else ():
        check(load_recording(file))


@pytest.mark.parametrize(
    "topic",
    [
        "/r{}/pose",
        "/vrpn_client_node/r{}/pose",
        "/vicon/r{}/r{}",
        "/lab/r{}/amcl_pose",
        "/r{}_pose",
    ],
)
def test_robots_are_named_after_their_topics(bag, topic):
    check(load_recording(bag(two_robots(pose, topic))))


def test_robots_of_two_makes(bag):
    messages = [
        m for t in TIMES for m in (odometry("/r1/odom", t, t, 1), pose("/r2/pose", t, t, 2, "map"))
    ]
    check(load_recording(bag(messages)))


def test_a_bag_for_each_robot(bag):
    paths = [bag([odometry("/odom", t, t, n) for t in TIMES], name=f"r{n}") for n in (1, 2)]
    check(load_recording(paths))


@pytest.mark.parametrize("storage", ["ROS1", "MCAP"])
@pytest.mark.parametrize("own_tree", [False, True])
def test_odometry_and_tf_are_carried_into_the_map(bag, storage, own_tree):
    messages = []
    for n in (1, 2):  # each odom frame is at (5, n), turned left by a right angle
        home, own = (f"/r{n}", "") if own_tree else ("", f"r{n}/")
        messages.append(
            tf(
                f"{home}/tf_static",
                0,
                ("map", f"{own}odom", 5, n, math.pi / 2),
                (f"{own}base_footprint", f"{own}base_link", 0, 0),
            )
        )
        for t in TIMES:
            edges = (
                (f"{own}odom", f"{own}base_footprint", 0, 5 - t),
                (f"{own}base_link", f"{own}wheel", 1, 0, t),
            )
            messages += [
                tf(f"{home}/tf", t, *edges),
                odometry(f"/r{n}/odom", t, 0, 5 - t, f"{own}odom"),
            ]
    path = bag(sorted(messages, key=lambda message: message[2]), storage)
    for topic, source in ((None, "/*/odom"), ("*/tf", "TF")):
        check(recording := load_recording(path, topic=topic))
        assert f"from {source}" in recording.notes


def test_a_mocap_system_on_tf(bag):
    check(
        load_recording(
            bag([tf("/tf", t, ("world", "r1", t, 1), ("world", "r2", t, 2)) for t in TIMES])
        )
    )


def test_odometries_that_nothing_joins(bag):
    apart = [odometry(f"/r{n}/odom", t, t - 5, 0, "odom") for t in TIMES for n in (1, 2)]
    with pytest.raises(InputError, match="each in its own odometry frame"):
        load_recording(path := bag(apart))
    assert load_recording(path, topic="/*/odom").ids == ("r1", "r2")
    check(load_recording(bag(apart + two_robots(pose, "/r{}/pose"), name="both")))


@pytest.mark.parametrize("storage", ["ROS1", "SQLITE3"])
def test_gazebo_models_turtles_and_gps(bag, storage):
    def models(t):
        return {"name": ["floor", "r1", "r2"], "pose": [place(0, 0), place(t, 1), place(t, 2)]}

    check(
        load_recording(
            bag(
                [
                    ("/gazebo/model_states", "gazebo_msgs/msg/ModelStates", t - 0.25, models(t))
                    for t in TIMES
                ],
                storage,
            )
        )
    )
    turtle = load_recording(
        bag([("/turtle1/pose", "turtlesim/msg/Pose", 1, {"x": 2, "y": 3})], storage, name="t")
    )
    assert (turtle.ids, turtle.xy.tolist()) == (("turtle1",), [[2, 3]])
    fixes = [
        (
            "/a/fix",
            "sensor_msgs/msg/NavSatFix",
            t,
            {
                "header": header(t, "gps"),
                "status": {"status": -(t == 3)},
                "latitude": t / 1000,
                "longitude": 7,
            },
        )
        for t in (1, 2, 3)
    ]
    assert_allclose(
        np.diff(load_recording(bag(fixes, storage, name="g")).xy, axis=0), [[0, 110.574]], atol=0.01
    )


def test_stamps_that_cannot_be_trusted(bag):
    def stamped(stamp):
        return [
            (*pose(f"/r{n}/pose", stamp(t, n), t, n)[:2], t - 0.25, pose("", stamp(t, n), t, n)[3])
            for t in TIMES
            for n in (1, 2)
        ]

    check(load_recording(bag(stamped(lambda t, n: 0), name="unset")))
    check(load_recording(bag(stamped(lambda t, n: t + 100 * n), name="unsynchronised")))
    with pytest.raises(InputError, match="two places"):
        load_recording(bag(two_robots() + [odometry("/r1/odom", t, 0, 0) for t in TIMES]))


def test_bags_without_poses_or_cut_off(bag, refused):
    with pytest.raises(InputError, match=r"no poses.*/chatter \(std_msgs/String\)"):
        load_recording(bag([("/chatter", "std_msgs/msg/String", 1, {})], name="talk"))
    for storage, name in (("ROS1", "cut.bag"), ("SQLITE3", "cut.db3")):
        path = bag(two_robots(), storage, name=storage)
        data = (path if path.is_file() else next(path.glob("*.db3"))).read_bytes()
        assert "damaged or cut off" in refused(data[: len(data) // 2], name)


def write_own(folder, count, after_flush=lambda _: None):
    writer = BagWriter(
        folder, [Channel("/r1/odom", ODOMETRY), Channel("/note", "std_msgs/msg/String", True)]
    )
    message = build(ROS2, ODOMETRY, odometry("", 0, 0, 1)[3])
    for number in range(count):
        message.header.stamp.sec = message.pose.pose.position.x = number
        writer.add("/r1/odom", number * 10**9, bytes(ROS2.serialize_cdr(message, ODOMETRY)))
        if number % 700 == 0:
            writer.flush()
            after_flush(number + 1)
    writer.close()


def test_our_bag_is_whole_after_every_flush(tmp_path):
    def check_by_rosbags(count):
        with AnyReader([tmp_path]) as reader:
            assert [time // 10**9 for _, time, _ in reader.messages()] == list(range(count))
            connection, _, data = next(reader.messages(start=(count - 1) * 10**9))
            assert reader.deserialize(data, connection.msgtype).pose.pose.position.x == count - 1
            return reader.message_count

    write_own(tmp_path, 3000, check_by_rosbags)  # three chunks
    assert check_by_rosbags(3000) == 3000
    assert load_recording(tmp_path).xy[:, 0].tolist() == list(range(3000))


def test_an_mcap_cut_anywhere_gives_what_is_before_the_cut(tmp_path, read):
    write_own(tmp_path / "bag", 40)
    data = next(tmp_path.glob("bag/*.mcap")).read_bytes()
    counts = []
    for size in range(len(data) // 3, 3 * len(data) // 4, 211):
        recording = read(data[:size], "cut.mcap")
        counts.append(len(recording.who))
        assert recording.xy[:, 0].tolist() == list(range(counts[-1]))
        assert "cut.mcap is cut off" in recording.summary()
    assert counts == sorted(counts)
    assert counts[-1] > counts[0] + 15
