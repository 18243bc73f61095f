"""The guarded mode removes a line only on evidence that it is about the publisher."""

import operator
import random

import pytest

from blocks.impurities import ENCLOSED
from tests.scoring.impurity.sites import (
    ASIDE,
    PLEA,
    PLEA_ZH,
    QR,
    SIGN_OFF,
    Styled,
    all_removed,
    chinese,
    learn,
    page,
    prose,
    recognise,
    removed,
    rows_of,
    site,
    words,
)

SIZES = pytest.mark.parametrize("count", [2, 12])
MUTED = [{"size": 12.0}, {"slant": "italic"}, {"align": "center"}, {"rules": 1}, {"container": "publisher"}]
STRESSED = [{"weight": "bold"}, {"borders": 1}, {"size": 20.0}, {"container": "callout"}]
NAMES = ["Ely", "Diss", "Wells", "Holt", "Acle", "Brandon"]
NAMES_ZH = ["苏州", "杭州", "宁波", "无锡", "绍兴", "嘉兴"]

# Some of the numbers recur, so a line is also an exact repeat on a few pages.
FACTS = [
    lambda n: (
        f"Adults should take no more than {2 + n % 3} tablets of {50 + n % 2 * 150} mg in any period of 24 hours."
    ),
    lambda n: f"成人每次服用{1 + n % 3}片，每日不超过{200 + n % 2 * 100}毫克，饭后温水送服。",
    lambda n: f"Police said that {3 + n % 5} people were taken to hospital by Tuesday evening.",
    lambda n: f"警方表示，事故已造成{3 + n % 5}人死亡，另有{n % 4 + 2}人被送往医院。",
    lambda n: f"The ferry to {NAMES[n % 6]} sails from the north quay on the morning tide.",
    lambda n: f"开往{NAMES_ZH[n % 6]}的渡船每天清晨从北码头出发，风雨无阻。",
    lambda n: f"The fund closed at {1 + n % 4}.23 on the day, and past performance is a poor guide.",
    lambda n: f"本基金今日净值为{1 + n % 4}.23元，以上数字仅供参考。",
    lambda n: f"By Tuesday evening {3 + n % 4} people had been rescued. Follow us for updates.",
    lambda n: f"今日最高气温{13 + n % 4}度，北风{2 + n % 2}级。欢迎关注本公众号。",
    lambda n: f"The minister said that the state will accept no liability for the {3 + n % 4} houses lost.",
    lambda n: f"法院认定，该公司对{3 + n % 4}名工人的损失不承担赔偿责任。",
    lambda n: "Contact us within 30 days for a full refund.",
    lambda n: "This action cannot be undone.",
    lambda n: "此操作无法撤销，请先做好备份。",
    lambda n: "Keep out of the reach of children.",
    lambda n: "孕妇及过敏体质者慎用。",
    lambda n: "You need the Owner role and an Enterprise plan for this.",
    lambda n: "此功能需要管理员权限。",
    lambda n: "Leave to cool in the tin, then move to a wire rack.",
    lambda n: "Rated power: 2000 watts",
    lambda n: "额定电压：220V",
    lambda n: "Do not exceed the stated dose without medical advice.",
    lambda n: "Never leave the pan on the heat. Follow us for more recipes.",
    lambda n: "未经许可不得拆卸本机外壳。",
]
SECTIONS = [
    ["#Method", "-Whisk the eggs with the sugar.", "-Spoon the batter into the cases.", "-Dust with icing sugar."],
    ["#做法", "-鸡蛋加糖打发。", "-面糊倒入纸杯。", "-出炉后撒上糖粉。"],
    ["Step 1: open the settings page", "Step 2: choose a name", "Step 3: share this page with your team"],
    ["第一步：打开设置页面", "第二步：扫码登录", "第三步：长按识别图中的文字"],
    ["#Parameters", "timeout", "How long the client waits for an answer.", "#Raises", "An error, if none comes."],
    ["#参数", "timeout", "等待应答的时长。", "#异常", "超时后抛出错误。"],
    ["#Specifications", "-Colour: slate", "-Made in Portugal", "-Cordless"],
    ["Scan the QR code with your authenticator app.", "The six digits then appear on the screen."],
    ["长按复位键即可重置密码。"],
    ["The river is tidal below the mill, and the path floods at the spring tides."],
    ["磨坊以下的河段受潮汐影响，大潮时小路会被淹没。"],
]
PLEAS = [
    lambda n: "Subscribe to our newsletter for a new story every week.",
    lambda n: "Like what you read? Tell a friend.",
    lambda n: "Follow The Lantern on Instagram and Facebook",
    lambda n: "Sign up for our weekly email. We never spam.",
    lambda n: "Support independent journalism with a small monthly gift.",
    lambda n: "Got a news tip? Email us at tips@lantern.example.",
    lambda n: "Ann Lee is a staff writer at The Lantern. She lives by the river.",
    lambda n: "Note: this post contains affiliate links.",
    lambda n: "欢迎关注我们的公众号，每周为你推送新路线。",
    lambda n: "觉得不错就点个赞吧",
    lambda n: "本文版权归灯笼周刊所有，未经授权不得转载。",
    lambda n: "扫码关注灯笼周刊",
    lambda n: f"Join {12 + n},{400 + 7 * n} readers and subscribe to our newsletter.",
    lambda n: f"That was issue {n + 40}. Follow us for the next one.",
    lambda n: f"Support our work from ${3 + n} a month, and keep The Lantern lit.",
    lambda n: f"© {2010 + n} The Lantern. All rights reserved.",
    lambda n: f"已有{3200 + 17 * n}人关注本公众号，欢迎关注并转发给朋友。",
    lambda n: f"这是灯笼周刊的第 {n + 100} 篇原创文章",
]
NOTICES = {
    "de": (
        "Die Laterne ist ein unabhängiges Magazin. Unterstützen Sie unsere Redaktion mit einem Abo.",
        "Die Schnur kann sich um den Hals eines Kleinkindes wickeln: nur unter Aufsicht verwenden.",
    ),
    "es": (
        "Somos una revista independiente sobre senderismo, financiada por nuestros lectores.",
        "No use la estufa dentro de la tienda: el gas puede causar asfixia.",
    ),
    "fr": (
        "La Lanterne est un média indépendant : abonnez-vous à notre lettre pour nous soutenir.",
        "Ne pas utiliser le réchaud sous la tente : risque d'intoxication.",
    ),
    "ru": (
        "Подписывайтесь на наш канал, чтобы не пропустить новые маршруты.",
        "Не используйте горелку в закрытой палатке: возможно отравление газом.",
    ),
    "ja": (
        "最後までお読みいただきありがとうございました。フォローもお願いします。",
        "テントの中では絶対に使用しないでください。",
    ),
    "ko": ("새 글 소식을 받으려면 구독과 좋아요 부탁드립니다.", "밀폐된 텐트 안에서는 사용하지 마십시오."),
    "en": ("The Lantern is a reader-supported magazine about walking.", "Class II equipment. Assembled in the US."),
}


@SIZES
@pytest.mark.parametrize("fact", FACTS)
def test_a_fact_stays_whatever_its_look_and_its_neighbours(fact, count):
    for look in [{}, *MUTED, *STRESSED]:
        for above, below in [([], []), ([], [PLEA, QR]), ([PLEA_ZH], [QR])]:
            pages = site(count, lambda n: [*prose(n), *above, Styled(fact(n), **look), *below])  # noqa: B023
            for number, lines in enumerate(all_removed(pages)):
                assert fact(number) not in lines, (look, above, below)
                assert PLEA not in below or PLEA in lines


@SIZES
@pytest.mark.parametrize("section", SECTIONS)
@pytest.mark.parametrize("footer", [[], [PLEA], [PLEA_ZH, QR], [SIGN_OFF]])
def test_what_continues_the_body_in_its_look_stays(section, footer, count):
    expected = [line.lstrip("!") for line in footer]
    assert all_removed(site(count, lambda n: [*prose(n), *section, *footer])) == [expected] * count
    assert all_removed(site(count, lambda n: [*section, *prose(n), *footer])) == [expected] * count


@pytest.mark.parametrize("section", SECTIONS[:7])
def test_a_section_stays_below_a_plea_or_a_rule(section):
    assert all_removed(site(6, lambda n: [*prose(n), PLEA, *section])) == [[PLEA]] * 6
    assert all_removed(site(6, lambda n: [*prose(n), *(Styled(line, rules=1) for line in section)])) == [[]] * 6


@SIZES
def test_most_plain_pleas_go_in_the_bodys_own_look(count):
    """None of them is among the lines that the classifier was taught."""
    layouts = [
        lambda n, plea: [*prose(n), plea],
        lambda n, plea: [plea, *chinese(n)],
        lambda n, plea: [*prose(n), plea, *prose(-n - 1)],
    ]
    for layout in layouts:
        found = [all_removed(site(count, lambda n: layout(n, plea(n)))) for plea in PLEAS]  # noqa: B023
        expected = [[[plea(number)] for number in range(count)] for plea in PLEAS]
        assert all(
            set(ours) <= set(theirs)
            for pair in zip(found, expected, strict=True)
            for ours, theirs in zip(*pair, strict=True)
        )
        assert sum(map(operator.eq, found, expected)) >= 2 / 3 * len(PLEAS)


@pytest.mark.parametrize("language", NOTICES)
def test_a_blurb_goes_and_a_warning_stays_in_the_same_small_print(language):
    blurb, warning = NOTICES[language]
    for ending in ([blurb], [warning], [warning, blurb], [blurb, warning]):
        pages = site(8, lambda n: [*prose(n), *(Styled(line, size=12.0) for line in ending)], language=language)  # noqa: B023
        assert all_removed(pages) == [[blurb] * (blurb in ending)] * 8, ending


@pytest.mark.parametrize(
    ("language", "line"),
    [
        ("lt", "Nelaikykite gaminio vaikams pasiekiamoje vietoje."),
        ("ka", "გამოიწერეთ ჩვენი არხი"),
        (None, "ჩვენი არხი"),
    ],
)
def test_a_line_stays_in_a_language_that_the_classifier_does_not_know(language, line):
    pages = site(8, lambda n: [*prose(n), Styled(line, size=11.0, container="publisher"), QR], language=language)
    assert all_removed(pages) == [[QR[1:]]] * 8


def test_a_line_with_no_telling_words_stays_within_the_text_in_any_look():
    for look in [{}, *MUTED, *STRESSED]:
        assert all_removed(site(5, lambda n: [*prose(n), Styled(ASIDE, **look), *prose(-n - 1)])) == [[]] * 5  # noqa: B023


@pytest.mark.parametrize(("heading", "book"), [("#Recommended reading", "{} (2001)"), ("#延伸阅读", "{}，河边出版社")])
def test_a_bibliography_stays_under_the_heading_of_a_reading_list(heading, book):
    assert all_removed(site(5, lambda n: [*prose(n), heading, book.format(words(n, 4))])) == [[]] * 5


def test_a_box_in_the_publishers_voice_goes():
    line = Styled("We are two walkers and a dog, and this is our diary.", borders=1)
    assert all_removed(site(5, lambda n: [*prose(n), line])) == [[line]] * 5


@pytest.mark.parametrize("joined", [False, True])
def test_a_reference_and_its_number_stay_or_go_together(joined):
    def reference(number, body):
        return [f"[{number}] {body}"] if joined else [f"[{number}]", body]

    def write(n):
        last = 3 + n % 3
        return [
            *prose(n),
            f"{words(n, 9)}[1][2].",
            f"欢迎关注灯笼周刊[{last}]，每周五见。",
            "参考资料",
            *reference(1, f"{words(n, 2)}: https://{words(n, 1)}.example"),
            *reference(2, "Tide tables: https://tides.example"),
            *reference(last, "灯笼周刊: https://lantern.example"),
        ]

    expected = [[write(n)[4], *write(n)[-1 if joined else -2 :]] for n in range(6)]
    assert all_removed(site(6, write)) == expected


def test_a_removed_line_has_its_own_row_or_none():
    pages = site(4, lambda n: [*prose(n), PLEA, ">" + words((n, "link"), 5), QR, SIGN_OFF])
    learned = learn(pages, "guarded")
    rows = {row.hash: row for row in rows_of(learned, pages)}
    for one in pages:
        plea, link, image, sign_off = map(learned.removals[one.url].get, range(3, 7))
        assert link == ENCLOSED
        assert [(rows[key].text, rows[key].pages) for key in (plea, image, sign_off)] == [
            (PLEA, 4),
            (QR[1:], 4),
            (SIGN_OFF, 4),
        ]
    assert "reads like a plea" in rows[plea].evidence and "is a repeated image" in rows[image].evidence
    assert [row.removed_from for row in learned.findings] == [4] * 3
    assert len(rows) == 3


@pytest.mark.parametrize("line", ["Closed for the winter", "Toll for lorries: 4", "All four were found alive."])
def test_a_one_off_line_in_the_bodys_look_stays_inside_a_footer(line):
    pages = site(4, lambda n: [*prose(n), PLEA, *[line] * (n == 0), PLEA_ZH])
    assert all_removed(pages) == [[PLEA, PLEA_ZH]] * 4


def test_a_new_page_loses_the_known_impurities_and_their_editions():
    pages = site(5, lambda n: [*prose(n), PLEAS[12](n), SIGN_OFF])
    rows = rows_of(learn(pages, "guarded"), pages)

    def recognised(*lines):
        new = page("new", [*prose("new"), *lines])
        return [new.nodes[node_id].text for node_id in recognise(new, rows, "guarded")]

    assert recognised(PLEAS[12](50), SIGN_OFF) == [PLEAS[12](50), SIGN_OFF]
    assert recognised(PLEA, ASIDE) == []


@pytest.mark.parametrize("seed", range(20))
def test_no_arrangement_loses_a_fact_or_a_paragraph_of_the_pages_own(seed):
    rng = random.Random(seed)
    facts, pleas = rng.sample(FACTS, 3), rng.sample(PLEAS, 3)
    extras = [QR, SIGN_OFF, "#Summary", "往期推荐", "[1]", "▼", ">Home", "-Cordless", "Why?", "`}"]
    others = [lambda n, line=line: line for line in extras]
    template = [(write, rng.choice([{}, {}, *MUTED, *STRESSED])) for write in rng.sample(facts + pleas + others, 12)]

    def write(n):
        lines = [Styled(line(n), **look) for line, look in template if rng.random() < 0.9]
        cut = rng.randint(0, 3)
        return [*lines[:cut], *prose(n), *lines[cut:]]

    pages = site(8, write)
    learned = learn(pages, "guarded")
    for number, one in enumerate(pages):
        assert not {*prose(number), *(fact(number) for fact in facts)} & set(removed(learned, one))
