"""Titles, bylines and dates of pages that declare none, in many languages."""

import pytest

from blocks.records.opening_post import with_opening_post
from blocks.records.record import Field, PostNodes, Records
from blocks.stages import Choices, Metadata
from blocksift.pipeline.page import analyse, decide
from tests.blocks.metadata.test_metadata import read

# A headline and a sentence.
STORIES = {
    "en": ("The ferry is back", "The ferry has been repaired, and from this week it crosses the bay with every tide. "),
    "de": (
        "Die Fähre fährt wieder",
        "Die Fähre ist repariert und überquert die Bucht ab dieser Woche bei jeder Flut. ",
    ),
    "fr": ("Le bac est de retour", "Le bac a été réparé et traverse la baie à chaque marée depuis cette semaine. "),
    "pt": (
        "A balsa está de volta",
        "A balsa foi consertada e, desde esta semana, atravessa a baía em todas as marés. ",
    ),
    "pl": ("Prom znowu pływa", "Prom został naprawiony i od tego tygodnia przepływa zatokę przy każdym przypływie. "),
    "ru": ("Паром снова ходит", "Паром отремонтировали, и с этой недели он пересекает залив с каждым приливом. "),
    "et": ("Praam sõidab jälle", "Praam on parandatud ja ületab sellest nädalast lahe iga tõusuveega. "),
    "ar": ("عودة العبارة إلى العمل", "تم إصلاح العبارة، وهي تعبر الخليج مع كل مد ابتداء من هذا الأسبوع. "),
    "ko": ("나룻배가 다시 다닌다", "수리를 마친 나룻배가 이번 주부터 밀물 때마다 만을 건너 주민들을 실어 나른다. "),
    "ja": ("渡し船が運航を再開", "修理を終えた渡し船は、今週から満潮のたびに湾を渡っている。"),
    "zh": ("渡船恢复运营", "渡船已经修好，从本周起每逢涨潮都会横渡海湾。"),
}
MENU = "<nav><a href='/'>Quay</a> <a href='/news'>News</a> <a href='/shop'>Shop</a></nav>"


def story(language, byline="", after="", title=None):
    headline, sentence = STORIES[language]
    article = f"<article><h1>{headline}</h1><div>{byline}</div>{f'<p>{sentence * 2}</p>' * 4}</article>"
    return read(f"<html lang={language}><title>{title or headline}</title>{MENU}<main>{article}{after}</main>")


@pytest.mark.parametrize(
    ("language", "byline", "author"),
    [
        ("pt", "Por Rita Maré, Nuno Cais e Inês Vela · 5 de março de 2024", "Rita Maré; Nuno Cais; Inês Vela"),
        ("de", "Von Jana Deich und Ole Watt | 5. März 2024", "Jana Deich; Ole Watt"),
        ("de", "Jana Deich, 05.03.24", "Jana Deich"),
        ("de", "Veröffentlicht am 5. März 2024 von <a href='/j'>Jana</a>", "Jana"),
        ("fr", "Par Anne Dune, correspondante, le 5 mars 2024", "Anne Dune"),
        ("ru", "Текст: Анна Волнова | Фото: Олег Мысов | 5 марта 2024", "Анна Волнова"),
        ("pl", "<a href='/a/7'>Ewa Falska</a> · 5 marca 2024", "Ewa Falska"),
        ("et", "Toimetaja: Mari Laine | 5. märts 2024", "Mari Laine"),
        ("en", "Ana Reed · March 5, 2024", "Ana Reed"),
        ("ar", "بقلم سلمى البحري | ٥ آذار ٢٠٢٤", "سلمى البحري"),
        ("ko", "김바다 기자 | 입력 2024.03.05 10:42 | 수정 2024.03.06 08:05", "김바다"),
        ("ja", "令和6年3月5日 | 浜田波子 記者", "浜田波子"),
        ("ja", "2024年3月5日 | 文：浜田波子　写真：山田太郎", "浜田波子"),
        ("ko", "김바다·이파도 기자 | 2024.03.05", "김바다; 이파도"),
        ("zh", "作者：安娜·里德 · 2024年3月5日", "安娜·里德"),
        ("en", "By Tom Reed, Jr., and Ana Quay · March 5, 2024", "Tom Reed, Jr.; Ana Quay"),
        ("zh", "作者：张伟 李娜 | 2024年3月5日", "张伟; 李娜"),
        ("zh", "文/张伟 图/李娜 | 2024年3月5日", "张伟"),
        ("zh", "文：张伟 图：李娜 | 2024年3月5日", "张伟"),
        ("zh", "2024年3月5日 | 作 者：张伟", "张伟"),
        ("zh", "文/圖 張偉 | 2024年3月5日", "張偉"),
        ("zh", "作者：张伟 摄影 李娜 | 2024年3月5日", "张伟"),
        ("zh", "作者：张伟 副教授 | 2024年3月5日", "张伟"),
        ("zh", "本报记者 张伟 李娜 报道 | 2024年3月5日", "张伟; 李娜"),
        ("zh", "记者 张伟 厦门报道 | 2024年3月5日", "张伟"),
        ("zh", "记者 张伟 通讯员 李娜 | 2024年3月5日", "张伟"),
        ("zh", "2024年3月5日 | 图：李娜", None),
        ("ja", "2024年3月5日 | 文：浜田 波子", "浜田 波子"),
        ("de", "Von Ole van der Watt | 5. März 2024", "Ole van der Watt"),
        ("en", "By jdoe | March 5, 2024", "jdoe"),
        ("de", "Von Hamburg nach Berlin</div><div>5. März 2024", None),
        ("fr", "Par ailleurs</div><div>5 mars 2024", None),
        ("zh", "2024年3月5日 | 本地新闻", None),
        ("de", "Jana Deich, Ole Watt und Tim Priel, 5.3.2024", "Jana Deich; Ole Watt; Tim Priel"),
        ("zh", "2024年3月5日 来源：海港网", None),
        ("ru", "5 марта 2024 | Фото: Олег Мысов", None),
        ("de", "5. März 2024 | <a href='/kategorie/verkehr/'>Verkehr</a>", None),
        ("de", "Dienstag, 5. März 2024, 10:15 Uhr", None),
        ("fr", "Publié le 5 mars 2024", None),
    ],
)
def test_a_line_under_the_headline(language, byline, author):
    found = story(language, byline)
    assert (found.author, found.published) == (author, "2024-03-05")


@pytest.mark.parametrize(
    ("language", "heading"), [("en", "Comments"), ("de", "2 Kommentare"), ("zh", "评论"), ("et", "Arvamused")]
)
def test_an_undated_article_takes_nothing_from_its_comments(language, heading):
    comment = f"<div><b>Ana Reed</b> <time datetime=2026-03-04>4.3.2026</time><p>{STORIES[language][1]}</p></div>"
    found = story(language, after=f"<section><h2>{heading}</h2>{comment * 2}</section>")
    assert (found.author, found.published) == (None, None)


@pytest.mark.parametrize("language", STORIES)
@pytest.mark.parametrize("name", ["Quay", "Notes from the old north pier"])
def test_the_heading_is_the_title_where_the_window_has_only_the_name_of_the_site(language, name):
    assert story(language, title=name).title == STORIES[language][0]


@pytest.mark.parametrize("language", ["en", "de", "zh"])
def test_a_post_with_no_title_keeps_its_first_paragraph(capture_html, language):
    first = STORIES[language][1].strip()
    page = f"<title>{first}</title>{MENU}<main><article><p>{first}</p><p>{STORIES['fr'][1]}</p></article></main>"
    capture = capture_html(page)
    assert decide(capture, analyse(capture), Choices()).document.text.startswith(first)


def test_a_short_page_is_not_in_the_language_of_its_menus():
    menus = "".join(f"<a href='/{n}'>Archives of the harbour office</a> " for n in range(9))
    assert read(f"<html lang=en><nav>{menus}</nav><p>{STORIES['zh'][1]}</p>").language == "zh"


def test_a_thread_has_the_author_and_the_date_of_its_opening_post():
    posts = [PostNodes(0, 1, [0], Field(0, name), Field(0, "2024-03-05T10:20:00")) for name in ("marlin", "kestrel")]
    filled = with_opening_post(Metadata(), Records(posts=posts, thread=True))
    assert (filled.author, filled.published) == ("marlin", "2024-03-05")
    assert with_opening_post(Metadata(), Records(posts=posts)) == Metadata()  # they are comments
