"""What the shipped model keeps and drops, on pages that it was not trained on."""

import pytest

from blocks.stages import Choices
from blocksift.pipeline.page import analyse, decide
from scoring.features.columns import EVIDENCE

ENGLISH = [
    "The orchard on the north slope was planted in the spring after the flood, with trees from three nurseries, and "
    "it has been pruned by the same two families ever since.",
    "Most of the rows are grafted on dwarfing stock, which keeps the fruit within reach, but leaves the trees in need "
    "of stakes for as long as they live.",
    "A late frost took a third of the blossom this year. The growers lit fires between the rows for two nights, and "
    "they believe that this saved the rest.",
    "Picking starts in the second week of September, and the cooperative expects to press about nine thousand litres "
    "before the end of the season.",
]
CHINESE = [
    "北坡的果园是洪水过后的那个春天栽下的，树苗来自三个苗圃，此后一直由同样的两户人家负责修剪和看护。",
    "大部分果树嫁接在矮化砧木上，果子伸手就能摘到，不过这样的树一辈子都离不开支架，每年都要重新绑扎。",
    "今年的一场晚霜冻掉了三分之一的花。果农在树行之间连着生了两夜的火，他们相信剩下的花就是这样保住的。",
    "采摘从九月的第二个星期开始，合作社预计在这一季结束之前，一共可以榨出九千升左右的果汁。",
]
STYLE = """<style>body{margin:0;font:16px/1.5 sans-serif;color:#1c1c1c}a{color:#a33}
.top{background:#243;padding:16px}.top a{color:#fff;margin-right:20px}
.page{display:flex;gap:40px;width:1000px;margin:auto}
.wide{flex:1}.thin{width:240px;font-size:13px}.end{background:#ddd;padding:24px;font-size:12px}
.box{background:#f3efe2;border:1px solid #cb9;padding:16px;margin:16px 0}.fine{font-size:12px;color:#777}
.grid{display:grid;grid-template-columns:1fr 1fr 1fr;gap:20px}.pair{display:flex;gap:24px}</style>"""


def paragraphs(lines):
    return "".join(f"<p>{line}</p>" for line in lines)


def page(body, title="The orchard", landmarks=True):
    nav, main, aside, footer = ("nav", "main", "aside", "footer") if landmarks else ("div",) * 4
    menu = "".join(f'<a href="/{word}">{word}</a>' for word in ("Farms", "Markets", "Weather", "Letters", "About"))
    others = ("Cider prices hold steady", "A new bridge for the valley road", "Bees return to the common")
    links = "".join(f'<li><a href="/news/{number}">{line}</a>' for number, line in enumerate(others))
    return f"""<!doctype html><title>{title} | Valley Post</title>{STYLE}<{nav} class="top">{menu}</{nav}>
<div class="page"><{main} class="wide"><h1>{title}</h1>{body}</{main}>
<{aside} class="thin"><h3>Most read</h3><ul>{links}</ul></{aside}></div>
<{footer} class="end">© Valley Post. All rights reserved. <a href="/privacy">Privacy</a></{footer}>"""


@pytest.fixture(scope="module")
def outcome_of(capture_html):
    def run(html, url="https://valley.test/farms/the-orchard"):
        capture = capture_html(html, url)
        return decide(capture, analyse(capture), Choices())

    return run


@pytest.fixture(scope="module")
def lines_of(outcome_of):
    return lambda html: outcome_of(html).document.text.splitlines()


@pytest.mark.parametrize("landmarks", [True, False])
@pytest.mark.parametrize("text", [ENGLISH, CHINESE], ids=["en", "zh"])
def test_the_body_is_found_with_or_without_landmarks(lines_of, text, landmarks):
    assert lines_of(page(f"<div>{paragraphs(text)}</div>", landmarks=landmarks)) == text


@pytest.mark.parametrize(
    "name", ["azure-ad", "c07ad41f", "ads", "sidebar", "related", "comments", "share", "footer", "cookie", "nav-menu"]
)
@pytest.mark.parametrize("attribute", ["id", "class"])
def test_no_name_drops_a_part_of_the_body(lines_of, attribute, name):
    facts = ["Rows are four metres apart", "Never prune in a frost", "Stakes last about 12 years"]
    section = f'<section {attribute}="{name}"><h2>Care</h2><ul><li>{"<li>".join(facts)}</ul></section>'
    body = f"<div>{paragraphs(ENGLISH[:2])}{section}{paragraphs(ENGLISH[2:])}</div>"
    assert lines_of(page(body)) == [*ENGLISH[:2], "Care", *facts, *ENGLISH[2:]]


@pytest.mark.parametrize("tag", ["div", "aside"])
@pytest.mark.parametrize(
    ("text", "label", "line"),
    [(ENGLISH, "Warning", "Ladders slip on wet grass."), (CHINESE, "注意", "草地湿滑时不要用梯子。")],
)
def test_a_callout_keeps_its_label_and_its_body(lines_of, tag, text, label, line):
    callout = f'<{tag} class="box"><p><b>{label}</b></p><p>{line}</p></{tag}>'
    body = f"<div>{paragraphs(text[:2])}{callout}{paragraphs(text[2:])}</div>"
    assert lines_of(page(body)) == [*text[:2], label, line, *text[2:]]


@pytest.mark.parametrize("name", ["side-panel", "widget", "left"])
def test_ingredients_beside_the_steps_are_kept(lines_of, name):
    ingredients = ["6 sour apples", "150 g flour", "100 g cold butter", "80 g brown sugar", "1 tsp cinnamon"]
    steps = [
        "Peel and core the apples, cut them into thick slices, and lay them in a buttered dish with the cinnamon.",
        "Rub the butter into the flour until it looks like crumbs, then stir in the sugar with a fork.",
        "Spread the crumbs over the fruit, and bake for forty minutes, until the top is brown and the juice bubbles.",
    ]
    body = f"""<div class="pair"><div class="{name} box"><h2>Ingredients</h2>
<ul><li>{"<li>".join(ingredients)}</ul></div>
<div class="wide"><h2>Method</h2><ol><li>{"<li>".join(steps)}</ol></div></div>"""
    assert lines_of(page(body, "Apple crumble")) == ["Ingredients", *ingredients, "Method", *steps]


OFFERS = {
    "offer": """<div class="box"><h2>Keep reading with a membership</h2><p>Subscribe today for full access to all of our
        reporting, the daily newsletter and the archive, on the web and on your phone.</p>
        <p><a href="/join">Start your free trial</a></p>
        <p class="fine">Your subscription renews each month until you cancel it. Terms apply.</p></div>""",
    "disclaimer": """<div class="fine"><p>Disclaimer: this article is for informational purposes only and is not
        professional advice. The publisher accepts no liability for any loss that arises from its use.</p></div>""",
    "offer-zh": """<div class="box"><h2>开通会员，继续阅读</h2>
        <p>订阅后即可畅读全部报道和历史文章，还可以在手机和电脑上同步阅读，首月免费试用。</p>
        <p><a href="/join">立即订阅</a></p><p class="fine">试用期结束后将自动续费，您可以随时取消。</p></div>""",
    "disclaimer-zh": """<div class="fine">
        <p>免责声明：本文仅代表作者个人观点，与本站立场无关，仅供读者参考。如有侵权，请联系我们删除。</p></div>""",
}


@pytest.mark.parametrize("name", OFFERS)
def test_an_offer_or_a_disclaimer_beside_a_short_article_goes(lines_of, name):
    text = (CHINESE if name.endswith("zh") else ENGLISH)[:1]
    assert lines_of(page(f"<div>{paragraphs(text)}{OFFERS[name]}</div>")) == text


def test_comments_do_not_outweigh_a_short_post(lines_of):
    comments = "".join(
        f'<div class="comment"><p><b>Reader {day}</b> says:</p><p class="fine">March {day}, 2026 at 9:15 am</p>'
        f'<p>{line}</p><a href="#reply">Reply</a></div>'
        for day, line in enumerate(ENGLISH[1:], 1)
    )
    body = f'<div>{paragraphs(ENGLISH[:1])}</div><div id="comments"><h2>3 comments</h2>{comments}</div>'
    assert lines_of(page(body)) == ENGLISH[:1]


@pytest.mark.parametrize("text", [ENGLISH, CHINESE], ids=["en", "zh"])
def test_a_page_of_cards_is_a_listing_and_keeps_every_card(outcome_of, text):
    titles = [f"{text[number % 4][:18].strip()} {number}" for number in range(9)]
    cards = "".join(
        f'<div><img src="/{number}.jpg" width="200" height="120"><h3><a href="/farms/story-{number}">{title}</a></h3>'
        f'<p>{text[number % 4][number : 90 + number]}…</p><p class="fine">2026-03-1{number}</p></div>'
        for number, title in enumerate(titles)
    )
    document = outcome_of(page(f'<div class="grid">{cards}</div>', "Farms"), "https://valley.test/farms/").document
    assert document.page_type == "listing"
    assert set(titles) <= set(document.text.splitlines())


def test_each_reason_names_its_evidence(outcome_of):
    outcome = outcome_of(page(f"<div>{paragraphs(ENGLISH)}</div>"))
    for verdict in outcome.verdicts:
        if verdict.role != "title":
            place, _, evidence = verdict.reason.partition(", by ")
            assert place == ("in the body" if verdict.kept else "outside the body") and evidence in EVIDENCE.values()


@pytest.mark.parametrize("html", ["<p>ok", "<h1>Status</h1><p>ok"])
def test_a_page_of_one_word_is_not_empty(lines_of, html):
    assert lines_of(html) == ["ok"]
