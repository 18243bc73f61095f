"""The items of listings and collections, and the runs of records under them."""

import json

import pytest

from blocks.layout import lay_out
from blocks.records.record import Records
from blocks.records.runs import runs_of
from blocks.snapshot import unpack

GOODS = [
    "Bronze mooring cleat",
    "Tarred hemp twine",
    "Copper boat nails",
    "Ash sculling oar",
    "Canvas ditty bag",
    "Brass hand bell",
]
ABOUT = "{} as the old yards made it, in stock now and sent within two days."
CARD = (
    '<div><a href="/p/{n}"><img src="/i/{n}.jpg" width="200" height="120"></a><h3><a href="/p/{n}">{name}</a></h3>'
    "<p>{about}</p><div>£12.00</div><button>Add to cart</button></div>"
)
GRID = '<div style="display: grid; grid-template-columns: repeat(3, 1fr)">{}</div>'
SITE = "https://example.test"


def each(template, numbers=range(6)):
    return "".join(template.format(n=n, name=GOODS[n], about=ABOUT.format(GOODS[n])) for n in numbers)


@pytest.mark.parametrize(
    "main",
    [
        GRID.format(each(CARD)),
        GRID.format(each(CARD, range(3))) + GRID.format(each(CARD, range(3, 6))),
        "".join(f"<section><h2>Shelf {n}</h2>{GRID.format(each(CARD, range(n, n + 3)))}</section>" for n in (0, 3)),
    ],
    ids=["grid", "rows", "sections"],
)
def test_cards_are_items(document_of, main):
    document = document_of(main, title="Chandlery")
    assert [(item.title, item.url, item.text, item.image) for item in document.items] == [
        (name, f"{SITE}/p/{n}", f"{ABOUT.format(name)}\n£12.00", f"{SITE}/i/{n}.jpg") for n, name in enumerate(GOODS)
    ]
    assert f"- [{GOODS[1]}]({SITE}/p/1)\n" in document.markdown
    assert "Add to cart" not in document.markdown
    assert document.posts == []


PICTURE = "background: url(/i/{n}.jpg); height: 120px"


@pytest.mark.parametrize(
    ("picture", "is_found"),
    [
        (f'<a href="/p/{{n}}"><div style="{PICTURE}"></div></a>', True),
        (f'<div style="{PICTURE}"> <span></span> </div>', True),
        (f'<div style="{PICTURE}">New</div>', True),
        ('<div style="background: url(/i/{n}.jpg); height: 16px"></div>', False),
        ('<div style="background: url(/i/paper.jpg); height: 120px"></div>', False),
    ],
    ids=["linked", "empty", "with a badge", "icon", "decoration"],
)
def test_a_cards_picture_may_be_a_background(document_of, picture, is_found):
    card = f'<div>{picture}<div><h3><a href="/p/{{n}}">{{name}}</a></h3><p>{{about}}</p></div></div>'
    items = document_of(GRID.format(each(card)), title="Chandlery").items
    assert [item.image for item in items] == [f"{SITE}/i/{n}.jpg" if is_found else None for n in range(6)]


@pytest.mark.parametrize(
    "main",
    [
        "<dl>" + each('<dt><a href="/p/{n}">{name}</a></dt><dd>{about}</dd>') + "</dl>",
        each('<h3><a href="/p/{n}">{name}</a></h3><p>{about}</p>'),
        "<ul>" + each('<li><a href="/p/{n}">{name}</a> – {about}</li>') + "</ul>",
        "<table><tr><th>Name<th>Notes" + each('<tr><td><a href="/p/{n}">{name}</a><td>{about}') + "</table>",
        each('<div><h3>{name}</h3><p>{about}</p><p><a href="/p/{n}">Read more</a></p></div>'),
    ],
    ids=["terms", "flat", "lines", "table", "read more"],
)
def test_other_builds_of_listing(document_of, main):
    items = document_of(main, title="Search results").items
    assert [(item.title, item.url, item.text) for item in items] == [
        (name, f"{SITE}/p/{n}", ABOUT.format(name)) for n, name in enumerate(GOODS)
    ]


def test_a_card_with_a_list_of_tags_is_one_item(document_of):
    tags = "<ul>" + "".join(f'<li><a href="/t/{tag}{{n}}">{tag}{{n}}</a>' for tag in ("deck", "hull", "rig")) + "</ul>"
    items = document_of(GRID.format(each(CARD.replace("<button>", tags + "<button>"))), title="Chandlery").items
    assert [item.title for item in items] == GOODS


def test_a_lead_story_is_an_item_though_it_is_in_no_run(document_of):
    lead = f'<header><h2><a href="/sale">The winter sale begins on Monday</a></h2><p>{ABOUT.format("All")}</header>'
    items = document_of(lead + GRID.format(each(CARD)), title="Chandlery").items
    assert [item.title for item in items] == ["The winter sale begins on Monday", *GOODS]


def test_a_link_that_every_row_has_is_no_title(document_of):
    rows = each('<tr><td>{name}<td><a href="/{n}.pdf">Download</a>')
    items = document_of(f"<table><tr><th>Leaflet<th>File{rows}</table>", title="Leaflets").items
    assert [(item.title, item.url) for item in items] == [(name, f"{SITE}/{n}.pdf") for n, name in enumerate(GOODS)]


def test_dropped_text_does_not_come_back_in_items(document_of):
    document = document_of(GRID.format(each(CARD)), title="Chandlery", drop=("main p", "img", "a[href='/p/0']"))
    assert [(item.title, item.text, item.image) for item in document.items] == [(n, "£12.00", None) for n in GOODS[1:]]
    assert "old yards" not in document.markdown


def test_an_article_with_related_links_has_no_items(document_of):
    prose = each("<p>{about} The yard has used little else for a century, and sees no reason to change now.</p>") * 3
    assert document_of(f"<article>{prose}</article><aside>{GRID.format(each(CARD))}</aside>").items == []


def test_the_entries_of_an_api_reference_are_no_items(document_of):
    entry = '<section><h3 id="f{n}"><a href="#f{n}">{name}</a></h3><p>{about}</p><pre>order({n})</pre></section>'
    document = document_of(each(entry), title="Functions")
    assert document.items == []
    assert "\n### " in document.markdown


def runs_in(capture):
    layout = lay_out(unpack(capture.snapshots[0]))
    return [[layout.nodes[record.start].text for record in run] for run in runs_of(layout.records)]


def test_regions_that_only_look_alike_are_a_run(capture_html):
    cards = "".join(
        f'<{outer} style="height: 99px"><{line} style="display: block; font: bold 20px serif">{name}</{line}>'
        f'<{line} style="display: block; font: 12px serif">In stock</{line}></{outer}>'
        for outer, line, name in zip(["div", "section", "article"], ["div", "span", "p"], GOODS, strict=False)
    )
    assert runs_in(capture_html(GRID.format(cards))) == [GOODS[:3]]


def test_paragraphs_are_no_run(capture_html):
    assert runs_in(capture_html(each("<p>{about}</p>"))) == []


def test_runs_nest_and_a_node_is_in_the_innermost_record(capture_html):
    shelves = "".join(f"<section><h2>Shelf {n}</h2>{each(CARD, range(n, n + 3))}</section>" for n in (0, 3))
    layout = lay_out(unpack(capture_html(shelves).snapshots[0]))
    assert [len(run) for run in runs_of(layout.records)] == [2, 3, 3]
    ids = dict(
        zip((node.text for node in layout.nodes), Records(layout.records).of_nodes(len(layout.nodes)), strict=True)
    )
    assert [ids[text] for text in ("Shelf 0", GOODS[0], GOODS[2], "Shelf 3", GOODS[3])] == [0, 1, 3, 4, 5]


def test_declared_is_one_valid_json_array(document_of):
    scripts = [
        '{"@context": "https://schema.org", "@graph": [{"@type": "WebSite"}, {"@type": "Product", "name": "麻绳"}]}',
        '/*<![CDATA[*/ [{"@type": "Offer", "price": 12.5, "weight": NaN, "note": "two\nlines\\ud800"}] /*]]>*/',
        '{"broken": ',
    ]
    head = "".join(f'<script type="application/ld+json">{script}</script>' for script in scripts)
    assert json.loads(document_of(each("<p>{about}</p>"), head=head).declared) == [
        {"@context": "https://schema.org", "@type": "WebSite"},
        {"@context": "https://schema.org", "@type": "Product", "name": "麻绳"},
        {"@type": "Offer", "price": 12.5, "weight": None, "note": "two\nlines"},
    ]
    assert document_of(each("<p>{about}</p>")).declared is None


def test_cards_have_their_price_and_keep_a_state_that_others_lack(document_of):
    card = '<div><h3><a href="/{0}">Cleat, size {0}</a></h3><div>{1}</div><div>{2}</div><button>Buy</button></div>'
    prices = ["<s>£30.00</s> £24.00", "From £8", "£5.00 – £9.00", "Sales rose by £5 million in all", *["£7.50"] * 8]
    cards = [card.format(at, price, "In stock" if at else "Sold out") for at, price in enumerate(prices)]
    items = document_of("".join(cards), title="Cleats").items
    assert [(item.price, item.currency) for item in items[:4]] == [(24, "GBP"), (8, "GBP"), (5, "GBP"), (None, None)]
    assert [item.text.splitlines()[1:] for item in items[:2]] == [["Sold out"], ["In stock"]]
