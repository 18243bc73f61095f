"""Opens a page that Safari saved as a `.webarchive`: a property list of the page, its files and its frames."""

import plistlib
from collections.abc import Iterator
from datetime import datetime
from xml.parsers.expat import ExpatError

import msgspec

from blocks import urls
from render.sources.written_urls import address_key
from render.target import PageError, Resource, SavedPage, public_url


class _WebResource(msgspec.Struct, frozen=True):
    body: bytes = msgspec.field(name="WebResourceData")
    url: str = msgspec.field(default="", name="WebResourceURL")
    media_type: str = msgspec.field(default="text/html", name="WebResourceMIMEType")
    charset: str = msgspec.field(default="", name="WebResourceTextEncodingName")

    @property
    def resource(self) -> Resource:
        return Resource(f"{self.media_type}; charset={self.charset}" if self.charset else self.media_type, self.body)


class _WebArchive(msgspec.Struct, frozen=True):
    page: _WebResource = msgspec.field(name="WebMainResource")
    files: list[_WebResource] = msgspec.field(default_factory=list, name="WebSubresources")
    frames: "list[_WebArchive]" = msgspec.field(default_factory=list, name="WebSubframeArchives")


def open_webarchive(body: bytes, file_url: str, saved_at: datetime) -> SavedPage:
    try:
        archive = msgspec.convert(plistlib.loads(body), _WebArchive)
    except (ValueError, ExpatError, RecursionError) as error:
        raise PageError("broken", f"it is no Safari web archive, or a damaged one: {error}") from error
    by_address = {address_key(each.url): each.resource for each in _resources(archive)}
    url = public_url(archive.page.url) if urls.is_web_url(archive.page.url) else file_url
    return SavedPage(
        url, archive.page.resource, lambda wanted: by_address.get(address_key(wanted)), fetched_at=saved_at
    )


def _resources(archive: _WebArchive) -> Iterator[_WebResource]:
    yield from (archive.page, *archive.files)
    for frame in archive.frames:
        yield from _resources(frame)
