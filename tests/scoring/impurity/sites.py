"""Small sites of our own. A page is written as lines: `#` heading, `!` image, `>` link, `-` list item, ` code."""

import random

from msgspec.structs import replace

from blocks.lessons import Item, SitePage
from blocks.look import Look
from blocks.text import identity
from scoring.impurity.learning import learn


class Styled(str):
    """A line in another look than the body's."""

    def __new__(cls, line, **fields):
        styled = super().__new__(cls, line)
        styled.look = str(Look(**fields))
        return styled


KINDS = {"#": "heading", "!": "image", "`": "code", "-": "list_item"}
PLEA = "Enjoyed the walk? Follow us for a new route every Friday."
PLEA_ZH = "喜欢这条路线吗？长按识别二维码，每周五收到新路线。"
SIGN_OFF = Styled("The Lantern is written in a shed by the river, and has been since the flood.", size=13.0)
QR = "!https://img.example/qr.png"


def words(seed, count):
    rng = random.Random(str(seed))
    return " ".join("".join(rng.choices("bcdfghklmnprstvaeiou", k=rng.randint(4, 8))) for _ in range(count))


def prose(seed, paragraphs=3):
    return [words((seed, index), 25) + "." for index in range(paragraphs)]


def chinese(seed, paragraphs=3):
    rng = random.Random(str(seed))
    return ["".join(chr(rng.randrange(0x5400, 0x5A00)) for _ in range(60)) + "。" for _ in range(paragraphs)]


def page(name, lines, **fields):
    items = []
    for node_id, line in enumerate(lines):
        body, look = line.lstrip("#!`>-"), getattr(line, "look", "")
        items.append(Item(node_id, KINDS.get(line[0], "paragraph"), identity(body), body, line[0] == ">", look))
    title = words(("title", name), 4)
    return replace(SitePage(f"https://site.example/post-{name}", None, title, None, items), **fields)


def site(count, write, **fields):
    return [page(f"{number:04}", write(number), **fields) for number in range(count)]


def removed(lesson, one):
    return [item.text for item in one.items if item.node_id in lesson.removals.get(one.url, {})]


def all_removed(pages, mode="guarded"):
    lesson = learn(iter(pages), mode)
    return [removed(lesson, one) for one in pages]
