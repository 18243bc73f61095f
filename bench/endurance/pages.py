"""Generated articles in English and Chinese. A page follows from its number alone."""

import json
import random
from dataclasses import dataclass

PARAGRAPHS = 5
SCRIPTED_SHARE = 0.2


@dataclass(frozen=True)
class Language:
    tag: str
    words: list[str]
    space: str
    comma: str
    stop: str
    plea: str


ENGLISH = Language(
    "en",
    "the a of river stone bridge lantern harvest window garden copper valley morning market winter sail oak".split(),
    " ",
    ", ",
    ". ",
    "Thank you for reading, and please pass this story on to a friend who would enjoy it as much as you did.",
)
CHINESE = Language(
    "zh",
    "我们 的 在 河流 石桥 灯笼 收获 窗户 花园 山谷 清晨 集市 冬天 帆船 走过 看见 安静".split(),
    "",
    "，",
    "。",
    "感谢你读到这里，如果喜欢这篇文章，请把它转给同样喜欢的朋友，我们下一期再见。",
)


def article(number: int, extra: str = "") -> str:
    """An article whose body ends with its language's plea. A fifth of the bodies are built by a script."""
    chance = random.Random(number)
    language = chance.choice([ENGLISH, CHINESE])

    def clause() -> str:
        return language.space.join(chance.choices(language.words, k=7))

    def paragraph() -> str:
        return "".join(f"{clause().capitalize()}{language.comma}{clause()}{language.stop}" for _ in range(3))

    title = clause().capitalize()
    body = "".join(f"<p>{text}</p>" for text in [*(paragraph() for _ in range(PARAGRAPHS)), language.plea])
    script = ""
    if chance.random() < SCRIPTED_SHARE:
        body, script = "", f"<script>setTimeout(() => story.innerHTML = {json.dumps(body)}, 200)</script>"
    return f"""<!doctype html><html lang="{language.tag}"><title>{title}</title>
        <meta property="article:published_time" content="2024-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}">
        <nav><a href="/">Home</a> <a href="/about">About</a> <a href="/archive">Archive</a></nav>
        <main><article><h1>{title}</h1><div id="story">{body}</div></article></main>
        <footer>Copyright 2024</footer>{script}{extra}</html>"""
