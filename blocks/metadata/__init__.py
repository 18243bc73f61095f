"""A page's title, author, date, language and addresses: what it declares, checked against what it shows."""

from blocks.hosts.sites import declared_url
from blocks.metadata import opt_out
from blocks.metadata.author import read_author
from blocks.metadata.byline import byline_nodes
from blocks.metadata.declared import Declared
from blocks.metadata.language import read_language
from blocks.metadata.next_page import next_page
from blocks.metadata.published import read_published
from blocks.metadata.title import read_title
from blocks.nodes.node import Node
from blocks.snapshot import Snapshot
from blocks.stages import Metadata


def read_metadata(snapshot: Snapshot, nodes: list[Node]) -> Metadata:
    declared = Declared(snapshot)
    title = read_title(declared, nodes)
    language = read_language(declared, nodes)
    byline = byline_nodes(snapshot, nodes, title.node)
    published = read_published(declared, nodes, byline, language)
    return Metadata(
        title=title.text,
        author=read_author(declared, nodes, byline, title.site_name),
        published=published,
        language=language,
        canonical_url=declared_url(snapshot),
        next_page=next_page(declared, nodes, dated=published is not None),
        site_name=title.site_name,
        opt_out=opt_out.from_meta(snapshot.meta),
    )
