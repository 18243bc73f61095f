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
    expect(page.locator("#records .post")).to_have_count(3)
    page.fill("#find", "We planted number 1")
    page.press("#find", "Enter")
    expect(page.locator("#details")).to_contain_text(f"Its run3 recordsAuthor{NAMES[0]}Date2024-05-01")
    page.uncheck("#outlined")
    expect(page.locator("#records")).to_be_hidden()
