import random

import pytest

from blocks.selectors import match
from blocks.snapshot import Element, Snapshot
from blocksift.reports.naming import Namer

TAGS = ("div", "div", "p", "p", "li", "html", "o:p", "foreignObject", "a.b", "my-card", "unknown")
NAMES = ("", "", "post", "post wide", "Post", "正文", "md:flex", "2col", "a\tb", "x\u3000y", "'\"]", "$(id)", "²")


def random_page(chance):
    elements = [Element("html", -1, 0, 0, 0, 0, 0, 1, {}, [])]
    for index in range(1, 60):
        attrs = {name: chance.choice(NAMES) for name in ("class", "id") if chance.random() < 0.4}
        parent = chance.randrange(index)
        elements.append(Element(chance.choice(TAGS), parent, 0, 0, 0, 0, 0, chance.randint(1, 9), attrs, []))
        elements[parent].children.append(index)
    return Snapshot("", "", elements, [])


@pytest.mark.parametrize("seed", range(40))
def test_a_selector_matches_its_nodes_and_as_many_others_as_it_says(seed):
    chance = random.Random(seed)
    snapshot = random_page(chance)
    holders = chance.choices(range(len(snapshot.elements)), k=40)
    namer = Namer(snapshot, holders)
    for _ in range(15):
        wanted = chance.sample(holders, chance.choice((1, 1, 3, 12)))
        selector, others = namer.select(wanted)
        kept, _ = match(snapshot, [selector], [])
        assert all(kept[holder] for holder in wanted), selector
        assert sum(bool(kept[holder]) for holder in holders) == len(wanted) + others, selector


def test_a_selector_is_the_short_one_that_a_person_would_write():
    rows = [
        ("html", -1, {}),
        ("div", 0, {"class": "box note"}),
        ("p", 1, {}),
        ("p", 1, {}),
        ("div", 0, {"class": "box"}),
    ]
    snapshot = Snapshot("", "", [Element(tag, parent, 0, 0, 0, 0, 0, 1, attrs, []) for tag, parent, attrs in rows], [])
    namer = Namer(snapshot, [2, 3, 4])
    assert namer.select([2, 3]) == ("div.note", 0)
    assert namer.select([3]) == ("div.note > p:nth-of-type(2)", 0)
