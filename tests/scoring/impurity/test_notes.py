"""Learning from notes gives what learning from nothing does. The counters are short here, so that small sites do."""

import random
from collections import Counter

import pytest
from msgspec.structs import replace

from blocks.digest import digest
from scoring.impurity import counters, stretches
from scoring.impurity.learning import learn, learn_again
from tests.scoring.impurity.sites import PLEA, QR, SIGN_OFF, page, prose, words


@pytest.fixture(autouse=True)
def short_counters(monkeypatch):
    monkeypatch.setattr(counters, "FORGET_PAGES", 3)
    monkeypatch.setattr(counters, "RETIRE_PAGES", 6)
    monkeypatch.setattr(stretches, "MIN_STRETCH_PAGES", 3)


class Source:
    def __init__(self, pages):
        self.pages = sorted(pages, key=lambda one: (one.published is None, one.published, one.url))
        self.names = list(map(digest, self.pages))
        self.pages_read = 0

    def expect(self, names):
        assert set(names) <= set(self.names)

    def read(self, names):
        self.pages_read += len(names)
        return [pair for pair in zip(self.names, self.pages, strict=True) if pair[0] in names]


def relearn(pages, mode, notes, release="1"):
    """Checks the lesson, and returns it with the notes for the next time and the number of pages that were read."""
    source = Source(pages)
    lesson, fresh = learn_again(source, mode, notes, release), learn(source.pages, mode)
    assert Counter(lesson.impurities) == Counter(fresh.impurities)
    assert (lesson.node_hashes, lesson.removals) == (fresh.node_hashes, fresh.removals)
    assert not lesson.kept_notes & lesson.added_notes.keys()
    return lesson, {name: notes[name] for name in lesson.kept_notes} | lesson.added_notes, source.pages_read


def random_page(chance, name, others):
    day = chance.choice([None, *[f"2024-{chance.randrange(400):03}"] * 3])
    if others and chance.random() < 0.2:
        original = chance.choice(others)
        items = original.items[: chance.choice([None, -1])]
        return replace(
            original, url=f"{original.url}/{name}", published=chance.choice([day, original.published]), items=items
        )
    common = [
        f"That was issue {name}. Follow us for the next one, which is out on Friday.",
        f"{PLEA} Readers gave us {chance.randrange(2)} stars.",
        f"The river stood at {chance.randrange(3)} metres at noon today.",
        f"!https://img.example/{chance.randrange(9)}.png",
        f"#{words(chance.randrange(12), 2)}",
        *(PLEA, QR, SIGN_OFF),
    ]
    lines = [*prose(name, chance.randrange(3)), *(line for line in common if chance.random() < 0.4)]
    return page(name, lines, published=day)


@pytest.mark.parametrize("mode", ["guarded", "literal"])
@pytest.mark.parametrize("seed", range(8))
def test_any_history_gives_the_lesson_of_a_fresh_run(seed, mode):
    chance, pages, notes, removed = random.Random(seed), [], {}, 0
    for step in range(12):
        for _ in range(chance.randrange(3) if step else 0):
            gone = pages.pop(chance.randrange(len(pages)))
            if chance.random() < 0.5:
                pages.append(replace(random_page(chance, chance.randrange(10**6), pages), url=gone.url))
        for _ in range(chance.randrange(4) if step else 70):
            pages.append(random_page(chance, chance.randrange(10**6), pages))
        lesson, notes, _ = relearn(pages, mode, notes)
        removed += len(lesson.removals)
    assert removed


def issue(number, **fields):
    return page(
        f"{number:04}", [*prose(number, 1), f"That was issue {number}. Follow us for the next one.", QR], **fields
    )


@pytest.mark.parametrize("number", [301, 999], ids=["in the middle", "at the end"])
def test_a_new_page_costs_only_its_surroundings(number):
    pages = [issue(even) for even in range(0, 600, 2)]
    _, notes, _ = relearn(pages, "guarded", {})
    lesson, later, pages_read = relearn([*pages, issue(number)], "guarded", notes)
    assert len(lesson.removals) == 301
    assert pages_read < 45 and len(lesson.added_notes) < 25
    lesson, same, pages_read = relearn([*pages, issue(number)], "guarded", later)
    assert (same, pages_read) == (later, 0)


def test_a_copy_far_from_its_original_notices_when_that_goes():
    pages = [issue(number) for number in range(80)]
    pages.append(replace(pages[9], url="https://site.example/reprint"))
    lesson, notes, _ = relearn(pages, "guarded", {})
    assert {row.pages for row in lesson.impurities} == {80}
    lesson, _, _ = relearn(pages[:9] + pages[10:], "guarded", notes)
    assert {row.pages for row in lesson.impurities} == {80}


def test_the_notes_of_another_mode_or_release_are_dropped():
    pages = [issue(number) for number in range(20)]
    _, notes, _ = relearn(pages, "guarded", {})
    for mode, release in (("literal", "1"), ("guarded", "2"), ("off", "1")):
        assert not relearn(pages, mode, notes, release)[0].kept_notes
