"""The inspector's outlines of records, opened in a browser."""

from html import escape

from playwright.sync_api import expect

from tests.blocksift.sites import article, run

NAMES = ("<img src=x>", "Old Tom", "Ines")


def test_posts_are_outlined_and_their_fields_shown_as_text(page, tmp_path):
    comments = "".join(
        f"<li><div><b>{escape(name)}</b> says:</div><div>{day} May 2024</div><p>We planted number {day} last year,"
        ' and it is doing well.</p><a href="#reply">Reply</a></li>'
        for day, name in enumerate(NAMES, 1)
    )
    (tmp_path / "ash.html").write_text(article("ash", extra=f"<h2>3 comments</h2><ol>{comments}</ol>"))
    done = run(tmp_path, "inspect", "ash.html", "-o", "out.html")
    assert done.returncode == 0, done.stderr
    page.goto((tmp_path / "out.html").as_uri())
    expect(page.locator("#entries > *")).to_have_count(3)
    page.fill("#find", "We planted number 1")
    page.press("#find", "Enter")
    expect(page.locator("#details")).to_contain_text(f"post 1 of 3Author{NAMES[0]}Date2024-05-01")
    page.uncheck("#outlined")
    expect(page.locator("#entries")).to_be_hidden()


def test_a_threads_document_shows_each_post_under_its_author(page, tmp_path):
    posts = "".join(
        f'<div><div><a href="/u/{day}">{escape(name)}</a></div><div>{day} May 2024 10:15</div><div><p>On day {day} the'
        f" ebb ran hard off the point for an hour, and we waited.</p><p>So much for day {day}, and for our plans.</p>"
        '</div><a href="/reply">Reply</a></div>'
        for day, name in enumerate((*NAMES, "marlin"), 1)
    )
    (tmp_path / "thread.html").write_text(f"<title>When to sail?</title><h1>When to sail?</h1>{posts}")
    done = run(tmp_path, "inspect", "thread.html", "-o", "out.html")
    assert done.returncode == 0, done.stderr
    page.goto((tmp_path / "out.html").as_uri())
    expect(page.locator("#text .author strong")).to_have_text([*NAMES, "marlin"])
    expect(page.locator("#text > .in-post")).to_have_count(8)
