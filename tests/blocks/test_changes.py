import pytest

from blocks.changes import NodeText, Version, content_hash, has_changed


def version(nodes, markdown="", title="A title", opt_out=None):
    """A node that starts with `-` is on the page, but not in the document."""
    return Version(title, [NodeText(p.lstrip("-"), p[0] != "-") for p in nodes.split("|")], markdown, opt_out)


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("-Menu|One|Two", "-Other menu|One|Two", False),
        ("One|Follow us", "One|-Follow us", False),
        ("One|-Follow us", "One|-Share this", False),
        ("One|50,000 reads per day", "One|5,000 reads per day", True),
        ("One|Smith: 1,204 votes", "One|Smith: 1,402 votes", True),
        ("One|阅读 1024", "One|阅读 1025", True),
        ("One|Two", "Two|One", True),
        ("One|Two", "One", True),
        ("-News|One", "-News|One|News", True),
        ("Price: 10", "Price: 12", True),
        ("The new clip of the storm has had 300 views", "The new clip of the storm has had 900 views", True),
    ],
)
def test_nodes(old, new, changed):
    assert has_changed(version(old), version(new)) == changed


@pytest.mark.parametrize(
    ("new", "changed"),
    [
        ("[A](/b#x) [B](/a) ![Up 5%](/c.png?s=1)", True),
        ("[A](/a#y) [B](/b) ![Up 5%](/c.png?s=1)", True),
        ("[A](/a#x) [B](/b) ![Down 5%](/c.png?s=1)", True),
        ("[A](/a#x) B ![Up 5%](/c.png?s=1)", True),
        ("**[A](/a?utm_source=z#x)** [B](/b) ![Up 5%](/c.png?s=2)", False),
    ],
)
def test_links_and_images(new, changed):
    assert has_changed(version("A B", "[A](/a#x) [B](/b) ![Up 5%](/c.png?s=1)"), version("A B", new)) == changed


def test_a_link_that_goes_with_an_impurity_is_no_change_and_hides_none():
    old = version("A|Follow us", "[A](/a) [Follow us](/f)")
    assert [has_changed(old, version("A|-Follow us", new)) for new in ("[A](/a)", "[A](/b)")] == [False, True]


def test_the_title_and_opt_outs_count():
    assert has_changed(version("A"), version("A", title="B")) and has_changed(
        version("A"), version("A", opt_out=["noai"])
    )
    assert content_hash("T", "5 likes") != content_hash("T", "6 likes")
