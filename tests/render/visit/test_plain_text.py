"""Plain-text and Markdown answers become documents."""

import pytest

from blocks.stages import Choices
from blocksift.pipeline.page import analyse, decide

README = """# Tide tables

Reads a gauge into a `Table`, or a Vec<Reading>.

- [Install](/install.md): one command
- [Use](/use.md): 两个例子

<script>document.body.remove()</script>

```sh
tide read
```
"""


@pytest.fixture
def document_of(capture):
    def read(url):
        item = capture(url)
        return decide(item, analyse(item), Choices()).document

    return read


@pytest.mark.parametrize(
    ("path", "kind"), [("/a", "text/markdown"), ("/README.md", "text/plain"), ("/llms.txt", "text/plain")]
)
def test_markdown_keeps_its_structure_and_its_words(document_of, server, path, kind):
    document = document_of(server.route(path, README, kind))
    assert document.title == "Tide tables"
    assert (
        f"- [Use]({server.origin}/use.md): 两个例子" in document.markdown
        and "```sh\ntide read\n```" in document.markdown
    )
    assert "Vec<Reading>" in document.text and "<script>document.body.remove()</script>" in document.text


def test_plain_text_keeps_its_lines_in_its_own_encoding(document_of, server):
    text = "潮汐表\n\n* 高潮 <b>06:10</b>\n* 低潮 12:25"
    document = document_of(server.page(text.encode("gbk"), content_type="text/plain; charset=gb2312"))
    assert document.text.endswith("* 高潮 <b>06:10</b>\n* 低潮 12:25")


def test_bytes_that_are_only_called_text_are_no_page(capture, server):
    assert capture(server.page(b"MZ\3\4\0\0", content_type="text/plain")).status == "not_html"


def test_reservations_in_headers_reach_the_document(document_of, server):
    url = server.page("<p>The tide turns at noon.", headers={"X-Robots-Tag": "noai", "TDM-Reservation": "1"})
    assert document_of(url).opt_out == ["noai", "tdm-reservation"]
