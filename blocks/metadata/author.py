"""The candidates for a page's author: the names that it declares, and those that stand where a byline would."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import chain, combinations, islice

from blocks.metadata.byline import PROSE_LENGTH, Bylines, ancestors, names_of
from blocks.metadata.dates import find_dates, find_short_dates
from blocks.metadata.names import CREDIT, ROLE, Credited, credited_in, declared_names
from blocks.metadata.ranker import Mention, above, flags, tagged
from blocks.metadata.site_names import SiteNames
from blocks.text import comparable, length

_META_NAMES = (
    "citation_author", "author", "article:author", "og:article:author", "parsely-author", "sailthru.author",
    "dc.creator", "dcterms.creator", "byl", "article:author_name", "og:author", "cxenseparse:author", "authors",
)  # fmt: skip
_AUTHOR_MARK = re.compile(r"author(?!i[sztd])|byline|writer|autor(?![a-z]{3})|auteur|username", re.IGNORECASE)
_PROFILE_LINK = re.compile(
    r"[/?&](?:aut(?:h?or|eur)\w{0,2}|writers?|contributors?|staff|journalists?|people|team|profile?s?|members?|users?|u)"
    r"[/=.][^/]|/[@~]\w"
)
_TOPIC_LINK = re.compile(r"[/?&](?:[ck]at\w*|tags?|t?h?em[ae]\w?|topics?|sections?|collections?|forums?)[/=]")
_LOGIN_NAME = re.compile(r"[a-z\d._-]+")
_LOWER_CASE_WORD = re.compile(r" ([^\W\dA-Z_]+)")
_DIGIT = re.compile(r"\d")
_TELLING_SHAPES = {"common_word", "capitals", "mentions_site"}  # of a job title or an employer after a name
_TELLING_PLACES = {"under_headline", "with_date", "near_date", "by_picture", "marked_around", "credited", "whole"}
_MAX_LINES_SEARCHED, _MAX_FAR_LINES = 400, 8
_MAX_CREDIT_CHARACTERS = 80
_SAMPLE_CHARACTERS = 20_000


def author_mentions(lines: Bylines, site: SiteNames) -> list[Mention]:
    """A page with a plain byline, or that declares an author other than itself, has one: the ranker says which."""
    finder = _AuthorFinder(lines, site)
    declared = list(finder.declared())
    is_declared = any("site" not in mention.features for mention in declared)
    mentions = lines.compare([*declared, *finder.shown(far=not is_declared)])
    bylines = [mention for mention in mentions if _is_a_plain_byline(mention)]
    if any("personal" in mention.features for mention in bylines):  # a person outranks a login name and the site's
        mentions = [
            each for each in mentions if "personal" in each.features or not {"login", "site"} & {*each.features}
        ]
    return mentions if bylines or is_declared else [*mentions, lines.nothing()]


def _is_a_plain_byline(mention: Mention) -> bool:
    """A credited name right under the headline, or a person's that is marked as an author's or stands by the date."""
    features = set(mention.features)
    if "under_headline" not in features or features & {"like_values>1", "topic_link"}:
        return False
    return "credited" in features or ({"personal", "whole"} <= features and bool(features & {"with_date", "marked"}))


@lru_cache(maxsize=4096)
def _marks_an_author(names: str) -> bool:
    return bool(_AUTHOR_MARK.search(names))


class _AuthorFinder:
    def __init__(self, lines: Bylines, site: SiteNames) -> None:
        self.lines, self.site, self.nodes, self.elements = lines, site, lines.nodes, lines.snapshot.elements
        self._dated: dict[int, bool] = {}
        self._shapes: dict[str, list[str]] = {}

    def declared(self) -> Iterator[Mention]:
        declared = self.lines.declared
        sources = {name: declared.meta(name) for name in _META_NAMES}
        sources["json-ld"] = declared.field(declared.works + declared.pages, "author")
        sources["twitter"] = declared.meta("twitter:data1") * ("Written by" in declared.meta("twitter:label1"))
        for source, values in sources.items():
            if not values:
                continue
            whole = [value for value in values if self.site.names(value)]
            found = declared_names([value for value in values if value not in whole], self.lines.locale)
            people = [name for name in found if not self.site.names(name)]
            if names := people or (whole + found)[:1]:
                yield self._mention(names, ["declared", f"source:{source}"], None)

    def shown(self, far: bool) -> Iterator[Mention]:
        for index in self._line_indices(far):
            for place, (names, label, whole, joined) in enumerate(self._credits(index)):
                if not (label or self._is_worth_describing(index, names[0])):
                    continue
                features = [*self._describe(index, names[0]), f"label:{label}"]
                features += flags(credited=label in ("by", "credit"), whole=whole, later_part=place)
                yield self._mention(names, [*features, *flags(joined=joined)], index)
                if len(names) > 1:  # what follows a comma may be a place or an employer
                    is_person = {"personal", "caseless"} & {*self._shape(names[1])}
                    yield self._mention(names[:1], [*features, *flags(before_person=is_person)], index)
                elif others := self._co_authors(index, names[0]):
                    yield self._mention([*names, *others], [*features, "co_authors"], index)

    def _line_indices(self, far: bool) -> list[int]:
        """The short lines near the headline or the ends of the prose, and later ones that speak of an author."""
        lines, headline = self.lines, self.lines.headline
        short = [
            index
            for index, node in enumerate(self.nodes)
            if node.runs and 0 < len(node.text) <= PROSE_LENGTH and (index != headline or not lines.has_headline)
        ]
        near = [index for index in short if index in lines.near and self._may_be_a_byline(index)]
        later = (index for index in short if index > headline and index not in lines.near)
        marked = islice(filter(self._is_marked, islice(later, _MAX_LINES_SEARCHED)), _MAX_FAR_LINES if far else 0)
        return [index for index in sorted([*near, *marked]) if not lines.is_comment(index)]

    def _may_be_a_byline(self, index: int) -> bool:
        """Menus and sentences are most of the lines, and are not worth describing."""
        node = self.nodes[index]
        if node.linked:
            return node.kind != "list_item" or self._is_marked(index)
        return len(node.text) <= _MAX_CREDIT_CHARACTERS or self._is_marked(index) or not node.text.endswith((".", "。"))

    def _is_worth_describing(self, index: int, name: str) -> bool:
        """Capitalised words that the page also uses in lower case are a name only where something marks them."""
        is_common = all(word in self._lower_case_words for word in name.lower().split())
        return not is_common or self._is_marked(index)

    def _is_marked(self, index: int) -> bool:
        node = self.nodes[index]
        element = self.elements[node.element]
        if len(node.text) > _MAX_CREDIT_CHARACTERS:
            return bool(CREDIT.match(node.text))
        if _marks_an_author(element.attrs.get("class", "")) or _marks_an_author(
            self.elements[element.parent].attrs.get("class", "")
        ):
            return True
        if any(run.link and _PROFILE_LINK.search(run.link) for run in node.runs):
            return True
        return not node.linked and bool(CREDIT.match(node.text.lstrip("(（【")) or ROLE.search(node.text))

    def _credits(self, index: int) -> Iterator[Credited]:
        """The line is read as it runs, and again with a break around each link or change of look."""
        node, before = self.nodes[index], self.nodes[index - 1].text if index else ""
        label = before if len(before) < _MAX_CREDIT_CHARACTERS // 4 and not self.nodes[index - 1].linked else ""
        seen = set()
        for text in dict.fromkeys((node.text, "\t".join(run.text for run in node.runs))):
            for date in reversed(list(find_dates(text, self.lines.locale))):
                text = f"{text[: date.start]}\t{text[date.stop :]}"
            # The label may be a node of its own, before the name.
            for credited in credited_in(f"{label}\t{text}", self.lines.locale):
                if credited.names[0] in text and (names := tuple(credited.names)) not in seen:
                    seen.add(names)
                    yield credited

    def _co_authors(self, index: int, name: str) -> list[str]:
        """The names in the following links to profiles, in this line and the next ones."""
        runs = [run for node in self.nodes[index : index + 5] for run in node.runs]
        linked = [run.text.strip() for run in runs if run.link and _PROFILE_LINK.search(run.link)]
        found = [each.names[0] for text in dict.fromkeys(linked) for each in credited_in(text, self.lines.locale)]
        return found[1:] if found[:1] == [name] else []

    def _describe(self, index: int, name: str) -> list[str]:
        lines = self.lines
        holder = lines.holder(index, name)
        around = [self.elements[at] for at in islice(ancestors(lines.snapshot, holder), 4)]
        link = next((element.attrs.get("href", "") for element in around if element.tag == "a"), None)
        marks = [_marks_an_author(names_of(element)) for element in around]
        dated = {at for at in range(max(index - 1, 0), min(index + 3, len(self.nodes))) if self._is_dated(at)}
        nearby = self.nodes[max(index - 3, 0) : index + 4]
        return [
            *lines.features(index, holder),
            *flags(
                link=link is not None,
                profile_link=link and _PROFILE_LINK.search(link),
                topic_link=link and _TOPIC_LINK.search(link),
                marked=any(marks[:2]),
                marked_around=any(marks),
                with_date=index in dated,
                near_date=dated,
                portrait=any(name in (each.alt or "") for each in nearby),
                opens_biography=any(
                    each.text.startswith(name) and len(each.text) > PROSE_LENGTH // 2 for each in nearby
                ),
            ),
        ]

    def _is_dated(self, index: int) -> bool:
        if index not in self._dated:
            text, locale = self.nodes[index].text, self.lines.locale
            dates = chain(find_dates(text, locale), find_short_dates(text, locale))
            self._dated[index] = len(text) <= PROSE_LENGTH and any(dates)
        return self._dated[index]

    def _mention(self, names: list[str], features: list[str], node: int | None) -> Mention:
        first, *others = map(self._shape, names)
        wording = [*first, *tagged("word", names[0].lower().split()), *above("names", len(names), (1, 2))]
        if others:
            wording += [
                "all_personal" if all({"personal", "caseless"} & {*other} for other in others) else "not_all_personal"
            ]
            wording += tagged("other", {feature for other in others for feature in other} & _TELLING_SHAPES)
        if node is None:
            wording += tagged("declared", first)
        elif "personal" in first:
            places = sorted(_TELLING_PLACES.intersection(features))
            wording += tagged("personal", [*places, *map("+".join, combinations(places, 2))])
        value = "; ".join(names)
        return Mention(value, comparable(value), [*features, *wording], node)

    def _shape(self, name: str) -> list[str]:
        if name not in self._shapes:
            self._shapes[name] = self._read_shape(name)
        return self._shapes[name]

    def _read_shape(self, name: str) -> list[str]:
        """A person's name is two or three capitalised words, which the page does not use in lower case."""
        words = name.split()
        common = sum(word.lower() in self._lower_case_words for word in words)
        is_personal = 2 <= len(words) <= 3 and not common and all(word[0].isupper() for word in words)
        return [
            *above("words", len(words), (1, 2, 3)),
            *flags(
                personal=is_personal,
                caseless=name.lower() == name.upper(),
                common_word=common,
                all_common=common == len(words),
                capitals=name.isupper(),
                login=_LOGIN_NAME.fullmatch(name),
                digits=_DIGIT.search(name),
                long=length(name) > _MAX_CREDIT_CHARACTERS // 3,
                site=self.site.names(name),
                mentions_site=self.site.mentions(name),
                in_title=name in self.lines.snapshot.title,
            ),
        ]

    @cached_property
    def _lower_case_words(self) -> set[str]:
        prose = " ".join([node.text for node in self.nodes[self.lines.headline :] if node.kind != "code"])
        return set(_LOWER_CASE_WORD.findall(prose[:_SAMPLE_CHARACTERS]))
