"""The robots' positions in a bag."""

from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from swarmlead.errors import InputError
from swarmlead.recordings.bags.choice import Choice, Track, choices
from swarmlead.recordings.bags.messages import BARE_POSE, TRANSFORMS, Messages
from swarmlead.recordings.bags.storage import is_ros1, read_messages
from swarmlead.recordings.options import ReadOptions
from swarmlead.recordings.ordering import sort_names
from swarmlead.recordings.recording import counted, listed
from swarmlead.recordings.samples import HEIGHT, Samples
from swarmlead.recordings.units import DEGREES

_CLOCKS_APART = 5.0  # seconds; more than any network delays a message
_MOST_RESTAMPED = 0.05  # the share of a robot's poses that may repeat the stamp before them


def read_bag(path: Path, options: ReadOptions) -> Samples:
    messages = Messages(is_ros1(path), with_bare_poses=bool(options.topic))
    notes = read_messages(path, messages.connect)
    wanted = _matcher(options.topic) if options.topic else None
    swarms = list(filter(wanted, messages.states))
    if len(swarms) > 1:
        raise InputError(f"it holds several swarms, so give --topic: {listed(swarms)}")
    if swarms:
        samples = _from_states(messages, swarms[0])
    elif found := choices(messages.streams, wanted):
        if found[0].each_from_own_start and not wanted:
            raise InputError(
                f"the robots on {found[0].label} all start at one spot, each in its own odometry "
                "frame, and no TF joins those frames. To read them all the same, give --topic"
            )
        samples = _from_tracks(found[0])
        used = {track.topic for track in found[0].tracks}
        others = {s.topic for s in messages.streams if s.kind not in TRANSFORMS} - used
        others |= {topic for topic, kind in messages.topics.items() if kind == BARE_POSE} - used
        if others:
            samples.notes.append(f"other poses set aside: {listed(sorted(others), 2)}")
    else:
        topics = listed(f"{topic} ({kind})" for topic, kind in sorted(messages.topics.items()))
        lack = f"no poses on '{options.topic}'" if wanted else "no poses"
        raise InputError("; ".join([f"it has {lack}. Its topics: {topics or 'none'}", *notes]))
    samples.source = "ROS 1 bag" if is_ros1(path) else "ROS 2 bag"
    samples.notes += notes
    sort_names(samples)
    return samples


def _matcher(patterns: str) -> Callable[[str], bool]:
    each = ["/" + pattern.lstrip("/") for pattern in patterns.replace(",", " ").split()]
    each += [pattern[1:] for pattern in each if pattern.startswith("/*")]
    return lambda topic: any(fnmatchcase(topic, pattern) for pattern in each)


def _from_states(messages: Messages, topic: str) -> Samples:
    stamps, clouds = zip(*messages.states.pop(topic), strict=True)
    ids, x, y, valid = (np.concatenate([c[name] for c in clouds]) for name in clouds[0].dtype.names)
    times = np.repeat(stamps, list(map(len, clouds)))
    numbers = np.unique(ids)
    known = messages.names.get(topic, {})
    names = [str(known.get(str(number), number)) for number in numbers.tolist()]
    who, x = np.searchsorted(numbers, ids).astype(np.int32), np.where(valid, x, np.nan)
    return Samples(names, who, times, x, y, "", "m", "s", clock="stamp", notes=[f"from {topic}"])


def _from_tracks(choice: Choice) -> Samples:
    tracks, notes = choice.tracks, [f"from {choice.label}"]
    if len(choice.frames) > 1:
        notes.append(f"no TF joins the frames {listed(choice.frames, 3)}, so they are taken as one")
    if _clocks_are_apart(tracks):
        tracks = [track._replace(times=track.logged) for track in tracks]
        notes.append("the robots' clocks disagree, so the times are those of recording")
    kept = list(map(_last_of_each_stamp, tracks))
    if dropped := sum(np.count_nonzero(~rows) for rows in kept):
        notes.append(f"{counted(dropped, 'message')} with a duplicate stamp set aside")
    names = list(dict.fromkeys(track.name for track in tracks))
    who = np.repeat([names.index(track.name) for track in tracks], list(map(len, kept)))
    times, points = (
        np.concatenate([getattr(t, part) for t in tracks]) for part in ("times", "points")
    )
    notes += [HEIGHT] * bool(points[:, 2].any())
    samples = Samples(
        None if names == [""] else [name or "robot" for name in names],
        who.astype(np.int32),
        times,
        points[:, 0],
        points[:, 1],
        source="",
        unit=DEGREES if choice.geographic else "m",
        time_unit="s",
        clock="stamp",
        notes=notes,
    )
    samples.keep(np.concatenate(kept))
    return samples


def _clocks_are_apart(tracks: list[Track]) -> bool:
    """Whether each robot's stamps keep their own steady distance from the recorder's clock."""
    low, middle, high = np.transpose(
        [np.percentile(t.times - t.logged, [25, 50, 75]) for t in tracks]
    )
    return bool(np.ptp(middle) > _CLOCKS_APART and (high - low).max() < 1)


def _last_of_each_stamp(track: Track) -> np.ndarray:
    """A simulated clock may tick more slowly than a robot reports. Much of that is a fault."""
    kept = np.append(track.times[1:] != track.times[:-1], True)
    return kept if (~kept).mean() <= _MOST_RESTAMPED else np.ones_like(kept)
