"""What a page declares, in the forms that only a browser or a full reading of JSON-LD finds."""

import json

import pytest

from blocks.metadata.declared import Declared, declared_json
from blocksift.pipeline.page import analyse
from tests.blocks.metadata.test_metadata import PROSE, linked
from tests.blocks.plain_pages import plain_snapshot


@pytest.mark.parametrize(
    ("author", "name"),
    [
        ({"givenName": "Inés", "familyName": "Olmedo"}, "Inés Olmedo"),
        ({"givenName": "维", "familyName": "李"}, "李维"),
        ({"name": {"@value": "Ana Reed", "@language": "en"}}, "Ana Reed"),
        ({"@value": "Ana Reed"}, "Ana Reed"),
        ({"@id": "#ole"}, "Ole Vik"),
    ],
)
def test_the_forms_of_a_name(author, name):
    graph = [{"@type": "Article", "author": author}, {"@id": "#ole", "givenName": "Ole", "familyName": "Vik"}]
    declared = Declared(plain_snapshot(linked({"@graph": graph})))
    assert declared.field(declared.works, "author") == [name]


def test_the_things_of_a_graph_keep_its_context():
    data = {"@context": "https://schema.org", "@graph": [{"@type": "Article"}, {"@context": "own", "@type": "Tide"}]}
    things = json.loads(declared_json(plain_snapshot(linked(data))))
    assert [thing["@context"] for thing in things] == ["https://schema.org", "own"]


def test_a_script_whose_type_has_a_charset(capture_html):
    script = linked({"@type": "Article", "author": "Ana Reed"}).replace("+json", "+json; charset=utf-8")
    assert analyse(capture_html(script + PROSE)).metadata.author == "Ana Reed"


@pytest.mark.parametrize("elsewhere", [False, True])
@pytest.mark.parametrize(("size", "title"), [("100%", "Die Fähre fährt wieder"), ("300px", "Notizen vom Kai")])
def test_a_frame_that_fills_the_window_gives_the_title(capture, server, new_server, elsewhere, size, title):
    post = (new_server() if elsewhere else server).page(
        f"<meta charset=utf-8><title>Die Fähre fährt wieder</title>{PROSE}"
    )
    frame = f'<iframe src="{post}" style="position: fixed; width: {size}; height: {size}"></iframe>'
    assert analyse(capture(server.page(f"<title>Notizen vom Kai</title>{frame}"))).metadata.title == title
