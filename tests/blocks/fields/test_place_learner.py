import random

import pytest

from blocks.fields.field import SiteField
from blocks.fields.field_reader import read_fields
from blocks.fields.place_learner import FieldExample, learn_field
from blocks.fields.spots import FieldPage
from tests.blocks.plain_pages import plain_snapshot

SYLLABLES = "ka lo mi ne ru sa to vi".split()


def boat(number, without=()):
    chance = random.Random(number)

    def word():
        return "".join(chance.choices(SYLLABLES, k=4)).title()

    facts = {"Builder": word(), "Port": word(), "Owner": f"{word()} {word()}"}
    rigs, paints = [word() for _ in range(1 + (number + 1) % 3)], [word() for _ in range(2 + number % 2)]
    values = facts | {"name": word(), "year": str(1900 + number), "length": f"{5 + number}.5 m", "rigs": rigs}
    values |= {"paints": paints, "entry": f"R-{number}7"}
    rows = "".join(f"<tr><th>{key}<td>{value}" for key, value in facts.items() if key not in without)
    links = ", ".join(f"<a href='/r'>{rig}</a>" for rig in rigs)
    html = f"""<nav><a href="/">Register</a></nav><main><h1>{values["name"]}</h1>
    <p class="meta">Launched {values["year"]} | Length: {values["length"]} | {word()}</p><table>{rows}</table>
    <div class="rigs"><b>Rigs:</b> {links} <b>Near:</b> <a href="/n">{word()}</a></div>
    <p class="paints">{", ".join(paints)}</p></main><footer>Entry {values["entry"]}</footer>"""
    return plain_snapshot(html), values | dict.fromkeys(without)


def learned(name, examples, others=(), old=None):
    given = [
        FieldExample(FieldPage(page), each[name] if isinstance(each[name], list) else [each[name]])
        for page, each in examples
    ]
    return learn_field(old or SiteField("site", name), given, [FieldPage(page) for page, _ in others])


@pytest.mark.parametrize("name", ["name", "year", "length", "Port", "Owner", "rigs", "paints", "entry"])
@pytest.mark.parametrize("count", [1, 2])
def test_a_field_is_read_from_the_other_pages_and_is_null_where_they_lack_it(name, count):
    pages = [boat(number, without=[("Builder", "Port", "Owner")[number % 3]] * (number > 4)) for number in range(11)]
    field = learned(name, pages[:count], pages)
    assert [read_fields(page, [field])[name] for page, _ in pages] == [values[name] for _, values in pages]


def yard(name):
    html = f"<div id=yard><section><dl><dt>Yard<dd class=yard>{name}<dt>Since<dd>1950</dl></section></div>"
    return plain_snapshot(html), {"name": name}


def test_a_later_example_adds_a_template():
    first = learned("name", [boat(0), boat(1)])
    assert read_fields(yard("Holm")[0], [first]) == {"name": None}
    both = learned("name", [yard("Vik")], [yard("Holm")], old=first)
    assert [read_fields(page, [both]) for page in (yard("Holm")[0], boat(5)[0])] == [
        {"name": "Holm"},
        {"name": boat(5)[1]["name"]},
    ]


def test_nothing_is_learned_from_a_value_that_is_only_part_of_a_word():
    assert learned("name", [(yard("Holmsund")[0], {"name": "Holm"})]) is None


@pytest.mark.parametrize(
    ("row", "labels"),
    [
        ("<li><span>{}</span> <span>{}</span></li>", ("Phone", "Fax", "Telex")),
        ("{}: {}<br>", ("Phone", "Fax", "Telex")),
        ("{}: {} | ", ("Phone", "Fax", "Telex")),
        ("{}：{}<br>", ("电话", "传真", "电传")),
        ("{}：{} ", ("电话", "传真", "电传")),
    ],
)
@pytest.mark.parametrize("wanted", [0, 1])
def test_a_rare_template_with_shifting_rows_gives_null_and_not_the_neighbour(row, labels, wanted):
    def firm(number, kept):
        values = {labels[at]: f"555-{number}{at}0" for at in kept}
        rows = "".join(row.format(*pair) for pair in values.items())
        return plain_snapshot(f"<main><h1>Firm {number}</h1><div>{rows}</div></main>"), values

    firms = [firm(*each) for each in enumerate([(0, 1, 2), (0, 1, 2), (1, 2), (0, 2), (2,), (0, 1, 2)])]
    stories = [(plain_snapshot(f"<main><h1>Story {n}</h1><div>Text of story {n}.</div></main>"), {}) for n in range(20)]
    name, pages = labels[wanted], stories + firms
    field = learned(name, firms[:1], pages)
    assert [read_fields(page, [field])[name] for page, _ in pages] == [values.get(name) for _, values in pages]


def test_words_before_a_colon_are_no_label_if_each_page_has_its_own():
    titles = {"Holm": "Tides", "Vik": "Ropes and knots", "Berg": "Fog", "Lund": "Harbours"}
    pages = [(plain_snapshot(f"<h1>{author}: {title}</h1>"), {"title": title}) for author, title in titles.items()]
    field = learned("title", pages[:1], pages)
    assert [read_fields(page, [field]) for page, _ in pages] == [values for _, values in pages]
