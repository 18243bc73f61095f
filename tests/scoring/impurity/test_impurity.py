"""Impurity learning: its counters, its identities, copies and the order of pages."""

import random
from collections import Counter

import pytest
from msgspec.structs import replace

from blocks.impurities import SiteImpurities
from scoring.impurity.counters import FORGET_PAGES, RETIRE_PAGES
from scoring.impurity.node_keys import image_link
from tests.scoring.impurity.sites import (
    ASIDE,
    PLEA,
    PLEA_ZH,
    QR,
    SIGN_OFF,
    all_removed,
    chinese,
    learn,
    page,
    prose,
    recognise,
    removed,
    rows_of,
    site,
    text_of,
    words,
)

DISCLAIMER = [
    "Disclaimer: the views expressed here are the writer's own, and may change with the weather or the markets.",
    "Nothing on this page is investment advice, and we accept no liability for what you do after reading it.",
]
PROMPTS = ["Say who you are, in a few words.", "Describe the desk at which you work.", "Name a tool that you miss."]
BOTH_MODES = pytest.mark.parametrize("mode", ["literal", "guarded"])
SEEDS = pytest.mark.parametrize("seed", range(8))


def with_plea_on(numbers, count):
    return site(count, lambda number: prose(number, 1) + [PLEA] * (number in numbers))


def cleaned(learned):
    return {int(url[-4:]) for url in learned.removals}


# The counters


def test_off_learns_nothing():
    pages = with_plea_on({0, 1}, 2)
    assert learn(pages, "off") == SiteImpurities()
    assert recognise(pages[0], rows_of(learn(pages, "literal"), pages), "off") == {}


@BOTH_MODES
def test_the_first_page_fills_the_table(mode):
    learned = learn(with_plea_on({0}, 1), mode)
    assert (learned.findings, learned.removals) == ([], {})
    assert [(row.pages, row.counter) for row in learned.node_hashes] == [(1, 0), (1, 0)]
    assert learn([page("blank", [])], mode) == SiteImpurities()


@BOTH_MODES
def test_a_later_page_cleans_the_earlier_one(mode):
    learned = learn(pages := with_plea_on({0, 2}, 5), mode)
    assert cleaned(learned) == {0, 2}
    assert [(row.text, row.pages, row.counter, row.retired) for row in rows_of(learned, pages)] == [(PLEA, 2, 2, False)]
    assert sorted(row.counter for row in learned.node_hashes) == [0, 1, 2, 2, 3, 4]
    assert {key for nodes in learned.removals.values() for key in nodes.values()} == {rows_of(learned, pages)[0].hash}


@BOTH_MODES
@pytest.mark.parametrize(("lacking", "is_remembered"), [(FORGET_PAGES - 1, True), (FORGET_PAGES, False)])
def test_a_stored_node_is_forgotten_at_its_threshold(mode, lacking, is_remembered):
    learned = learn(with_plea_on({0, lacking + 1}, lacking + 2), mode)
    assert cleaned(learned) == ({0, lacking + 1} if is_remembered else set())


@BOTH_MODES
@pytest.mark.parametrize(("lacking", "is_retired"), [(RETIRE_PAGES - 1, False), (RETIRE_PAGES, True)])
def test_an_impurity_is_retired_for_later_pages_only(mode, lacking, is_retired):
    pages = with_plea_on({0, 1, lacking + 2}, lacking + 3)
    learned = learn(pages, mode)
    assert cleaned(learned) == ({0, 1} if is_retired else {0, 1, lacking + 2})
    [row] = rows_of(learned, pages)
    assert (row.pages, row.counter, row.retired) == ((2, RETIRE_PAGES, True) if is_retired else (3, 0, False))
    assert bool(recognise(pages[0], rows_of(learned, pages), mode)) != is_retired


@BOTH_MODES
def test_a_retired_impurity_can_be_learned_again(mode):
    numbers = {0, 1, RETIRE_PAGES + 10, RETIRE_PAGES + 11}
    learned = learn(pages := with_plea_on(numbers, RETIRE_PAGES + 12), mode)
    assert cleaned(learned) == numbers
    assert [(row.pages, row.retired) for row in rows_of(learned, pages)] == [(4, False)]


def test_literal_removes_every_exact_repeat_and_nothing_else():
    pages = site(2, lambda n: ["#Summary", *prose(n), "`}", f"{SIGN_OFF} Issue {n}."])
    assert all_removed(pages, "literal") == [["Summary", "}"]] * 2


@SEEDS
def test_literal_agrees_with_counters_kept_one_by_one(seed):
    rng = random.Random(seed)
    rates = {words(("line", index), 3): rng.choice([0.003, 0.006, 0.01, 0.3]) for index in range(20)}
    pages = site(600, lambda n: prose(n, 1) + [line for line, rate in rates.items() if rng.random() < rate])
    stored, active, expected, holders = {}, {}, {}, {}
    for one in pages:
        hashes = {item.hash for item in one.nodes}
        for at, item in enumerate(one.nodes):
            holders.setdefault(item.hash, []).append((one.url, at))
            if item.hash in stored or item.hash in active:
                active[item.hash] = 0
                for url, node_id in holders[item.hash]:
                    expected.setdefault(url, {})[node_id] = item.hash
        stored = {key: age + 1 for key, age in stored.items() if age + 1 < FORGET_PAGES} | dict.fromkeys(hashes, 0)
        active = {key: 0 if key in hashes else age + 1 for key, age in active.items()}
        active = {key: age for key, age in active.items() if age < RETIRE_PAGES}
    learned = learn(pages, "literal")
    assert learned.removals == expected
    assert {row.hash: row.counter for row in learned.node_hashes} == stored
    assert {row.hash: row.counter for row in rows_of(learned, pages) if not row.retired} == active


# What the guard removes


@pytest.mark.parametrize(("body", "footer"), [(prose, PLEA), (chinese, PLEA_ZH), (prose, SIGN_OFF)])
def test_two_pages_are_enough(body, footer):
    assert all_removed(site(2, lambda n: [*body(n), footer, QR])) == [[footer, QR[1:]]] * 2


def test_a_footer_on_half_the_pages_that_changes_with_time():
    footers = [[PLEA, QR], [], [PLEA, QR], [], [SIGN_OFF], [], [SIGN_OFF], [], [SIGN_OFF], []]
    pages = site(10, lambda n: prose(n) + footers[n])
    assert all_removed(pages) == [[line.lstrip("!") for line in footer] for footer in footers]


def test_a_header_goes_but_not_the_usual_heading_or_the_cover_beside_it():
    pages = site(4, lambda n: [f"!https://img.example/cover{n}.png", "点击上方蓝字关注我们", "#今日速览", *chinese(n)])
    assert all_removed(pages) == [["点击上方蓝字关注我们"]] * 4


def test_a_plea_in_the_middle_goes_and_the_last_paragraph_stays():
    pages = site(3, lambda n: [*prose(n), PLEA, *prose(-n - 1, 1), SIGN_OFF])
    assert all_removed(pages) == [[PLEA, SIGN_OFF]] * 3


@pytest.mark.parametrize(
    "footers",
    [
        [f"This article was first published in issue {n} of The Lantern, on {n + 3} May 2024." for n in (7, 8, 12)],
        [f"Thanks for reading The Lantern: share it with a friend in {town} this {day}." for day, town in
         [("Monday", "Ely"), ("Friday", "Diss"), ("Sunday", "Wells")]],
        [f"{n}月{n + 9}日，本文首发于灯笼周刊，由河边小屋编辑整理，总第{n * 7}期" for n in (1, 2, 11)],
    ],
)  # fmt: skip
def test_editions_of_a_notice_are_one_impurity(footers):
    pages = site(3, lambda n: [*prose(n), footers[n]])
    learned = learn(pages[:2], "guarded")
    assert [row.pages for row in rows_of(learned, pages)] == [2]
    assert recognise(pages[2], rows_of(learned, pages), "guarded") == {3: rows_of(learned, pages)[0].hash}
    assert all_removed(pages) == [[footer] for footer in footers]


@pytest.mark.parametrize(
    ("one", "other", "are_same"),
    [
        ("http://a.example/qr.png?w=300&v=2", "https://a.example/qr.png?utm_source=x#top", True),
        ("https://a.example/qr.png?1699", "https://a.example/qr.png?X-Amz-Signature=f0&Expires=9", True),
        (f"https://a.example/png/{'Ab3' * 25}/640?fmt=png", f"https://b.example/jpg/{'Ab3' * 25}/0?lazy=1", True),
        ("https://a.example/show?id=1&w=9", "https://a.example/show?id=2&w=9", False),
        ("https://a.example/chart.png?symbol=A", "https://a.example/chart.png?symbol=B", False),
        ("https://a.example/photo/1", "https://a.example/photo/2", False),
    ],
)
def test_an_image_is_its_link_less_what_varies(one, other, are_same):
    assert (image_link(one) == image_link(other)) == are_same


@pytest.mark.parametrize(
    ("above", "mark", "below"),
    [(["#Recommended reading"], ">", []), (["往期推荐"], ">", [PLEA_ZH]), ([PLEA], ">", [QR]), ([QR], ">", [])],
)
def test_one_off_lines_go_with_their_footer(above, mark, below):
    pages = site(3, lambda n: [*prose(n, 4), *above, *(mark + words((n, "link", i), 5) for i in range(3)), *below])
    assert all_removed(pages) == [[text_of(item) for item in one.nodes[4:]] for one in pages]


# What the guard keeps


@pytest.mark.parametrize(
    "write",
    [
        lambda n: ["#Overview", *prose(n), "#总结", *chinese(n, 1)],
        lambda n: ["Who are you, and what do you make?", *prose(n), "Any last words?", words(n, 3)],
        lambda n: ["请先介绍一下你自己", *chinese(n), "最后想对读者说些什么", words(n, 3)],
        lambda n: [line for ask in PROMPTS for line in (ask, *prose((n, ask), 1))],
        lambda n: [*prose(n), "#Source code", f"The project is at https://code.example/lantern/{words(n, 1)}"],
        lambda n: [*prose(n), "`}"],
        lambda n: [*prose(n), "}"],
        lambda n: [*prose(n), "参考资料", "[1]", words(n, 4), "[2]", words(-n - 1, 4)],
        lambda n: [*prose(n), ASIDE, *prose(-n - 1)],
        lambda n: [*prose(n), "Warning: this erases the whole disk, and there is no way back."],
        lambda n: ["警告", "此操作会清空整块磁盘，而且无法撤销，请先做好备份。", *chinese(n)],
        lambda n: [f"The Lantern team is glad to announce version 2.{n} of its route planner.", *prose(n)],
    ],
)
@pytest.mark.parametrize("footer", [[], [PLEA]])
def test_repeated_content_stays(write, footer):
    assert all_removed(site(12, lambda n: write(n) + footer)) == [footer] * 12


def test_a_short_closing_line_of_figures_stays():
    assert learn(site(12, lambda n: [*prose(n), f"Closing price: {n}7.{n}5 pounds"]), "guarded").removals == {}


def test_a_manual_loses_its_notice_and_keeps_its_warning():
    note = "This function is not safe to call from more than one thread."
    pages = site(12, lambda n: [note, *prose(n), note, "© The Lantern authors"])
    assert all_removed(pages) == [["© The Lantern authors"]] * 12


def test_ornaments_go_without_what_they_frame():
    rule = "!https://img.example/rule.png"
    pages = site(5, lambda n: [*prose(n), rule, "#" + words(n, 2), rule, *prose(-n - 1), rule, words(n, 6), PLEA])
    assert all_removed(pages) == [[rule[1:]] * 3 + [PLEA]] * 5


@pytest.mark.parametrize("own", [lambda n: [words(n, 4)], lambda n: [f"!https://img.example/{n}.png"]])
def test_a_tiny_post_between_header_and_footer_stays(own):
    pages = site(4, lambda n: ["点击上方蓝字关注我们", *own(n), PLEA_ZH, QR])
    assert all_removed(pages) == [["点击上方蓝字关注我们", PLEA_ZH, QR[1:]]] * 4


def test_daily_reports_from_one_template_stay():
    def report(n):
        return [
            f"The river stood at {n}.{n} metres this morning at the old mill.",
            f"Expect {n + 3} mm of rain by noon.",
        ]

    assert learn(site(30, report), "guarded").removals == {}


def test_a_paragraph_shared_by_two_of_many_pages_stays():
    assert learn(site(60, lambda n: prose(n) + [ASIDE] * (n < 2)), "guarded").removals == {}


def test_a_post_is_not_emptied_by_the_pages_that_quote_it():
    body = [*prose("post", 2), "Herons nest by the mill."]
    post = page("post", body, title="Herons by the mill")
    quoting = site(4, lambda n: prose(n, 6) + body)
    for pages in ([post, *quoting], [*quoting, post]):
        assert removed(learn(pages, "guarded"), post) == []


# Copies, and pages that only look like copies


@pytest.mark.parametrize("titles", [["Notice 1", "Notice 2"], ["The Lantern"] * 2, [None] * 2, ["开盘", "收盘"]])
def test_a_long_disclaimer_does_not_make_short_articles_copies(titles):
    pages = [page(n, [words(n, 3) + ".", *DISCLAIMER], title=title) for n, title in enumerate(titles)]
    assert all_removed(pages) == [DISCLAIMER] * 2


def test_a_page_on_which_only_the_disclaimer_was_selected_loses_it():
    assert all_removed(site(2, lambda n: DISCLAIMER)) == [DISCLAIMER] * 2


def copies_of(one, rng):
    lines = [("!" if item.kind == "image" else "") + text_of(item) for item in one.nodes]
    revised = [lines[0].replace(" ", " new ", 1), *lines[1:]]
    name = one.url.rpartition("/")[2]
    choices = [
        replace(one, url=one.url + "?from=feed"),
        replace(one, url=one.url + "/print", title=f"Print: {one.title}"),
        page(0, lines, url=one.url + "-again", title=words(name, 3)),
        page(0, revised, url=one.url + "-amp", title=None, canonical_url=one.url),
        page(0, [*revised[:2], *prose(name, 1), *revised[2:]], url=f"{one.url}/../v2/{name}", title=one.title),
    ]
    return rng.sample(choices, rng.randint(0, len(choices)))


@BOTH_MODES
@SEEDS
def test_copies_count_once_and_empty_nothing(mode, seed):
    rng = random.Random(seed)
    originals = site(rng.randint(1, 12), lambda n: prose((seed, n), 5) + [PLEA, QR] * (rng.random() < 0.6))
    copies = [copy for one in originals for copy in copies_of(one, rng)]
    pages = originals + rng.sample(copies, len(copies))
    plain, learned = learn(originals, mode), learn(pages, mode)
    assert {row.text: row.pages for row in rows_of(learned, pages)} == {
        row.text: row.pages for row in rows_of(plain, pages)
    }
    impure = {row.text for row in rows_of(plain, pages)}
    for one in pages:
        assert removed(learned, one) == [text_of(item) for item in one.nodes if text_of(item) in impure]
    if mode == "guarded":  # a copy that comes before its original may count as a page, but loses no content
        shuffled = learn(rng.sample(pages, len(pages)), mode)
        assert {row.text for row in rows_of(shuffled, pages)} <= {PLEA, QR[1:]}


@BOTH_MODES
def test_copies_far_apart_count_once(mode):
    originals = site(2 * RETIRE_PAGES, lambda n: [*prose(n, 1), PLEA])
    learned = learn(pages := originals + [replace(one, url=one.url + "?print") for one in originals], mode)
    assert [(row.text, row.pages) for row in rows_of(learned, pages)] == [(PLEA, len(originals))]
    assert len(learned.removals) == 2 * len(originals)


@BOTH_MODES
def test_versions_of_a_manual_page_never_empty_each_other(mode):
    body = prose("install", 6)
    pages = [
        page(0, [*body[:3], *prose(n, 1), *body[3:]], url=f"https://site.example/2.{n}/install.html",
             title=f"Installing 2.{n}", published=f"202{n}-01-01")
        for n in range(8)
    ]  # fmt: skip
    assert learn(pages, mode).removals == {}


# Order


def mixed_site(seed):
    rng = random.Random(seed)
    extras = [PLEA, PLEA_ZH, SIGN_OFF, QR, "#Summary", "往期推荐", "[1]", "▼", "`}", "Warning", "References"]

    def write(n):
        pool = [*extras, *prose((seed, n)), ">" + words((n, "link"), 5), words((n, "label"), 2)]
        return rng.sample(pool, rng.randint(0, 4)) + prose((n, seed), 4) + rng.sample(extras, rng.randint(0, 3))

    return site(30, write)


@SEEDS
def test_the_order_of_distinct_pages_within_the_thresholds_changes_no_removal(seed):
    pages = mixed_site(seed)
    expected = learn(pages, "guarded").removals
    assert expected
    assert learn(random.Random(seed).sample(pages, len(pages)), "guarded").removals == expected


@BOTH_MODES
@SEEDS
def test_stored_impurities_clean_a_page_as_learning_did(mode, seed):
    """A new page is judged without the counts of the repeats that stay, so a doubtful line may fare otherwise."""
    pages = mixed_site(seed)
    learned = learn(pages, mode)
    rows = rows_of(learned, pages)
    assert Counter(row.hash for row in rows).most_common(1)[0][1] == 1
    first, again = (
        {(one.url, *pair) for one in pages for pair in find(one).items()}
        for find in (lambda one: learned.removals.get(one.url, {}), lambda one: recognise(one, rows[::-1], mode))
    )
    assert len(first ^ again) <= (0.2 * len(first) if mode == "guarded" else 0)
    assert mode == "literal" or all(len(line) < 100 for one in pages for line in removed(learned, one))
