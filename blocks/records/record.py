"""Records as an analysis stores them, by node id, and posts and items as a document shows them."""

from msgspec import Struct
from msgspec.structs import replace

from blocks.nodes.node import TextRun


class Record(Struct, frozen=True, array_like=True, gc=False):
    """One of a run of regions that are built and look alike: the nodes from `start` up to `stop`.

    Its id is its index in the page's list, where a record comes before those that it holds.
    """

    start: int
    stop: int
    run: int  # the id of the run's first record
    box: tuple[int, int, int, int]


class Field(Struct, frozen=True, array_like=True, gc=False):
    """A value, with the node that shows it."""

    node: int
    value: str


class PostNodes(Struct, frozen=True, array_like=True):
    """Where a post is on the page. Its range also covers its author, date and buttons, but not its replies."""

    start: int
    stop: int
    body: list[int]
    author: Field | None = None
    date: Field | None = None
    parent: int | None = None  # an index into `Records.posts`
    furniture: list[int] = []  # what every post of its run shows, such as a reply button
    excerpt: tuple[TextRun, ...] = ()  # the post's words, where the body's first node also holds the author and date
    nesting: int = 0  # the levels of list and quotation that only lay the post out


class ItemNodes(Struct, frozen=True, array_like=True):
    """Where an item of a listing is on the page."""

    start: int
    stop: int
    title: Field
    url: str | None
    body: list[int]
    image: int | None = None
    furniture: list[int] = []
    cells: str | None = None  # the item's text, where it is one row of a table
    background: str | None = None  # the URL of its picture, where that is a CSS background


class Records(Struct, frozen=True):
    """A page's records, and the posts and items among them, each in reading order."""

    records: list[Record] = []
    posts: list[PostNodes] = []
    items: list[ItemNodes] = []
    thread: bool = False  # whether the posts are the page's body, and not comments on it

    def of_nodes(self, count: int) -> list[int | None]:
        """For each of the page's `count` nodes, the id of the innermost record that holds it."""
        ids: list[int | None] = [None] * count
        for index, record in enumerate(self.records):
            ids[record.start : record.stop] = [index] * (record.stop - record.start)
        return ids

    def followed_by(self, part: "Records", count: int, top: int) -> "Records":
        """Adds the records of a page's next part, whose nodes start at id `count` and whose boxes at `top`."""

        def moved(field: Field) -> Field:
            return Field(field.node + count, field.value)

        records = [
            Record(r.start + count, r.stop + count, r.run + len(self.records), (r.box[0], r.box[1] + top, *r.box[2:]))
            for r in part.records
        ]
        posts = [
            replace(
                post,
                start=post.start + count,
                stop=post.stop + count,
                body=[index + count for index in post.body],
                author=post.author and moved(post.author),
                date=post.date and moved(post.date),
                parent=None if post.parent is None else post.parent + len(self.posts),
                furniture=[index + count for index in post.furniture],
            )
            for post in part.posts
        ]
        items = [
            replace(
                item,
                start=item.start + count,
                stop=item.stop + count,
                title=moved(item.title),
                body=[index + count for index in item.body],
                image=None if item.image is None else item.image + count,
                furniture=[index + count for index in item.furniture],
            )
            for item in part.items
        ]
        return replace(self, records=self.records + records, posts=self.posts + posts, items=self.items + items)


class Post(Struct, frozen=True):
    """A forum's post, or a reader's comment."""

    author: str | None
    date: str | None  # ISO 8601 where the page gives the date whole, else as shown
    text: str
    markdown: str
    parent: int | None = None  # the place in the document's posts, from 0, of the post that it answers


class Item(Struct, frozen=True):
    """One entry of a listing or collection."""

    title: str
    url: str | None
    text: str
    image: str | None
    price: float | None = None
    currency: str | None = None  # ISO 4217
