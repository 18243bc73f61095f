"""Says in plain words what counted against a line."""

from collections.abc import Mapping

import numpy as np

from blocks.layout import Ints
from scoring.impurity.classifier import Perceptron
from scoring.impurity.outline import Shape
from scoring.impurity.repeat_signs import Lines, Signs

MIN_ODDS = 0.5  # that a family of signs must add to be named
MAX_REASONS = 3

_LOOKS = {
    "size": ("smaller", "larger"),
    "paleness": ("darker", "paler"),
    "hue": ("less coloured", "coloured"),
    "shade": ("on another background",) * 2,
    "bold": ("not bold", "bold"),
    "italic": ("not italic", "italic"),
    "centred": ("aligned otherwise",) * 2,
    "borders": ("outside the body's box", "boxed"),
    "publisher": ("in another container", "in a container named like a footer"),
    "ruled_off": ("behind a rule",) * 2,
}


def explain(lines: Lines, network: Perceptron, places: Ints) -> list[str]:
    """For the lines at these places, the families of signs without which the odds fall most."""
    around = np.flatnonzero(np.isin(lines.pages, lines.pages[places]))
    signs = Signs(lines[around])
    rows = np.searchsorted(around[signs.rows], places)
    columns = {name: values[rows] for name, values in signs.columns().items()}
    inputs, families = network.inputs(columns), np.array([name.partition(".")[0] for name in columns])
    names = list(dict.fromkeys(families.tolist()))
    added = np.array([network.odds(inputs) - network.odds(inputs * (families != name)) for name in names]).T
    explained = []
    for row, odds in enumerate(added):
        values = {name: float(column[row]) for name, column in columns.items()}
        reasons = (_reason(names[at], values) for at in np.argsort(-odds) if odds[at] >= MIN_ODDS)
        explained.append("; ".join([*filter(None, reasons)][:MAX_REASONS]) or "repeats on the site's pages")
    return explained


def _reason(family: str, signs: Mapping[str, float]) -> str | None:
    """None where the signs have nothing to say that a reader could check."""
    if family == "wording" and signs["wording.plea"] > 0:
        return "reads like a plea, a credit or a notice"
    if family == "repetition" and signs["repetition.share"] >= 0.5:
        return "is on most of the site's pages"
    if family == "form" and signs[f"form.{Shape.IMAGE.name.lower()}"]:
        return "is a repeated image"
    if family == "place" and min(signs["place.share_before"], signs["place.share_after"]) < 0.1:
        edge = "end" if signs["place.share_before"] >= signs["place.share_after"] else "start"
        return f"stands at the {edge} of the page"
    if family == "neighbours" and signs["neighbours.run_lines"]:
        return "stands among other repeats or links"
    return f"is set apart from the body ({', '.join(found)})" if family == "look" and (found := looks(signs)) else None


def looks(signs: Mapping[str, float]) -> list[str]:
    """How a line's look differs from that of its page's own text."""
    return [
        words[int(signs[f"look.{name}"] > 0)] for name, words in _LOOKS.items() if abs(signs[f"look.{name}"]) >= 0.5
    ]
