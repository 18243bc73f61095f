"""Builds a page's document from its kept nodes."""

from collections.abc import Sequence

from blocks.digest import document_id
from blocks.document_tree import pack_tree, to_text, walk
from blocks.incomplete import CONFIDENCE_FACTOR, joined
from blocks.nodes.node import Node
from blocks.records.record import Post
from blocks.stages import Analysis, Capture, Document, Image, Verdict
from blocks.writers.html import to_html
from blocks.writers.markdown import to_markdown
from blocks.writers.posts_and_items import PostsAndItems, with_absolute_links


def _comments(analysis: Analysis, verdicts: Sequence[Verdict], posts: Sequence[Post]) -> list[str]:
    """A thread's posts are its body, and no comments. Where no posts were found, the nodes' roles decide."""
    if analysis.records.posts:
        return [] if analysis.records.thread else [post.text for post in posts]
    left = [not (verdict.kept or verdict.thrown_out) for verdict in verdicts]
    spans = (range(*span) for span in analysis.scores.comments)
    return ["\n".join(analysis.nodes[index].text for index in span if left[index]) for span in spans]


def build_document(capture: Capture, analysis: Analysis, verdicts: Sequence[Verdict], site: str) -> Document:
    nodes, metadata, scores = analysis.nodes, analysis.metadata, analysis.scores

    kept: dict[int, Node] = {}
    images: list[Image] = []
    # A caption that is no part of the running text still goes with its image, unless it was thrown out.
    loose_captions: dict[int | None, str] = {}
    for index, (node, verdict) in enumerate(zip(nodes, verdicts, strict=True)):
        if not verdict.kept:
            continue
        kept[index] = with_absolute_links(node, analysis.base_of(index))
        if node.image:
            caption = None
            if index + 1 < len(nodes) and nodes[index + 1].kind == "caption" and not verdicts[index + 1].thrown_out:
                caption = nodes[index + 1].text
                if not verdicts[index + 1].kept:
                    loose_captions[index] = caption
            images.append(Image(node.image, node.alt, caption))
    records = PostsAndItems(analysis, verdicts)
    tree = records.tree(kept)
    for _, leaf in walk(tree) if loose_captions else ():
        leaf.caption = loose_captions.get(leaf.node) if leaf.image else None
    incomplete = joined(capture.incomplete, analysis.incomplete)
    return Document(
        id=document_id(capture.url),
        url=capture.url,
        text=to_text(tree),
        date=capture.fetched_at,
        markdown=to_markdown(tree),
        html=to_html(tree),
        title=metadata.title,
        author=metadata.author,
        published=metadata.published,
        language=metadata.language,
        canonical_url=metadata.canonical_url,
        next_page=metadata.next_page,
        site=site,
        site_name=metadata.site_name,
        page_type=scores.page_type,
        images=images,
        comments=[comment for comment in _comments(analysis, verdicts, records.posts) if comment],
        confidence=scores.confidence * (CONFIDENCE_FACTOR if incomplete else 1),
        incomplete=incomplete,
        opt_out=sorted({*capture.opt_out, *metadata.opt_out}) or None,
        posts=records.posts,
        items=records.items,
        declared=analysis.declared,
        tree=pack_tree(tree),
        media_type=metadata.media_type or "text/html",
        product=analysis.product,
    )
