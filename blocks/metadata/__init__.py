"""A page's title, author, date, language and addresses: what it declares, checked against what it shows."""

from blocks.hosts.sites import declared_url
from blocks.metadata import opt_out
from blocks.metadata.author import author_mentions
from blocks.metadata.byline import Bylines
from blocks.metadata.declared import Declared
from blocks.metadata.language import read_language
from blocks.metadata.locales import page_locale
from blocks.metadata.next_page import next_page
from blocks.metadata.published import date_mentions
from blocks.metadata.ranker import best_value, shipped_weights
from blocks.metadata.site_names import SiteNames
from blocks.metadata.title import choose_title, declared_titles, title_mentions
from blocks.nodes.node import Node
from blocks.snapshot import Snapshot
from blocks.stages import Metadata


def read_metadata(snapshot: Snapshot, nodes: list[Node]) -> Metadata:
    declared, weights = Declared(snapshot), shipped_weights()
    site, language = SiteNames(declared, nodes), read_language(declared, nodes)
    title = choose_title(title_mentions(declared, nodes, site), weights["title"])
    lines = Bylines(declared, nodes, title.node, page_locale(language, snapshot.language))
    published = best_value(date_mentions(lines), weights["published"])
    return Metadata(
        title=title.text,
        author=best_value(author_mentions(lines, site), weights["author"]),
        published=published,
        language=language,
        canonical_url=declared_url(snapshot),
        next_page=next_page(declared, nodes, dated=published is not None),
        site_name=site.display_name([*declared_titles(declared).values()]),
        opt_out=opt_out.from_meta(snapshot.meta),
    )
