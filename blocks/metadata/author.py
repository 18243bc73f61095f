"""The candidates for a page's author: the names that it declares, and those that stand where a byline would."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import chain, combinations, islice

from blocks.metadata.byline import PROSE_LENGTH, Bylines, ancestors, names_of
from blocks.metadata.dates import MAY_HAVE_A_YEAR, find_dates, find_short_dates
from blocks.metadata.names import CREDIT, ROLE, Credited, credited_in, declared_names, has_label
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
_DIGIT = re.compile(r"\d")
_TELLING_SHAPES = {"common_word", "capitals", "mentions_site"}  # of a job title or an employer after a name
_TELLING_PLACES = {"under_headline", "with_date", "near_date", "by_picture", "marked_around", "credited", "whole"}
_TELLING_PAIRS = {"credited", "marked", "profile_link", "under_headline", "with_date", "whole"}  # of any shown name
_TELLING_RIVALS = {"credited", "marked", "profile_link", "personal"}  # against "the page gives none"
_CREDITS = {"credited", "marked_around", "profile_link"}
_MAX_LINES_SEARCHED, _MAX_FAR_LINES = 400, 8
_MAX_CREDIT_CHARACTERS = 80
_SAMPLE_CHARACTERS = 20_000


def author_mentions(lines: Bylines, site: SiteNames) -> list[Mention]:
    """A page with a plain byline, or that declares an author other than itself, has one: the ranker says which."""
    finder = _AuthorFinder(lines, site)
    declared = list(finder.declared())
    is_declared = any("site" not in mention.features for mention in declared)
    people = [each.value or "" for each in declared if "personal" in each.features and not _is_the_sites(each)]
    indices = finder.lines_with(people) if people else finder.likely_lines(far=not is_declared)
    mentions = lines.compare([*declared, *finder.shown(indices)])
    bylines = [mention for mention in mentions if _is_a_plain_byline(mention)]
    if any("personal" in mention.features for mention in bylines):  # a person outranks a login name and the site's
        mentions = [
            each for each in mentions if "personal" in each.features or not {"login", "site"} & {*each.features}
        ]
    if any("personal" in each.features and not _CREDITS.isdisjoint(each.features) for each in mentions):
        for mention in filter(_is_the_sites, mentions):
            mention.features.append("site_beside_person")
    rivals = _TELLING_RIVALS.intersection(chain.from_iterable(each.features for each in mentions))
    return mentions if bylines or is_declared else [*mentions, lines.nothing(*sorted(rivals))]


def _is_the_sites(mention: Mention) -> bool:
    return "site" in mention.features or "mentions_site" in mention.features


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
        sources["twitter"] = declared.meta("twitter:data1") * any(map(CREDIT.match, declared.meta("twitter:label1")))
        for source, values in sources.items():
            if not values:
                continue
            whole = [value for value in values if self.site.names(value)]
            found = declared_names([value for value in values if value not in whole], self.lines.locale)
            people = [name for name in found if not self.site.names(name)]
            if names := people or (whole + found)[:1]:
                yield self._mention(names, ["declared", f"source:{source}"], None)

    def shown(self, indices: list[int]) -> Iterator[Mention]:
        for index in indices:
            for place, (names, label, whole, joined) in enumerate(self._credits(index)):
                if not self._is_worth_describing(index, names[0], label) or self.lines.is_comment(index):
                    continue
                if names[1:] and self.site.mentions(names[-1]) and not joined:  # the employer of those before it
                    names = names[:-1]
                features = [*self._describe(index, names[0]), f"label:{label}"]
                features += flags(credited=label in ("by", "credit"), whole=whole, later_part=place)
                yield self._mention(names, [*features, *flags(joined=joined)], index)
                if len(names) > 1:  # what follows a comma may be a place or an employer
                    is_person = {"personal", "caseless"} & {*self._shape(names[1])}
                    yield self._mention(names[:1], [*features, *flags(before_person=is_person)], index)
                elif others := self._co_authors(index, names[0]):
                    yield self._mention([*names, *others], [*features, "co_authors"], index)

    def lines_with(self, people: list[str]) -> list[int]:
        """Where a page declares a person, only a line right under the headline, or with that name, can add to it."""
        words = {word for name in people for word in name.replace(";", "").split()}
        return [
            index
            for index in self._short(sorted(self.lines.near))
            if self.lines.is_under_headline(index) or not words.isdisjoint(self.nodes[index].text.split())
        ]

    def likely_lines(self, far: bool) -> list[int]:
        """The short lines near the headline or the ends of the prose, and later ones that speak of an author."""
        lines = self.lines
        near = filter(self._may_be_a_byline, self._short(lines.near))
        later = (index for index in self._short(range(lines.headline + 1, len(self.nodes))) if index not in lines.near)
        marked = islice(filter(self._is_marked, islice(later, _MAX_LINES_SEARCHED)), _MAX_FAR_LINES if far else 0)
        return sorted([*near, *marked])

    def _short(self, indices: Iterable[int]) -> Iterator[int]:
        nodes, headline = self.nodes, self.lines.headline if self.lines.has_headline else None
        for index in indices:
            is_a_line = 0 <= index < len(nodes) and index != headline and nodes[index].runs
            if is_a_line and 0 < len(nodes[index].text) <= PROSE_LENGTH:
                yield index

    def _may_be_a_byline(self, index: int) -> bool:
        """Most lines are menus and sentences. A name among them has a mark, a label, a date or the headline by it."""
        node = self.nodes[index]
        if self._is_marked(index):
            return True
        if node.kind == "list_item" and node.linked:
            return False
        if len(node.text) > _MAX_CREDIT_CHARACTERS and node.text.endswith((".", "。")):
            return False
        return (
            self.lines.is_under_headline(index)
            or has_label(f"{self._label_before(index)}\t{node.text}")
            or any(self._marks_around(node.element))
            or any(map(self._is_dated, self._neighbours(index)))
        )

    def _is_worth_describing(self, index: int, name: str, label: str) -> bool:
        """Words that may as well be ordinary ones are a name only where something marks them."""
        node = self.nodes[index]
        if label == "by" and name.islower() and node.text[0].isupper():  # "By jdoe", or a sentence's "Par ailleurs"
            is_set_apart = any(run.text.strip() == name for run in node.runs)
            return is_set_apart or self._is_dated(index) or any(self._marks_around(node.element))
        return bool(label) or self._is_marked(index) or not all(map(self._is_common, name.lower().split()))

    def _is_marked(self, index: int) -> bool:
        node = self.nodes[index]
        if len(node.text) > _MAX_CREDIT_CHARACTERS:
            return bool(CREDIT.match(node.text))
        element = self.elements[node.element]
        if _marks_an_author(element.attrs.get("class", "")) or _marks_an_author(
            self.elements[element.parent].attrs.get("class", "")
        ):
            return True
        for run in node.runs:
            if run.link and _PROFILE_LINK.search(run.link):
                return True
        return bool(CREDIT.match(node.text.lstrip("(（【")) or ROLE.search(node.text)) and not node.linked

    def _marks_around(self, element: int) -> list[bool]:
        """Whether the element, and each of the three around it, is named as an author's."""
        around = islice(ancestors(self.lines.snapshot, element), 4)
        return [_marks_an_author(names_of(self.elements[at])) for at in around]

    def _neighbours(self, index: int) -> range:
        return range(max(index - 1, 0), min(index + 3, len(self.nodes)))

    def _label_before(self, index: int) -> str:
        """A label may be a node of its own, before the name."""
        before = self.nodes[index - 1]
        return before.text if index and len(before.text) < _MAX_CREDIT_CHARACTERS // 4 and not before.linked else ""

    def _credits(self, index: int) -> Iterator[Credited]:
        """The line is read as it runs, and again with a break around each link or change of look."""
        node, label = self.nodes[index], self._label_before(index)
        seen = set()
        for text in dict.fromkeys((node.text, "\t".join(run.text for run in node.runs))):
            for date in reversed(list(find_dates(text, self.lines.locale))):
                text = f"{text[: date.start]}\t{text[date.stop :]}"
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
        marks, dated = self._marks_around(holder), set(filter(self._is_dated, self._neighbours(index)))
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
            may_be = len(text) <= PROSE_LENGTH and MAY_HAVE_A_YEAR.search(text)
            self._dated[index] = bool(may_be) and any(chain(find_dates(text, locale), find_short_dates(text, locale)))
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
        wording += map("+".join, combinations(sorted(_TELLING_PAIRS.intersection(features)), 2))
        value = "; ".join(names)
        return Mention(value, comparable(value), [*features, *wording], node)

    def _shape(self, name: str) -> list[str]:
        if name not in self._shapes:
            self._shapes[name] = self._read_shape(name)
        return self._shapes[name]

    def _read_shape(self, name: str) -> list[str]:
        """A person's name is two or three capitalised words, which the page does not use in lower case."""
        words = name.split()
        common = sum(self._is_common(word.lower()) for word in words)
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

    def _is_common(self, word: str) -> bool:
        """Whether the page uses the word in lower case."""
        at = -1
        while word.isalpha() and word.islower() and (at := self._prose.find(f" {word}", at + 1)) >= 0:
            if not self._prose[at + len(word) + 1 : at + len(word) + 2].islower():
                return True
        return False

    @cached_property
    def _prose(self) -> str:
        texts = [node.text for node in self.nodes[self.lines.headline :] if node.kind != "code"]
        return " ".join(texts)[:_SAMPLE_CHARACTERS]
