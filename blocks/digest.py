"""The hash of a value, by which a later run can tell whether it has changed, and a document's id."""

import uuid

import msgspec
import xxhash


def digest(value: object) -> int:
    """Of anything that MessagePack can hold. It is a signed 64-bit number, as a column can hold."""
    return int.from_bytes(xxhash.xxh3_64_digest(msgspec.msgpack.encode(value)), "big", signed=True)


def document_id(url: str) -> str:
    return f"<urn:uuid:{uuid.uuid5(uuid.NAMESPACE_URL, url)}>"
