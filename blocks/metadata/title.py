"""The candidates for the title: the declared ones and their parts, and the lines that could be the headline."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from blocks.metadata.byline import ancestors, name_features, names_of, style_of
from blocks.metadata.declared import Declared
from blocks.metadata.ranker import Mention, Weights, above, flags, rank, tagged
from blocks.metadata.site_names import MAX_TITLE, SiteNames, leads_home, title_parts
from blocks.nodes.node import Node
from blocks.phrases import any_of
from blocks.snapshot import Snapshot
from blocks.text import CJK, comparable, length, longer_ones, tidy

_WORD = re.compile(rf"[{CJK}]|[^\W_{CJK}]+")
# What editors and frameworks put in a page that was given no title.
_UNSET = re.compile(any_of("metadata.no_title"), re.IGNORECASE)
_NEWS_TYPE = re.compile("NewsArticle$")
_LANDMARKS = ("main", "article", "nav", "aside", "header", "footer", "dialog", "li")
_LANDMARK_ROLES = {"main": "main", "navigation": "nav", "complementary": "aside", "banner": "header"}
_MENU_NAME = re.compile(r"(?:^|\s)(?:menu-bar|sidebar|navbar|breadcrumbs?)(?:\s|$)")
_MAX_PARTS = 6
_MAX_HEADINGS = {1: 8, 2: 3, 3: 1}  # by level
_MAX_REPEATS = 8
_LONG_LINE, _PROSE_SAMPLED, _PROSE_CHARACTERS = 100, 8, 2000
_SHARES = (0.1, 0.3, 0.6, 0.9)


class Title(NamedTuple):
    text: str | None
    node: int | None  # the headline, which may word it differently


def choose_title(mentions: list[Mention], weights: Weights) -> Title:
    ranked = rank(mentions, weights)
    if not ranked:
        return Title(None, None)
    spellings = [mention for mention in ranked if mention.key == ranked[0].key]
    shown = next((mention for mention in spellings if mention.node is not None), None)
    headings = (mention for mention in ranked if "level:1" in mention.features or "spells" in mention.features)
    # A breadcrumb may spell the title, while the headline words it differently.
    headline = shown if shown and not {"link", "level:0"} <= {*shown.features} else None
    headline = headline or next((mention for mention in headings if "link" not in mention.features), shown)
    return Title((shown or spellings[0]).value, headline.node if headline else None)


def declared_titles(declared: Declared) -> dict[str, str]:
    """By their source."""
    sources = {
        "citation": declared.meta("citation_title"),
        "og": declared.meta("og:title"),
        "twitter": declared.meta("twitter:title"),
        "headline": declared.field(declared.works, "headline"),
        "window": [tidy(declared.snapshot.title[:MAX_TITLE])],
    }
    return {source: titles[0] for source, titles in sources.items() if titles and comparable(titles[0])}


def title_mentions(declared: Declared, nodes: list[Node], site: SiteNames) -> list[Mention]:
    titles = {source: title for source, title in declared_titles(declared).items() if not _UNSET.fullmatch(title)}
    written = [mention for source, title in titles.items() for mention in _declared(source, title, site)]
    words = _words(" ".join(map(site.strip, titles.values())))
    shown = list(_shown(declared.snapshot, nodes, site, {mention.key for mention in written}, words))
    mentions = _without_the_sites(written, shown, site, only_window=[*titles] == ["window"])
    prose = " ".join(islice((node.text for node in nodes if len(node.text) > _LONG_LINE), _PROSE_SAMPLED))
    said = _words(prose[:_PROSE_CHARACTERS])
    given: dict[str, set[str]] = {}
    for mention in mentions:
        given.setdefault(mention.key, set()).update(f for f in mention.features if f.startswith(("whole:", "level:")))
    whole = [mention.key for mention in written if "whole" in mention.features]
    # A newsroom declares its headline, and often shows it with a kicker or a subtitle attached.
    kind = "news" if declared.of_type(_NEWS_TYPE) else "article" if declared.is_article else "page"
    kind += "+headline" * ("headline" in titles)
    address = _words(declared.snapshot.url.split("/", 3)[-1])
    wordings = {text: _wording(text, site, address, said) for text in {mention.value or "" for mention in mentions}}
    for mention in mentions:
        facts = [
            *tagged("also", given[mention.key]),
            *flags(
                extends_declared=any(other in mention.key and other != mention.key for other in whole),
                within_declared=any(mention.key in other and other != mention.key for other in whole),
                declared=mention.node is None,
            ),
        ]
        mention.features.extend([*facts, *tagged(kind, facts), *wordings[mention.value or ""]])
    return mentions or [Mention(title, comparable(title), []) for title in declared_titles(declared).values()]


def _without_the_sites(
    written: list[Mention], shown: list[Mention], site: SiteNames, only_window: bool
) -> list[Mention]:
    """Leaves out what names the site and not the page, where the page has a heading of its own."""
    own = next((mention for mention in shown if "heads_content" in mention.features), None)
    if any({"level:1", "in:main"} <= {*mention.features} for mention in shown):
        shown = [mention for mention in shown if not _is_in_a_menu(mention)]
    if own and only_window and not site.at_home and f"shared>{_SHARES[0]}" not in own.features:
        return [own] if all("whole" in mention.features for mention in written) else [*written, *shown]
    mentions = [*written, *shown]
    if site.at_home or not any({"level:1", "level:2"} & {*mention.features} for mention in shown):
        return mentions
    spelt = {mention.key for mention in shown if "level:1" in mention.features and "in:article" in mention.features}
    return [mention for mention in mentions if mention.key in spelt or not site.names(mention.value or "")] or mentions


def _is_in_a_menu(mention: Mention) -> bool:
    """An article's own wrapper may be named after the side bar beside it."""
    features = set(mention.features)
    return bool(features & {"in:nav", "in:aside", "in:menu"}) and not features & {"in:main", "in:article"}


def _wording(text: str, site: SiteNames, address: set[str], prose: set[str]) -> list[str]:
    """`address` and `prose` are the words of the page's URL and of its first paragraphs."""
    words = _words(text)
    return [
        *above("in_address", _share(words, address), _SHARES),
        *above("in_prose", _share(words, prose), _SHARES),
        *above("length", length(text), (8, 16, 30, 60, 120)),
        *above("parts", len(title_parts(text)), (1, 2)),
        *flags(
            site=site.names(text),
            suffix=comparable(text) == site.suffix,
            cut_short=text.endswith(("…", "...")),
            site_at_home=site.at_home and site.names(text),
        ),
    ]


def _declared(source: str, title: str, site: SiteNames) -> Iterator[Mention]:
    """The title less the site's name, and each run of its parts."""
    bare = site.strip(title) or title
    spans = title_parts(bare)[:_MAX_PARTS]
    yield Mention(bare, comparable(bare), ["whole", f"whole:{source}"])
    # Some generators write "Project: Page".
    parts = [bare[start:stop] for place, (start, _) in enumerate(spans) for _, stop in spans[place:]]
    longest = max((bare[start:stop] for start, stop in spans), key=length)
    for part in dict.fromkeys([*parts, bare.partition(": ")[2]]):
        if comparable(part) and part != bare:
            facts = flags(opening=bare.startswith(part), ending=bare.endswith(part), longest=part == longest)
            share = above("part", length(part) / length(bare), _SHARES)
            yield Mention(
                part, comparable(part), [f"part:{source}", *facts, *share, *flags(after_colon=part not in parts)]
            )


def _shown(
    snapshot: Snapshot, nodes: list[Node], site: SiteNames, keys: set[str], words: set[str]
) -> Iterator[Mention]:
    """The first headings, and the lines that spell a declared title or a part of one."""
    starts, ends = {each[0] for each in keys}, {each[-1] for each in keys}
    shortest, longest = min(map(len, keys), default=0) // 2, 2 * max(map(len, keys), default=0)
    lines = [index for index, node in enumerate(nodes) if node.runs and 0 < len(node.text) <= MAX_TITLE]
    spelling = (
        index
        for index in lines
        if shortest <= len(text := nodes[index].text) <= longest
        and (text[0].casefold()[0] in starts or not text[0].isalnum())
        and (not text[-1].isalnum() or text[-1].casefold()[-1] in ends)
        and comparable(text) in keys
    )
    chosen = {*islice(spelling, _MAX_REPEATS)}
    headings = [index for index in lines if nodes[index].level]
    for level, most in _MAX_HEADINGS.items():
        chosen.update(islice((index for index in headings if nodes[index].level == level), most))
    sizes = {index: style_of(snapshot, nodes[index].element).font_size for index in sorted(chosen)}
    prose = longer_ones([node.text for node in nodes], _LONG_LINE - 1)
    for index, size in sizes.items():
        node = nodes[index]
        text = tidy(node.text)
        if text == tidy(snapshot.title) and node.level != 1:
            text = site.strip(text) or text
        if not comparable(text) or leads_home(node):
            continue
        peers = [other for other in sizes if nodes[other].level == node.level]
        landmarks = list(_landmarks(snapshot, node))
        following = bisect_right(prose, index)
        to_prose = prose[following] - index if following < len(prose) else len(nodes) + MAX_TITLE
        features = [
            f"level:{min(node.level, 3)}",
            *tagged("in", landmarks),
            *name_features("own", names_of(snapshot.elements[node.element])),
            *above("shared", _share(_words(text), words), _SHARES),
            *above("to_prose", to_prose, (2, 6, 15, 40)),
            *above("prose_before", bisect_left(prose, index), (0, 2, 6)),
            *flags(
                spells=comparable(text) in keys and not site.names(text),
                nothing_declared=not words,
                link=node.linked,
                largest=size == max(sizes.values()),
                heads_content=node.level == 1 and len(peers) == 1 and {"main", "article"} & {*landmarks},
                lone_main_heading=node.level == 1 and len(peers) == 1,
                first_of_level=node.level and index == peers[0],
                folded=node.folded,
            ),
        ]
        yield Mention(text, comparable(text), features, index)


def _landmarks(snapshot: Snapshot, node: Node) -> Iterator[str]:
    """The landmarks around a node, and "menu" for whatever is named as a menu or a side bar."""
    for index in ancestors(snapshot, node.element):
        element = snapshot.elements[index]
        if (tag := _LANDMARK_ROLES.get(element.attrs.get("role", ""), element.tag)) in _LANDMARKS:
            yield tag
        elif _MENU_NAME.search(element.attrs.get("class", "")):
            yield "menu"


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


def _share(own: set[str], words: set[str]) -> float:
    return len(own & words) / max(len(own), 3)
