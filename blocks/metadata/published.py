"""The candidates for the day of first publication: declared, shown in a line of its own, or in the URL."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import islice

from blocks.metadata.byline import PROSE_LENGTH, Bylines, names_of
from blocks.metadata.dates import MAY_HAVE_A_YEAR, date_in_url, declared_date, find_dates, find_short_dates
from blocks.metadata.names import CREDIT
from blocks.metadata.ranker import Mention, above, flags
from blocks.phrases import any_of

_PUBLISHED_META = re.compile(
    r"publi(?:sh|cation).*(?:date|time|at$)|date.*publish|pub[-_.]?(?:date|time)|issued$|published$"
)
_DATE_META = re.compile(r"(?:^|[.:_-])(?:date|created|(?:date|release_?)(?:created|date)|date\.created|creation_date)$")
_MODIFIED_META = ("article:modified_time", "og:updated_time", "datemodified")
_CHANGED = re.compile(any_of("metadata.changed"), re.IGNORECASE)
_PUBLISHED = re.compile(f"{any_of('metadata.published')}|post[-_]?(?:date|time|meta)|entry[-_]date", re.IGNORECASE)
_OF_A_MEMBER = re.compile(any_of("metadata.joined"), re.IGNORECASE)
_DATE_NAME = re.compile("dat[eu]|time|publish", re.IGNORECASE)
_DATE_ATTRIBUTES = frozenset(("datetime", "content", "title"))
_CLOCK = re.compile(r"\d[:h]\d\d")
_LABEL_CHARACTERS = 24
_MAX_SMALL_WORDS = 7
_MAX_FAR_LINES = 24
_UTC_HOUR_OF_LAST_MIDNIGHT = "10"


def date_mentions(lines: Bylines) -> list[Mention]:
    """A page that declares its date has one. The date of a change counts only where no first date is plainly given."""
    declared = list(_declared(lines))
    first = next((mention for mention in declared if "changed" not in mention.features), None)
    changes = {each.key for each in declared if "changed" in each.features and first and each.key > first.key}
    shown = [
        mention
        for mention in _without_runs(lines, list(_shown(lines, far=first is None)))
        if mention.key not in changes
    ]
    if iso := date_in_url(lines.snapshot.url, lines.locale):
        declared.append(Mention(iso, iso, ["source:url"]))
    mentions = lines.compare([*declared, *shown])
    if first or any("labelled" in each.features and each.node in lines.near for each in shown):
        mentions = [mention for mention in mentions if "changed" not in mention.features]
    for mention in mentions:
        mention.features.extend(_against_the_rest(mention, first, mentions, lines.snapshot.url))
    # A time is given with its offset wherever the page has one for that day.
    fullest = {each.key: each.value for each in reversed(mentions) if each.value != each.key}
    mentions = [mention._replace(value=fullest.get(mention.key, mention.value)) for mention in mentions]
    return mentions if first else [*mentions, lines.nothing()]


def _without_runs(lines: Bylines, shown: list[Mention]) -> list[Mention]:
    """Like lines with dates, which begin only after the page's own text has, are those of comments or teasers."""
    runs: dict[tuple[str, ...], set[int]] = {}
    for mention in shown:
        if mention.node is not None and "changed" not in mention.features:
            runs.setdefault(lines.template(mention.node), set()).add(mention.node)
    others = {node for run in runs.values() if len(run) > 1 and min(run) >= lines.under_way for node in run}
    return [mention for mention in shown if mention.node not in others]


def _against_the_rest(mention: Mention, first: Mention | None, mentions: list[Mention], url: str) -> list[str]:
    """Some site builders declare the day of their latest build, or the day in UTC. The byline keeps the true one."""
    features = flags(
        earliest=all(mention.key <= other.key for other in mentions),
        only_day=all(mention.key == other.key for other in mentions),
        month_in_url=f"/{mention.key[:4]}/{mention.key[5:7]}/" in url,
    )
    if first and first.value and mention.node is not None:
        days = (date.fromisoformat(first.key) - date.fromisoformat(mention.key)).days
        in_utc = first.value.endswith("+00:00") and first.value[11:13] < _UTC_HOUR_OF_LAST_MIDNIGHT
        features += [*above("days_earlier", days, (0, 2)), *flags(later=days < 0, eve=days == 1 and in_utc)]
    return features


def _declared(lines: Bylines) -> Iterator[Mention]:
    declared = lines.declared
    names, things = declared.meta_names(), declared.works + declared.pages
    sources = {
        "work": declared.field(declared.works, "datePublished"),
        "article": declared.meta("article:published_time"),
        "published": declared.meta(*sorted(filter(_PUBLISHED_META.search, names), key=len)),  # the plainest name first
        "page": declared.field(declared.pages, "datePublished"),
        "created": declared.field(things, "dateCreated"),
        "date": declared.meta(*filter(_DATE_META.search, names)),
        "modified": [*declared.field(things, "dateModified"), *declared.meta(*_MODIFIED_META)],
    }
    place = 0
    for source, values in sources.items():
        if iso := next(filter(None, (declared_date(value, lines.locale) for value in values)), None):
            facts = flags(changed=source == "modified", first_declared=not place and source != "modified")
            yield Mention(iso, iso[:10], ["declared", f"source:{source}", *facts])
            place += 1


def _shown(lines: Bylines, far: bool) -> Iterator[Mention]:
    nodes = lines.nodes
    reach = range(len(nodes)) if far else [index for index in lines.near if 0 <= index < len(nodes)]
    short = [index for index in reach if 0 < len(nodes[index].text) <= PROSE_LENGTH and nodes[index].kind != "code"]
    dated = (index for index in short if index not in lines.near and MAY_HAVE_A_YEAR.search(nodes[index].text))
    for index in sorted({*lines.near.intersection(short), *islice(dated, _MAX_FAR_LINES if far else 0)}):
        # The label may be a node of its own, before the date.
        before = nodes[index - 1].text if index else ""
        label = before if len(before) <= _LABEL_CHARACTERS and not MAY_HAVE_A_YEAR.search(before) else ""
        found = [*_in_attributes(lines, index, label), *_in_text(lines, index, label)]
        if found and not lines.is_comment(index):
            neighbours = " ".join(node.text[:PROSE_LENGTH] for node in nodes[max(index - 1, 0) : index + 2])
            facts = flags(credit=CREDIT.search(neighbours), clock=_CLOCK.search(nodes[index].text))
            for iso, holder, words, features in found:
                names = names_of(lines.snapshot.elements[holder])
                changed = _CHANGED.search(words) or (_CHANGED.search(names) and not _PUBLISHED.search(names))
                labelled = not changed and _PUBLISHED.search(f"{words} {names}")
                features += flags(changed=changed, labelled=labelled, named=_DATE_NAME.search(names))
                if not _OF_A_MEMBER.search(words):
                    yield Mention(iso, iso[:10], [*lines.features(index, holder), *facts, *features], index)


# A date, the element that shows it, the words before it, and its features.
_ShownDate = tuple[str, int, str, list[str]]


def _in_attributes(lines: Bylines, index: int, label: str) -> Iterator[_ShownDate]:
    node = lines.nodes[index]
    for at in lines.subtree(node.element):
        element = lines.snapshot.elements[at]
        if _DATE_ATTRIBUTES.isdisjoint(element.attrs):
            continue
        value = element.attrs.get("datetime")
        if not value and (value := element.attrs.get("content") or element.attrs.get("title")):
            value = value if element.tag == "time" or _DATE_NAME.search(names_of(element)) else None
        if value and (iso := declared_date(value, lines.locale)):
            shown = lines.snapshot.text(at)
            if (start := " ".join(node.text.split()).find(shown)) >= 0:
                words = f"{label} {node.text[:start]}"[-_LABEL_CHARACTERS:] + re.split(r"\d", shown)[0]
                yield iso, at, words, ["attribute"]


def _in_text(lines: Bylines, index: int, label: str) -> Iterator[_ShownDate]:
    text, done = lines.nodes[index].text, 0
    if not MAY_HAVE_A_YEAR.search(text) or (_is_sentence(text) and not _PUBLISHED.search(text)):
        return
    dates = list(find_dates(text, lines.locale))
    for found in dates or find_short_dates(text, lines.locale):
        words = f"{'' if done else label} {text[done : found.start]}"[-_LABEL_CHARACTERS:]
        rest = above("other_words", len(text) - found.stop + found.start, (3, 12, 30, 60))
        facts = flags(short_year=not dates, second_in_line=done, opens_line=not found.start)
        yield found.iso, lines.holder(index, text[found.start : found.stop]), words, [*rest, *facts]
        done = found.stop


def _is_sentence(text: str) -> bool:
    """A date inside a sentence belongs to an event that the page describes, not to the page."""
    small_words = sum(map(str.islower, text.split()))
    return text.endswith(("。", "！", "？")) or small_words > (2 if text.endswith(".") else _MAX_SMALL_WORDS)
