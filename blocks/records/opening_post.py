"""A thread's author and date are those of its opening post."""

from msgspec.structs import replace

from blocks.metadata.dates import find_date
from blocks.records.record import Records
from blocks.stages import Metadata


def with_opening_post(metadata: Metadata, records: Records) -> Metadata:
    """Fills in what the page gives nowhere else."""
    if not (records.thread and records.posts):
        return metadata
    post = records.posts[0]
    return replace(
        metadata,
        author=metadata.author or (post.author.value if post.author else None),
        published=metadata.published or (find_date(post.date.value) if post.date else None),
    )
