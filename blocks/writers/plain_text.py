"""Writes a document's tree as plain text."""

from blocks.document_tree import Group, Leaf


def to_text(group: Group) -> str:
    parts = [child.plain_text if isinstance(child, Leaf) else to_text(child) for child in group.children]
    return "\n".join(filter(None, parts))
