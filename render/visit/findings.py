"""What the attempts at one page have found, and the capture that comes of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from blocks import urls
from blocks.hosts import scrub
from blocks.incomplete import joined
from blocks.links.link import Link, pack_links
from blocks.metadata import opt_out
from blocks.stages import Capture, Redirect, Validators
from render.target import PageError, Target, public_url
from render.visit import page_reader


@dataclass(slots=True)
class VisitFindings:
    final_url: str | None = None
    http_status: int | None = None
    fields: Sequence[tuple[str, str]] = ()  # of the response's header
    redirect: Redirect | None = None
    fetched_at: datetime | None = None
    snapshots: tuple[bytes, ...] = ()
    scripts: bool | None = None
    incomplete: str | None = None
    links: bytes | None = None
    added_texts: tuple[str, ...] | None = None
    picture: bytes | None = None
    markup: str | None = None
    elapsed_s: float = 0  # waiting for one's turn or for a tab is not counted

    def note(self, read: page_reader.PageContent, scripts: bool) -> None:
        self.snapshots, self.links = page_reader.packed(read.snapshot), page_reader.packed_links(read.links)
        self.scripts, self.added_texts = scripts, read.added_texts
        self.incomplete = joined(self.incomplete, read.incomplete and scrub(read.incomplete))

    def note_file(self, snapshot: bytes, scripts: bool) -> None:
        """Its links are not followed. `scripts` is the crawl's setting, under which its validators hold."""
        self.snapshots, self.links, self.scripts, self.added_texts = (snapshot,), pack_links([]), scripts, ()

    def capture(self, target: Target, failure: PageError | None) -> Capture:
        final_url = self.final_url and public_url(self.final_url)
        if failure and failure.status == "redirected" and final_url:
            self.snapshots, self.links = (), pack_links([Link(final_url)])
        return Capture(
            url=target.url,
            status=failure.status if failure else "ok",
            fetched_at=self.fetched_at or datetime.now(UTC),
            final_url=final_url,
            http_status=self.http_status,
            error=scrub(failure.message.encode(errors="replace").decode()) if failure else None,
            site=target.site,
            elapsed_ms=round(1000 * self.elapsed_s),
            snapshots=self.snapshots,
            incomplete=self.incomplete,
            opt_out=opt_out.from_headers(self.fields),
            links=self.links,
            source=target.source,
            validators=None if failure or target.open else self._validators(target.request_url or target.url),
            scripts=self.scripts if self.snapshots else None,
            redirect=self.redirect,
        )

    def _validators(self, url: str) -> Validators | None:
        """None where a 304 would prove nothing, as after a redirect that may lead elsewhere next time."""
        final_url, headers = urls.without_login(self.final_url or url), dict(self.fields)
        etag, last_modified = headers.get("etag"), headers.get("last-modified")
        if self.added_texts is None or not (etag or last_modified):
            return None
        moved = final_url != urls.without_login(url)
        if moved and (urls.page_key(final_url) != urls.page_key(url) or scrub(final_url) != final_url):
            return None
        texts = tuple(map(scrub, self.added_texts))
        place, reserved = final_url if moved else None, opt_out.from_headers(self.fields)
        return Validators(etag, last_modified, place, bool(self.scripts), texts, asks_for_data=False, opt_out=reserved)
