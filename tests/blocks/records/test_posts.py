"""Posts and comments, in markup of many builds. None of it has a class name."""

import pytest
from msgspec.structs import replace

from blocks.stages import Choices
from blocksift.pipeline.page import analyse, decide

NAMES = ["marlin", "Old Tom", "kestrel_9", "marlin", "Ines"]
TEXTS = [
    "I have stripped the hull back to bare larch, and cannot decide between enamel and linseed paint. What lasts?",
    "Linseed paint moves with the planks, so it does not crack along the seams. It takes a week to dry, though.",
    "Enamel, but thin the first two coats well. Mine has had six seasons on a mooring, and still looks fair.",
    "Thank you both.",
    "Whatever you choose, prime the end grain twice, because that is where the water gets in first.",
]
POSTS = [(name, day, text) for day, (name, text) in enumerate(zip(NAMES, TEXTS, strict=True), 3)]
EXPECTED = [(name, f"2024-05-{day:02}", text) for name, day, text in POSTS]
ARTICLE = "".join(
    f"<p>In week {week} the yard scraped, sanded and primed the old hull, and found the planks sounder than anyone"
    " had feared, although the garboards had to be drawn and fastened again before the paint could go on.</p>"
    for week in range(1, 7)
)
BUILDS = {
    "panels": (
        "{}",
        '<div style="display: flex; border-top: 1px solid"><div style="width: 150px"><a href="/u/{name}">{name}</a>'
        "<div>Member</div><div>Joined: 2 Jan 201{day}</div><div>Posts: {day}4</div></div><div><div>{day} May 2024"
        ' 10:15</div><div>{text}</div><div><a href="/reply">Reply</a> <a href="/quote">Quote</a></div></div></div>',
    ),
    "three rows": (
        "<table>{}</table>",
        "<tr><td><b>{name}</b><td>Posted: May {day}, 2024 10:15 am<tr><td colspan=2><p>{text}</p>"
        '<tr><td colspan=2><a href="/reply">Reply</a>',
    ),
    "data table": (
        "<table><tr><th>Author<th>Date<th>Message{}</table>",
        '<tr><td><a href="/u/{name}">{name}</a><td>2024-05-0{day} 10:15<td>{text}',
    ),
    "terms": ("<dl>{}</dl>", "<dt><b>{name}</b> wrote on {day} May 2024 at 10:15</dt><dd><p>{text}</p></dd>"),
    "flat": ("{}", "<h4>{name}</h4><div><small>{day} May 2024, 10:15</small></div><p>{text}</p><hr>"),
    "signed below": (
        "<ul>{}</ul>",
        '<li><p>{text}</p><div>Posted by <a href="/u/{name}">{name}</a> | May {day}, 2024 10:15</div></li>',
    ),
    "one line": ("<ul>{}</ul>", '<li>{text} – <a href="/u/{name}">{name}</a> <span>May {day}, 2024 at 10:15</span>'),
    "line breaks": ("{}", "<p><b>{name}</b> says:<br>May {day}, 2024 at 10:15 am<br>{text}</p>"),
}
COMMENT = '<div><div><b>{name}</b></div><div>{day} May 2024</div><p>{text}</p><a href="#reply">Reply</a></div>'


def thread(build, posts=POSTS):
    outer, each = BUILDS[build]
    return outer.format("".join(each.format(name=name, day=day, text=text) for name, day, text in posts))


def comment(number):
    name, day, text = POSTS[number]
    return COMMENT.format(name=name, day=day, text=text)


def fields(document):
    return [(post.author, post.date and post.date[:10], post.text) for post in document.posts]


@pytest.mark.parametrize("build", BUILDS)
def test_a_thread_has_its_posts(document_of, build):
    document = document_of(thread(build))
    assert fields(document) == EXPECTED
    assert [post.parent for post in document.posts] == [None] * 5
    assert document.comments == document.items == []


@pytest.mark.parametrize("build", BUILDS)
def test_an_article_has_one_entry_for_each_comment(document_of, build):
    document = document_of(f"<article>{ARTICLE}</article><section><h2>5 comments</h2>{thread(build)}</section>")
    assert fields(document) == EXPECTED
    assert document.comments == TEXTS


def test_the_dates_that_posts_mention_are_not_their_own(document_of):
    row = '<tr><td><a href="/u/{0}">{0}</a><p>{2}</p><p>Built: 1 June {3}</p><p>Sold: 9 July {4}</p>{1} May 2024'
    years = [(1978, 2016), (1961, 1990), (1984, 2001), (1955, 2011), (1972, 1999)]
    rows = "".join(row.format(*post, *own) for post, own in zip(POSTS, years, strict=True))
    assert [post.date for post in document_of(f"<table>{rows}</table>").posts] == [day for _, day, _ in EXPECTED]


def test_markdown_shows_who_said_what(document_of):
    markdown = document_of(thread("panels")).markdown
    assert f"**Old Tom** · 2024-05-04T10:15:00\n\n{TEXTS[1]}\n\n**kestrel_9**" in markdown
    assert "Reply" not in markdown


def test_the_list_that_lays_posts_out_is_not_in_their_markdown(document_of):
    posts = [*POSTS[:4], ("Ines", 7, "Two <b>rules</b> matter here, and no others.</p><ol><li>Prime.<li>Wait.</ol><p>")]
    last = document_of(thread("signed below", posts)).posts[-1]
    assert last.markdown == "Two **rules** matter here, and no others.\n\n1. Prime.\n2. Wait."


@pytest.mark.parametrize(
    "nest",
    [
        lambda own, replies: f"<li>{own}<ol>{replies}</ol></li>",
        lambda own, replies: f'<div>{own}<div style="margin-left: 30px">{replies}</div></div>',
        lambda own, replies: f"<div>{own}<div>{replies}</div></div>",
    ],
)
def test_replies_name_their_parent(document_of, nest):
    tree = nest(comment(0), nest(comment(1), nest(comment(2), "")) + nest(comment(3), "")) + nest(comment(4), "")
    document = document_of(f"<article>{ARTICLE}</article><h2>Comments</h2><ol>{tree}</ol>")
    assert fields(document) == EXPECTED
    assert [post.parent for post in document.posts] == [None, 0, 1, 0, None]


def test_replies_that_are_only_indented_name_their_parent(document_of):
    rows = "".join(f'<div style="margin-left: {x}px">{comment(n)}</div>' for n, x in enumerate([0, 30, 60, 30, 0]))
    document = document_of(f"<article>{ARTICLE}</article><h2>Comments</h2><div>{rows}</div>")
    assert [post.parent for post in document.posts] == [None, 0, 1, 0, None]


def test_a_single_comment(document_of):
    document = document_of(f"<article>{ARTICLE}</article><h2>One comment</h2><ol><li>{comment(1)}</ol>")
    assert fields(document) == [EXPECTED[1]]


def test_an_opening_post_that_is_built_differently(document_of):
    opening = f'<header>Asked by <a href="/u/marlin">marlin</a> on 3 May 2024</header><section><p>{TEXTS[0]}</section>'
    assert fields(document_of(f"{opening}<h2>4 replies</h2>{thread('panels', POSTS[1:])}")) == EXPECTED


def test_comments_on_answers_are_posts_under_them(document_of):
    remark = '<li>Remark {0}: that is not what our yard has found. – <a href="/u/r{0}">r{0}</a>'
    remark += " <i>May 9, 2024 at 8:0{0}</i>"
    answer = "<div><div><div><p>{}</p></div><div><div>answered May {}, 2024 at 9:00</div>"
    answer += '<div><a href="/u/">{}</a></div></div></div><ul>{}</ul></div>'
    remarks = [(0, 1, 2), (3, 4), (), (5, 6)]
    main = "".join(
        answer.format(text, day, name, "".join(map(remark.format, numbers)))
        for (name, day, text), numbers in zip([*POSTS[:3], POSTS[4]], remarks, strict=True)
    )
    posts = document_of(main).posts
    assert [(post.author, post.parent) for post in posts] == [
        ("marlin", None), ("r0", 0), ("r1", 0), ("r2", 0), ("Old Tom", None), ("r3", 4), ("r4", 4),
        ("kestrel_9", None), ("Ines", None), ("r5", 8), ("r6", 8),
    ]  # fmt: skip


def test_a_chinese_thread(document_of):
    said = [
        ("老船长", "木船的船底已经打磨干净了，不知道该用桐油还是油漆，哪一种更耐用？请各位指点。"),
        ("海风", "桐油会跟着木板一起伸缩，接缝处不容易开裂，只是干得慢，要等一个星期。"),
        ("阿芳", "顶"),
        ("小鱼儿", "不管用哪一种，端面都要多刷两遍，因为水总是先从那里渗进去。"),
    ]
    each = "<div><div><b>{}</b> 发表于 2024年5月{}日 下午3:20 | {}楼</div><p>{}</p><a href=/r>回复</a></div>"
    main = "".join(each.format(name, n, n, text) for n, (name, text) in enumerate(said, 1))
    posts = document_of(main, title="木船用什么漆好？", language="zh").posts
    assert [(post.author, post.text) for post in posts] == said
    assert posts[1].date == "2024-05-02T15:20:00"


@pytest.mark.parametrize("build", ["panels", "three rows", "flat", "signed below"])
@pytest.mark.parametrize("count", [2, 5])
def test_a_line_that_posts_share_stays_in_each(document_of, build, count):
    posts = [(name, day, f"Hello,</p><p>{text}</p><p>Fair winds") for name, day, text in POSTS[:count]]
    if build == "panels":
        posts = [(name, day, f"<p>{text}</p>") for name, day, text in posts]
    document = document_of(f"<article>{ARTICLE}</article><h2>Comments</h2><div>{thread(build, posts)}</div>")
    assert document.comments == [f"Hello,\n{text}\nFair winds" for text in TEXTS[:count]]


def test_posts_that_say_the_same_are_all_kept(document_of):
    posts = [POSTS[0], *((name, day, "Same here.") for name, day, _ in POSTS[1:])]
    assert [post.text for post in document_of(thread("panels", posts)).posts] == [TEXTS[0], *["Same here."] * 4]


@pytest.mark.parametrize("rank", ["Editor", "Active Member", "Registered User"])
def test_a_rank_above_the_date_is_not_its_label(document_of, rank):
    assert fields(document_of(thread("flat").replace("</h4>", f"</h4><div>{rank}</div>"))) == EXPECTED


@pytest.mark.parametrize("build", ["panels", "flat", "signed below"])
@pytest.mark.parametrize("text", ["Mine is {} years old, and has never leaked.", "Score: {} out of 10 from me"])
def test_posts_that_differ_only_in_a_number_are_not_furniture(document_of, build, text):
    posts = [(name, day, text.format(day)) for name, day, _ in POSTS]
    document = document_of(f"<article>{ARTICLE}</article><h2>Comments</h2><div>{thread(build, posts)}</div>")
    assert [(post.author, post.text) for post in document.posts] == [(name, text) for name, _, text in posts]


def test_paragraphs_are_the_body_even_if_every_post_says_the_same(document_of):
    posts = [(name, day, "Many happy returns") for name, day, _ in POSTS]
    document = document_of(f"<article>{ARTICLE}</article><h2>Comments</h2>{thread('signed below', posts)}")
    assert document.comments == ["Many happy returns"] * 5


def test_a_date_in_the_authors_panel_makes_no_post(document_of):
    assert fields(document_of(thread("panels").replace("Joined:", "Afloat from"))) == EXPECTED


def test_an_unclosed_inline_tag_changes_nothing(document_of):
    main = thread("panels", POSTS[:2]) + thread("panels", POSTS[2:]).replace("<div><div>", "<div><i><div>", 1)
    document = document_of(main)
    assert fields(document) == EXPECTED
    assert [post.parent for post in document.posts] == [None] * 5


def test_a_signature_is_no_part_of_a_post(document_of):
    sign = '<div style="border-top: 1px solid; font-size: 12px">Sailing the {} since the flood, and still afloat.</div>'
    posts = [(name, day, f"<p>{text}</p>{sign.format(name)}") for name, day, text in POSTS]
    assert fields(document_of(thread("panels", posts))) == EXPECTED


def test_dropped_text_does_not_come_back(document_of):
    posts = [(name, day, f"<p>{text}</p><aside>Ring 555 010{day} today.</aside>") for name, day, text in POSTS]
    document = document_of(thread("panels", posts), drop=("aside", "a[href^='/u/']"))
    assert fields(document) == [(None, date, text) for _, date, text in EXPECTED]
    assert "555" not in document.markdown + document.html
    assert "kestrel" not in document.markdown


def test_an_impurity_does_not_come_back_and_replies_move_up(capture_main):
    tree = f"<li>{comment(0)}<ol><li>{comment(1)}<ol><li>{comment(2)}</ol></ol><li>{comment(4)}"
    capture = capture_main(f"<article>{ARTICLE}</article><h2>Comments</h2><ol>{tree}</ol>")
    analysis = analyse(capture)
    removals = {index: node.hash for index, node in enumerate(analysis.nodes) if node.text == TEXTS[1]}
    posts = decide(capture, analysis, Choices(), removals).document.posts
    assert [(post.text, post.parent) for post in posts] == [(TEXTS[0], None), (TEXTS[2], 0), (TEXTS[4], None)]


def test_the_pages_of_a_thread_are_joined(capture_main):
    first, second = capture_main(thread("panels", POSTS[:3])), capture_main(thread("panels", [POSTS[0], *POSTS[3:]]))
    capture = replace(first, snapshots=first.snapshots + second.snapshots)
    document = decide(capture, analyse(capture), Choices()).document
    assert fields(document) == EXPECTED
    assert document.markdown.count(TEXTS[0]) == 1


@pytest.mark.parametrize(
    "each",
    [
        '<div><h3><a href="/story/{day}">How the yard saved boat number {day}</a></h3>'
        '<div>By <a href="/author/{name}">{name}</a>, {day} May 2024</div><p>{text}</p></div>',
        "<section><h3>Version 1.{day}</h3><p>Released on {day} May 2024</p><ul><li>{text}</ul></section>",
        '<blockquote><p>{text}</p>— {name} <a href="https://social.test/{day}">May {day}, 2024</a></blockquote>',
    ],
    ids=["teasers", "release notes", "quoted messages"],
)
def test_other_dated_records_are_not_posts(document_of, each):
    records = "".join(each.format(name=name, day=day, text=text) for name, day, text in POSTS)
    assert document_of(f"<article>{ARTICLE}</article><div>{records}</div>").posts == []


@pytest.mark.parametrize(
    ("language", "name", "header"),
    [
        ("ja", "名無しさん", "{day} ：{name}：2024/05/0{day}(土) 10:20:05.3{day} ID:aB3kQ9x{day}"),
        ("ja", "名無しさん", "{day} 名前：{name} 投稿日：2024/05/0{day}(土) 10:20 ID:aB3kQ9x{day}"),
        ("zh", "无名氏", "{day}: <b>{name}</b> 2024-05-0{day}(六)10:20:05 ID:aB3kQ9x{day}"),
        ("ru", "Аноним", "{name} 0{day}.05.2024 Суб 10:20:05 №<a href=#p{day}>9912{day}</a>"),
    ],
)
def test_a_board_whose_posts_have_one_line_for_a_header(document_of, language, name, header):
    posts = "".join(f"<dt>{header.format(name=name, day=day)}</dt><dd>{text}</dd>" for _, day, text in POSTS)
    found = document_of(f"<dl>{posts}</dl>", language=language).posts
    assert [(post.author, post.date[:10], post.text) for post in found] == [(name, *rest) for _, *rest in EXPECTED]
