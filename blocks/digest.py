"""A short name for a value, by which a later run can tell whether the value is still the same."""

import uuid

import msgspec
import xxhash


def digest(value: object) -> int:
    """Of anything that MessagePack can hold. It is a signed 64-bit number, as a column can hold."""
    return int.from_bytes(xxhash.xxh3_64_digest(msgspec.msgpack.encode(value)), "big", signed=True)


def document_id(url: str) -> str:
    return f"<urn:uuid:{uuid.uuid5(uuid.NAMESPACE_URL, url)}>"
