"""However the structures that the walk and the cutter know are nested, every word on show is written exactly once."""

import random
import re
from itertools import count

import lxml.html
import pytest

from blocks.document_tree import tree_of
from blocks.layout import lay_out
from blocks.snapshot import unpack
from blocks.writers.html import to_html
from blocks.writers.markdown import to_markdown

SHAPES = [
    *(f"<{tag}>@</{tag}>" for tag in "p div b sup sub code pre h2 blockquote li dt dd form figcaption".split()),
    *(
        f'<span style="display:{name}">@@</span>'
        for name in "flex inline-flex inline-block grid contents table".split()
    ),
    "<ol><li>@<li>@</ol>",
    "<ul><li><input type=checkbox disabled>@</ul>",
    "<dl><dt>@<dd>@</dl>",
    "<dl><dt class=sig>@<dd>@</dl>",
    "<table><caption>@</caption><tr><th>@<th>@<tr><td>@<td><i class=fa-check></i></table>",
    "<div role=table><div role=row><p role=cell>@<p role=cell>@</div><div role=row><p role=cell>@</div></div>",
    '<div style="display:grid;grid-template-columns:1fr 1fr"><b>@</b><b>@</b><p>@<p>1<p>@<p>2</div>',
    "<div class=admonition><p class=title>@</p>@</div>",
    "@<span class=sidenote>@</span>@",
    '@<sup><a href="#n%">1</a></sup><div id=n%>@</div>',
    "<details><summary>more</summary>@</details>",
    '@<video controls src="https://a.test/%.mp4"></video><br><svg role=img aria-label=Yes></svg>',
]


def random_page(seed):
    chance, numbers = random.Random(seed), count()

    def fill(depth):
        if not depth or chance.random() < 0.3:
            return f" word{next(numbers)}x "
        return re.sub("@", lambda _: fill(depth - 1), chance.choice(SHAPES).replace("%", str(next(numbers))))

    return "<!doctype html><body style='width:100000px'>" + "".join(fill(4) for _ in range(12))


def words(text):
    return sorted(re.findall(r"word\d+x", text))


@pytest.mark.parametrize("seed", range(20))
def test_every_word_is_written_once(capture_html, seed):
    page = random_page(seed)
    nodes = lay_out(unpack(capture_html(page).snapshots[0])).nodes
    assert words(" ".join(node.text for node in nodes)) == words(page)
    assert words(to_markdown(tree_of(nodes))) == words(page)
    assert words(lxml.html.fromstring(to_html(tree_of(nodes))).text_content()) == words(page)
