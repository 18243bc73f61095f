"""The commands that decide an inspected page again: as it is, or less the selectors that drop a node."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from blocks.selectors import match
from blocks.snapshot import Snapshot
from blocks.stages import Method
from blocksift.option_table import as_flags
from blocksift.reports.command_lines import command, repeating
from blocksift.reports.subjects import Subject

Parts = Sequence[tuple[Snapshot, range]]


class Undoing(Struct, frozen=True):
    """Takes back the user's own selectors."""

    selectors: list[str]
    for_site: bool  # whether they are in the site's rule, and not choices for every site
    command: str
    nodes: list[int]  # those that they, and no others of their sort, match


def deciding(subject: Subject, method: Method, without: Iterable[str] = ()) -> str:
    """A flag replaces its stored value, so the command repeats the present choices."""
    drop = tuple(selector for selector in subject.choices.drop if selector not in without)
    flags = chain(*as_flags(replace(subject.choices, method=method, drop=drop)))
    return repeating(subject.invocation, *subject.command, *flags)


def rule_command(subject: Subject, action: str, *flags: str) -> str | None:
    """Only a stored page has a site that can have a rule."""
    return command("rules", action, *subject.rule_arguments, *flags) if subject.rule_arguments else None


def undoings(subject: Subject, method: Method, parts: Parts) -> Iterator[Undoing]:
    rule = subject.choices.rule_for(subject.capture.site or subject.analysis.site)
    for selectors, nodes in _matched(subject, parts, rule.drop if rule else ()).items():
        if removal := rule_command(subject, "remove", *chain(*(("--drop", each) for each in selectors))):
            yield Undoing(list(selectors), True, removal, nodes)
    for selectors, nodes in _matched(subject, parts, subject.choices.drop).items():
        yield Undoing(list(selectors), False, deciding(subject, method, selectors), nodes)


def _matched(subject: Subject, parts: Parts, selectors: Sequence[str]) -> dict[tuple[str, ...], list[int]]:
    """The nodes, by all the selectors that match at or above them."""
    groups = defaultdict(list)
    for snapshot, ids in parts:
        verdicts = {selector: match(snapshot, (), [selector])[0] for selector in selectors}
        for index in ids:
            element = subject.analysis.nodes[index].element
            if matching := tuple(each for each in selectors if verdicts[each][element] is False):
                groups[matching].append(index)
    return groups
