"""A document's tree has its structure, and survives being stored."""

from msgspec.structs import replace

from blocks.document_tree import Leaf, assemble, pack_tree, to_text, tree_of, unpack_tree, walk
from blocks.nodes.node import NOTE, Nest, Node, TextRun
from blocks.writers.chunks import chunks_of
from tests.blocks.writers.test_chunks import heading, node, table

STEP, NOTED = Nest("ol", 1, 2, 4), Nest("note", 7, 8)
PAGE = [
    node("paragraph", "Tides vary.", TextRun("[1]", NOTE)),
    heading("Springs", 2),
    node("list_item", "Moor", nesting=(STEP,)),
    node("code", "tide --now", nesting=(STEP,)),
    heading("Heights", 3),
    table(("Day", "Metres"), ("1", "4.2")),
    heading("Neaps", 2),
    Node("image", "", 0, 0, (0, 0, 0, 0), image="https://a.test/moon.png"),
    node("caption", "The moon"),
    node("paragraph", TextRun("[1]", NOTE), " ", "By ten minutes.", nesting=(NOTED,)),
]


def outline(part):
    return (part.kind, part.node) if isinstance(part, Leaf) else {part.kind: [outline(each) for each in part.children]}


def test_nodes_are_grouped_by_headings_nesting_and_captions():
    steps = {"ol": [{"li": [("list_item", 2), ("code", 3)]}]}
    springs = {"section": [("heading", 1), steps, {"section": [("heading", 4), ("table", 5)]}]}
    neaps = {"section": [("heading", 6), {"figure": [("image", 7), ("caption", 8)]}, {"note": [("paragraph", 9)]}]}
    assert outline(tree_of(PAGE)) == {"document": [("paragraph", 0), springs, neaps]}


def test_it_is_the_same_once_stored_or_taken_apart():
    tree = tree_of(PAGE)
    assert unpack_tree(pack_tree(tree)) == assemble(walk(tree)) == tree
    assert to_text(tree) == "\n".join(each.text for each in PAGE if each.text)


def test_a_chunk_of_a_file_links_to_the_page_on_which_it_starts():
    nodes = [heading("Tides"), *(node("paragraph", f"The water of day {day}.") for day in range(3))]
    tree = tree_of(replace(each, page=page) for each, page in zip(nodes, (1, 1, 2, 5), strict=True))
    links = [chunk.link for chunk in chunks_of("https://a.test/pilot.pdf", None, tree, 32)]
    assert links == [f"https://a.test/pilot.pdf#page={page}" for page in (1, 2, 5)]
