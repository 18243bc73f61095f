import pytest

from blocks.changes import Piece, Version, content_hash, has_changed


def version(nodes, links="", title="A title"):
    """A piece that starts with `-` is on the page, but not in the document."""
    return Version(
        title, *([Piece(p.lstrip("-"), p[0] != "-") for p in each.split("|") if p] for each in (nodes, links))
    )


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("-Menu|One|Two", "-Other menu|One|Two", False),
        ("One|Follow us", "One|-Follow us", False),
        ("One|-Follow us", "One|-Share this", False),
        ("One|1,204 views · 3 hours ago", "One|1.3k views · a day ago", False),
        ("One|阅读 1024 点赞：8", "One|阅读 10万+ 点赞：9", False),
        ("One|Two", "Two|One", True),
        ("One|Two", "One", True),
        ("-News|One", "-News|One|News", True),
        ("Price: 10", "Price: 12", True),
        ("The new clip of the storm has had 300 views", "The new clip of the storm has had 900 views", True),
    ],
)
def test_nodes(old, new, changed):
    assert has_changed(version(old), version(new)) == changed


def test_the_title_and_the_documents_own_links_count():
    old = version("One", "/a|-/menu")
    assert has_changed(old, version("One", "/b|-/menu")) and has_changed(old, version("One", "/a|-/menu", "Another"))
    assert not has_changed(old, version("One", "/a|-/other")) and not has_changed(version("One"), old)


def test_the_hash_ignores_only_counters():
    assert (
        content_hash("T", "One\n\n5 likes") == content_hash("T", "One\n\n6 likes") != content_hash("T", "One\n\n6 eggs")
    )
