"""Snapshots of plain HTML, made without a browser, for logic that goes by words and markup.

There is no CSS and no layout: each line stands under the last. A test that depends on either uses `capture_html`.
"""

import re

from lxml import html as lxml_html

from blocks.snapshot import Element, Snapshot, Style

INLINE = {"a", "b", "br", "button", "code", "em", "i", "small", "span", "strong", "time"}
UNSEEN = {"iframe", "input", "link", "meta", "script", "title"}
HEADING_PX = {"h1": 32, "h2": 24, "h3": 19}
WIDTH, LINE_PX = 1280, 20


def plain_snapshot(html, url="https://example.test/page"):
    # Without a <body>, lxml leaves the newer elements that follow a <title> in the head.
    root = lxml_html.document_fromstring(re.sub("^(<html[^>]*>)?", r"\1<body>", html))
    assert not root.xpath("//style | //*[@style]"), "a page with CSS needs the browser"
    elements, styles = [], []

    def add(source, parent, y, font_px):
        index, font_px = len(elements), HEADING_PX.get(source.tag, font_px)
        display = "inline" if source.tag in INLINE else "block"
        code = {"monospace": True, "white_space": "preserve"} if source.tag == "pre" else {}
        weight = 400 if font_px == 16 else 700
        styles.append(Style(display, "static", "visible", font_px, weight, "rgb(0, 0, 0)", **code))
        elements.append(None)
        children, bottom = [source.text], y
        for child in source:
            if child.tag not in UNSEEN:
                children.append(add(child, index, bottom, font_px))
                bottom += 0 if child.tag in INLINE else elements[children[-1]].height
            children.append(child.tail)
        nth = 1 + len(list(source.itersiblings(source.tag, preceding=True)))
        box = 0, y, WIDTH, max(bottom - y, LINE_PX)
        elements[index] = Element(source.tag, parent, index, *box, nth, dict(source.attrib), [*filter(None, children)])
        return index

    add(root, -1, 0, 16)
    return Snapshot(
        url,
        url,
        elements,
        styles,
        WIDTH,
        elements[0].height,
        title=root.findtext(".//title") or "",
        language=root.get("lang", ""),
        meta=[
            (key.lower(), meta.get("content"))
            for meta in root.xpath("//meta[@content]")
            for key in meta.xpath("@property | @name | @itemprop | @http-equiv")
        ],
        links=[(link.get("rel").lower(), link.get("href")) for link in root.xpath("//link[@rel and @href]")],
        json_ld=[script.text or "" for script in root.xpath("//script[@type='application/ld+json']")],
        widgets=list(map(str, root.xpath("//input/@type[.='password'] | //iframe/@src | //script/@src"))),
    )
