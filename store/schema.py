"""The tables, declared once: the SQL that creates them and their Arrow schemas both follow from here.

Users keep their stores, so tables only grow, and a new column goes at the end of its table. `older.migration` adds
to an older store whatever it lacks, with NULL in the old rows. A release that adds any raises `SCHEMA_VERSION`,
and lists the last release's additions in `older/released.toml`.
"""

import xxhash

from blocks.errors import BlocksiftError

SCHEMA_VERSION = 4
VERSION_KEY = "blocksift_schema"  # in `meta`, and in each Parquet file's metadata
INTERNAL_SCHEMA = "blocksift_internal"  # has the tables that `ABOUT` calls internal, apart from the user's own

Column = tuple[str, str, str]  # name, SQL type, comment

IMAGES = "STRUCT(url VARCHAR, alt VARCHAR, caption VARCHAR)[]"
POSTS = "STRUCT(author VARCHAR, date VARCHAR, text VARCHAR, markdown VARCHAR, parent INTEGER)[]"
ITEMS = "STRUCT(title VARCHAR, url VARCHAR, text VARCHAR, image VARCHAR, price DOUBLE, currency VARCHAR)[]"
PRODUCT = "STRUCT(name VARCHAR, price DOUBLE, currency VARCHAR, regular_price DOUBLE, sku VARCHAR, in_stock BOOLEAN)"
PIECES = "STRUCT(value VARCHAR, kept BOOLEAN)[]"
PAGE_ID = ("page_id", "BIGINT", "A 64-bit hash of the page's url, and the fastest column to join on")
URL = ("url", "VARCHAR", "The page as listed, as its archive names it, or a saved file's URL")
SITE = ("site", "VARCHAR", "A host, an account on a shared host, or the URL list's own grouping")
HASH = ("hash", "BIGINT", "A node's identity across pages: a hash of its text, or of an image's link")
KIND = ("kind", "VARCHAR", "paragraph, heading, list_item, caption, image, table, code, formula or embed")
TITLE = ("title", "VARCHAR", "The headline, without the site's name")
PUBLISHED = ("published", "VARCHAR", "The publication date or time in ISO 8601, if the page gives one")
CANONICAL_URL = ("canonical_url", "VARCHAR", "The address that the page calls its own")
PAGE_TYPE = ("page_type", "VARCHAR", "article, forum, documentation, product, listing, collection or service")
COUNTER = ("counter", "INTEGER", "The site's pages since the last one that had it")
SEEN_ON = ("pages", "INTEGER", "The distinct pages that it was seen on")
SCRIPTS = ("scripts", "BOOLEAN", "Whether it was read with its scripts running; NULL if unknown, or if it was not read")
BOX = (
    ("x", "BIGINT", "CSS pixels from the page's left edge"),
    ("y", "BIGINT", "CSS pixels from the page's top"),
    ("width", "BIGINT", "Width in CSS pixels"),
    ("height", "BIGINT", "Height in CSS pixels"),
)
VERDICT = (
    ("score", "DOUBLE", "From 0 to 1, by the chosen method; above 0.5 is content"),
    ("role", "VARCHAR", "content, title, byline, comment, navigation, related, advert, footer, dialog or other"),
    ("kept", "BOOLEAN", "Whether it is in the document"),
    ("reason", "VARCHAR", "Why it was kept or dropped"),
)
VISIT = (
    ("final_url", "VARCHAR", "The address after redirects"),
    ("http_status", "INTEGER", "The HTTP status after redirects"),
    ("fetched_at", "TIMESTAMPTZ", "When the page was fetched or archived"),
    ("elapsed_ms", "BIGINT", "How long the browser took over it"),
)

TABLES: dict[str, tuple[Column, ...]] = {
    "documents": (
        ("id", "VARCHAR", "The document's identifier, the same in every crawl of its URL"),
        URL,
        ("text", "VARCHAR", "The body as plain text, without headline, byline or reader comments"),
        ("date", "VARCHAR", "When the page was fetched or archived, as in 2025-01-31T09:30:00Z"),
        ("markdown", "VARCHAR", "The document as Markdown"),
        ("html", "VARCHAR", "The document as HTML without scripts"),
        TITLE,
        ("author", "VARCHAR", "The author, if the page names one"),
        PUBLISHED,
        ("language", "VARCHAR", "The language's tag"),
        SITE,
        ("site_name", "VARCHAR", "The display name of the publication or account"),
        CANONICAL_URL,
        ("next_page", "VARCHAR", "A further part of a paged article that was not joined"),
        PAGE_TYPE,
        ("images", IMAGES, "The body's images, in order"),
        ("comments", "VARCHAR[]", "Reader comments, in order"),
        ("confidence", "DOUBLE", "From 0 to 1: how likely it is that the body is right"),
        PAGE_ID,
        ("incomplete", "VARCHAR", "Why some of the page's text may be missing, or NULL"),
        ("opt_out", "VARCHAR[]", "The publisher's reservations in headers and meta tags, such as noai; NULL for none"),
        ("posts", POSTS, "A thread's posts or an article's comments; parent is the place, from 0, of the one answered"),
        ("items", ITEMS, "The entries of a listing or collection, in order"),
        ("declared", "VARCHAR", "The page's JSON-LD as a JSON array, or NULL"),
        ("hash", "VARCHAR", "A digest of its title and Markdown"),
        ("changed_at", "TIMESTAMPTZ", "When a crawl stored it as new or changed; NULL until that crawl ends"),
        ("gone_at", "TIMESTAMPTZ", "When a crawl found that the page had been deleted, or NULL"),
        ("stale", "VARCHAR", "Why the latest refresh could not confirm it, as `CAUSE: detail`, or NULL"),
        ("checked_at", "TIMESTAMPTZ", "When the page was last asked for, whatever came of it"),
        ("tree", "VARCHAR", "Its structure as JSON, from which chunks are cut; the form can change between releases"),
        ("skip_reason", "VARCHAR", "duplicate, index or utility; NULL for a content page"),
        ("duplicate_of", "VARCHAR", "The url of a duplicate's original"),
        ("media_type", "VARCHAR", "What it was read as: text/html, application/pdf, and so on"),
        ("product", PRODUCT, "What a product's page offers; NULL on any other page"),
        ("fields", "VARCHAR", "The values of its site's fields as a JSON object; NULL if the site has none"),
    ),
    "pages": (
        URL,
        SITE,
        ("status", "VARCHAR", "ok for a page that has a document, or else what became of it"),
        ("error", "VARCHAR", "The cause of any other status than ok"),
        *VISIT,
        ("parts", "INTEGER", "The snapshots taken: 1, more for a joined article, 0 if nothing was rendered"),
        TITLE,
        PUBLISHED,
        CANONICAL_URL,
        PAGE_TYPE,
        ("width", "BIGINT", "The rendered page's width in CSS pixels"),
        ("height", "BIGINT", "The rendered page's height in CSS pixels"),
        PAGE_ID,
        SCRIPTS,
    ),
    "blocks": (
        URL,
        ("block_id", "INTEGER", "Its place in the page, from 0"),
        ("xpath", "VARCHAR", "The path to the element that holds it"),
        ("text", "VARCHAR", "The text of its nodes, one to a line"),
        *VERDICT,
        *BOX,
        ("display", "VARCHAR", "Computed CSS display"),
        ("position", "VARCHAR", "Computed CSS position"),
        ("font_size", "DOUBLE", "Font size in CSS pixels"),
        ("font_weight", "INTEGER", "Font weight: 400 is normal, 700 bold"),
        ("color", "VARCHAR", "Computed text colour"),
        ("text_length", "INTEGER", "The length of its text, weighted to compare between scripts"),
        ("link_count", "INTEGER", "Its links"),
        ("image_count", "INTEGER", "Its images"),
        ("text_density", "DOUBLE", "Text length per text node"),
        ("punct_density", "DOUBLE", "Punctuation per text node"),
        ("link_density", "DOUBLE", "The share of its text that is in links"),
        ("com_density", "DOUBLE", "text_density × punct_density × (1 - link_density)"),
        ("path_importance", "DOUBLE", "The importance of the tags on the paths to its text"),
        PAGE_ID,
    ),
    "nodes": (
        URL,
        SITE,
        ("node_id", "INTEGER", "Its place in the page, from 0"),
        ("block_id", "INTEGER", "The block that it is in"),
        KIND,
        ("text", "VARCHAR", "Plain text; empty for an image or an embed"),
        ("image", "VARCHAR", "An image's URL"),
        ("linked", "BOOLEAN", "Whether nearly all of its text is a link"),
        HASH,
        *VERDICT,
        ("selected", "BOOLEAN", "Whether it was chosen as content before impurities were removed"),
        (
            "impurity",
            "BIGINT",
            "The hash, in impurities, of the impurity that it is; NULL for a one-off line removed with a footer",
        ),
        *BOX,
        PAGE_ID,
        ("folded", "BOOLEAN", "Whether it was read although it was not on show, as in a closed panel"),
        ("look", "VARCHAR", "Its font, colours, alignment and surroundings, as name=value pairs"),
        ("record_id", "INTEGER", "The innermost record that it is in, from 0, or NULL"),
        ("run_id", "INTEGER", "The run of like records that this record is in: the id of its first"),
        ("path", "VARCHAR", "Its place in the site's template: the last six elements above it, each with a class"),
    ),
    "impurities": (
        SITE,
        HASH,
        KIND,
        ("text", "VARCHAR", "What repeats: the text, or an image's URL"),
        SEEN_ON,
        COUNTER,
        ("retired", "BOOLEAN", "Whether the site has stopped using it"),
        ("evidence", "VARCHAR", "What counted against it, in plain words; repetition in literal mode"),
        ("removed_from", "INTEGER", "The pages that lost it, copies included"),
    ),
    "links": (
        URL,
        ("target", "VARCHAR", "Where it leads, without tracking parameters or a fragment other than a route"),
        ("text", "VARCHAR", "The text of the page's first link to it that has any"),
        ("in_content", "BOOLEAN", "Whether the page's document links to it"),
        PAGE_ID,
    ),
    "changes": (
        URL,
        ("change", "VARCHAR", "added, changed or gone"),
        ("seen_at", "TIMESTAMPTZ", "When the crawl recorded it"),
        ("previous_markdown", "VARCHAR", "The document before it changed, or NULL"),
        ("run", "INTEGER", "The crawl that recorded it, counted from 1"),
        PAGE_ID,
        ("previous_title", "VARCHAR", "Its title before it changed, or NULL"),
    ),
    "revisions": (
        PAGE_ID,
        ("digest", "BIGINT", "A digest of its row in documents, less the times of visits; NULL once it has none"),
        ("revised_at", "TIMESTAMPTZ", "When that last came to differ"),
    ),
    "node_hashes": (SITE, HASH, SEEN_ON, COUNTER),
    "runs": (
        ("started_at", "TIMESTAMPTZ", "When the command started"),
        ("finished_at", "TIMESTAMPTZ", "When it had written everything"),
        ("fetched", "BIGINT", "The pages that it fetched"),
        ("choices", "VARCHAR", "Its method, impurity mode and selectors, as JSON"),
        ("version", "VARCHAR", "The release of blocksift"),
    ),
    "captures": (
        URL,
        ("status", "VARCHAR", "The status before the page's content was looked at"),
        ("error", "VARCHAR", "The cause of that status"),
        *VISIT,
        ("snapshots", "BLOB[]", "What the browser saw of each part, compressed with zstd"),
        ("analysis", "BLOB", "A cache of the snapshots' analysis"),
        PAGE_ID,
        ("incomplete", "VARCHAR", "Why the visit may have missed some text, or NULL"),
        ("opt_out", "VARCHAR[]", "The reservations in the response's headers; NULL for none"),
        ("links", "BLOB", "The links of the rendered page, hidden ones included"),
        ("source", "VARCHAR", "How the page came to be fetched: listed, feed, named, found, saved or secret"),
        ("validators", "VARCHAR", "Its ETag and Last-Modified, and the text that they do not cover, as JSON"),
        SCRIPTS,
    ),
    "ledger": (
        ("grouped_as", "VARCHAR", "The site that the URL list gave it"),
        ("analyser", "VARCHAR", "A digest of the model and code that made its cached analysis"),
        ("choices", "VARCHAR", "The choices that its rows were made with; NULL once they are out of date"),
        ("removals", "VARCHAR", "The nodes that the site pass removes from it, as JSON; NULL for none"),
        ("settled", "BOOLEAN", "Whether those removals have been applied to its rows"),
        ("round", "VARCHAR", "The refresh or retry that last visited it, so that an interrupted one can resume"),
        ("merit", "INTEGER", "2 for a document, 1 for a page without one, 0 for a failure; less never replaces more"),
        PAGE_ID,
        ("incomplete", "VARCHAR", "Why its text may be incomplete; such a capture never replaces a whole one"),
        ("part_urls", "VARCHAR[]", "The pages of a paged article that its capture holds"),
        ("part_of", "VARCHAR", "The listed page whose document holds this one as a further part"),
        ("validators", "VARCHAR", "What a refresh asks the server with, if its whole document came in one response"),
        ("rule", "VARCHAR", "The selectors of its site's rule that its rows were made with, or NULL"),
        (
            "serial",
            "BIGINT",
            "Its place in the order in which rows were written, by which an export is cut into shards",
        ),
        ("outline", "BLOB", "Its nodes as numbers, which is all that impurity learning reads of it"),
        ("gist", "VARCHAR", "Digests and the length of its content, by which a later fetch is judged, as JSON"),
        ("profile", "BLOB", "Its sentences, links and address as numbers, from which its skip_reason follows"),
        ("site_fields", "VARCHAR", "A digest of its site's fields that its document was read with, or NULL"),
    ),
    "earlier": (
        PAGE_ID,
        ("fetched_at", "TIMESTAMPTZ", "As in pages"),
        ("hash", "VARCHAR", "As in documents"),
        ("markdown", "VARCHAR", "As in documents"),
        ("changed_at", "TIMESTAMPTZ", "As in documents"),
        ("gone_at", "TIMESTAMPTZ", "As in documents"),
        TITLE,
        ("nodes", PIECES, "The text of each of its nodes"),
        ("opt_out", "VARCHAR[]", "As in documents"),
    ),
    "checks": (
        PAGE_ID,
        ("checked_at", "TIMESTAMPTZ", "As in documents"),
        ("stale", "VARCHAR", "As in documents"),
        ("found", "BIGINT", "A digest of the suspect content that the site has shown instead, or NULL"),
        ("found_at", "TIMESTAMPTZ", "When it first showed that"),
    ),
    "deletions": (
        PAGE_ID,
        ("status", "VARCHAR", "gone, or redirected for a page that has moved for good"),
        ("error", "VARCHAR", "The cause of that status"),
        *VISIT[:3],
    ),
    "forgotten": (PAGE_ID, URL, ("forgotten_at", "TIMESTAMPTZ", "When it, or a part of it, was last forgotten")),
    "user_values": (PAGE_ID, ("name", "VARCHAR", "The column's name"), ("value", "VARCHAR", "Its value, as text")),
    "pending_sites": (SITE,),
    "meta": (("key", "VARCHAR", "The name of a setting"), ("value", "VARCHAR", "Its value")),
}

ABOUT = {
    "documents": "The main content and metadata of each ok page, and of each that has since been deleted",
    "pages": "One row for each listed or followed URL, whatever became of it",
    "blocks": "The visual regions of each page, kept or dropped",
    "nodes": "Each paragraph, heading, list item, image, table, code block and formula, kept or dropped",
    "impurities": "What each site repeats inside its content",
    "links": "Each page's links to other pages, hidden ones included",
    "changes": "Each time that a refresh found a new page, or a crawl found a document changed or its page deleted",
    "revisions": "When each document last came, went or differed in any way, for an export of what has changed",
    "node_hashes": "The nodes that each site's learning still remembers",
    "runs": "The crawls that finished",
    "captures": "Internal: the snapshots, from which everything else can be made again",
    "ledger": "Internal: how up to date each page's rows are",
    "earlier": "Internal: the versions that a fetch has replaced, until they have been compared with the new ones",
    "checks": "Internal: the latest fetch of each page, where that left its document in place",
    "deletions": "Internal: the latest answer for each page that a site no longer has",
    "forgotten": "Internal: the pages that were removed on purpose, which an export may therefore drop",
    "user_values": "Internal: the values of the user's own columns in documents, while a page has no document",
    "pending_sites": "Internal: the sites that must be learned again",
    "meta": "Internal: the schema's version, the database's identity, and the choices that stay with it",
}

EXPORTED = ("documents", "pages", "blocks", "nodes", "impurities", "links", "changes", "revisions")
PER_PAGE = ("documents", "pages", "blocks", "nodes", "links", "captures", "ledger")
HISTORY = ("changes", "earlier", "deletions", "checks")  # also by page, but these outlast its captures
# DuckDB would leave these plain or give them a dictionary, at up to three times the size.
COMPRESSED = {
    "documents": ("text", "markdown", "html", "tree"),
    "blocks": ("text",),
    "nodes": ("text",),
    "links": ("target", "text"),
}


def is_internal(table: str) -> bool:
    return ABOUT[table].startswith("Internal")


def page_id(url: str) -> int:
    return int.from_bytes(xxhash.xxh3_64_digest(url.encode()), "big", signed=True)


def quote(text: object) -> str:
    """An SQL string literal, for the statements that take no parameters."""
    return "'" + str(text).replace("'", "''") + "'"


def identifier(name: str) -> str:
    """A name in SQL, for those that the user has chosen."""
    return '"' + name.replace('"', '""') + '"'


def refuse_newer(version: int, what: object) -> None:
    if version > SCHEMA_VERSION:
        raise BlocksiftError(
            f"{what} was written by a newer blocksift (schema {version}; this one reads up to {SCHEMA_VERSION}): "
            "upgrade blocksift"
        )
