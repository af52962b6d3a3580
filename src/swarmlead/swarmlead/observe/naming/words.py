"""A naming in sentences, for the terminal and the report."""

import statistics

from swarmlead.observe.naming.identify import Explanation, Naming
from swarmlead.observe.naming.tables import mean_measures
from swarmlead.observe.naming.verdict import NAMED
from swarmlead.recordings.recording import listed

_MOST_SPELLS = 12


def percent(probability: float) -> str:
    """Never 0% or 100%, which no estimate deserves."""
    if 0.005 <= probability < 0.995:
        return f"{probability:.0%}"
    return "<1%" if probability < 0.5 else ">99%"


def headline(naming: Naming) -> str:
    if naming.reason:
        return f"Cannot tell: {naming.reason}."
    if not naming.leaders:
        name, chance = naming.ranking[0]
        return f"No leader named. The likeliest is {name} ({percent(chance)})."
    named = [f"{name} ({percent(chance)})" for name, chance in naming.ranking if chance >= NAMED]
    return f"Leader{'s' * (len(named) > 1)}: {listed(named, 12)}."


def why(naming: Naming, explanation: Explanation) -> str:
    """Which cues spoke for one agent, and who follows it after what delay."""
    name, _, phrases = explanation
    text = f"{name} {'; it '.join(phrases[:3])}." if phrases else f"No cue speaks for {name}."
    if edges := [edge for edge in naming.influence if edge.source == name]:
        delay = statistics.median(edge.delay for edge in edges)
        followers = listed([edge.follower for edge in edges], 5)
        text += f" Followed by {followers}, about {duration(naming, delay)} later."
    if hints := [hint for hint in naming.hints if hint.id == name]:
        text += (
            f" Hints: {sum(h.leads for h in hints)} for, {sum(not h.leads for h in hints)} against."
        )
    return text


def duration(naming: Naming, time: float) -> str:
    unit = naming.recording.time_unit or "time units"
    return (
        f"{float(f'{time:.3g}'):g} {unit.removesuffix('s') if time == 1 and unit != 's' else unit}"
    )


def over_time(naming: Naming) -> list[str]:
    """A line for each spell, if the lead changes."""
    spells = naming.timeline.spells
    digits = 0 if spells and spells[-1].end - spells[0].start > 100 else 2
    lines = [
        f"{start:.{digits}f} to {end:.{digits}f}: {listed(leaders) or 'nobody stands out'}"
        for start, end, leaders in spells[:_MOST_SPELLS]
    ]
    if len(spells) > _MOST_SPELLS:
        lines.append(f"and {len(spells) - _MOST_SPELLS} more changes")
    return lines if len(lines) > 1 else []


def group(naming: Naming) -> str:
    means, unit = mean_measures(naming.measures), naming.recording.unit or "units"
    if not means:
        return ""
    return (
        f"Group: polarisation {means['polarisation']:.2f}, milling {means['milling']:.2f}, "
        f"mean distance to the centre {float(format(means['cohesion'], '.3g')):g} {unit}."
    )
