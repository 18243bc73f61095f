"""`--scripts auto`: learns for each host which of its pages give the same document without their scripts."""

import dataclasses
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from msgspec.structs import replace

from blocks.links.link import unpack_links
from blocks.stages import Capture
from render.network.pace import host_key
from render.target import Target
from render.visit.results import Survey

AGREEMENTS = 3  # pages in a row, before any is read without scripts alone
FIRST_CHECK_AFTER = 8  # pages that were read without scripts alone
MAX_CHECK_AFTER = 50
FREE_TRIALS = 8  # readings without scripts that a host may waste, beyond one for each page that was spared them
RETRY_EVERY = 20  # pages, on a host that has wasted those
MAX_HOSTS = 10_000
MAX_TRAITS = 5000
# Scripts cannot change these answers.
_FINAL = ("gone", "robots", "refused", "not_html", "invalid_url", "redirected")

Read = Callable[[Target, bool], Awaitable[tuple[Capture, Survey | None]]]  # with or without scripts
Digest = Callable[[Capture], Awaitable[int | None]]  # of the capture's document, if it has one


@dataclass(slots=True)
class _Host:
    needs_scripts: bool = False
    agreements: int = 0
    traits: set[str] = field(default_factory=set)  # of the pages that agreed
    requests: set[str] = field(default_factory=set)  # that their scripts made
    pages: int = 0
    spared: int = 0
    wasted: int = 0
    unchecked: int = 0

    @property
    def is_worth_trying(self) -> bool:
        """The first page is not, since it is often the only one, or a home page that is unlike the rest."""
        has_credit = self.wasted < FREE_TRIALS + self.spared + self.pages // RETRY_EVERY
        return self.pages > 1 and has_credit and not self.needs_scripts

    def vouches_for(self, survey: Survey) -> bool:
        check_after = min(FIRST_CHECK_AFTER + self.spared // FIRST_CHECK_AFTER, MAX_CHECK_AFTER)
        is_trusted = self.agreements >= AGREEMENTS and not self.needs_scripts
        return is_trusted and self.unchecked < check_after and self.traits.issuperset(survey.traits)

    def note_agreement(self, plain: Survey, full: Survey) -> None:
        """A request that no earlier page made may be one that each page makes for text of its own."""
        self.agreements = self.agreements + 1 if self.requests.issuperset(full.requests) else 1
        self.unchecked = 0
        if len(self.traits) + len(self.requests) < MAX_TRAITS:
            self.traits.update(plain.traits)
            self.requests.update(full.requests)


class AutoScripts:
    def __init__(self) -> None:
        self._hosts: dict[str, _Host] = {}  # least recently used first

    async def capture(self, target: Target, read: Read, digest: Digest) -> Capture:
        """A capture that `needs_scripts` tells the crawl to read its host's pages again that were read without them."""
        host = self._host(target)
        host.pages += 1
        plain = survey = None
        if host.is_worth_trying:
            plain, survey = await read(target, False)
            if plain.not_modified or plain.status in _FINAL:
                return plain
            if plain.status == "ok" and survey and not survey.is_unfilled and host.vouches_for(survey):
                host.spared += 1
                host.unchecked += 1
                return plain
            host.wasted += 1
        full, seen = await read(dataclasses.replace(target, validators=None) if plain else target, True)
        if plain and survey and seen and plain.status == full.status == "ok" and not survey.is_unfilled:
            document = await digest(plain)
            if document != await digest(full) or _adds_links(target, plain, full):
                host.needs_scripts = True
            elif document is not None and not full.incomplete:
                host.note_agreement(survey, seen)
        return replace(full, needs_scripts=True) if host.needs_scripts else full

    def _host(self, target: Target) -> _Host:
        key = host_key(target.url)
        host = self._hosts.pop(key, _Host())
        self._hosts[key] = host
        host.needs_scripts |= target.needs_scripts
        if len(self._hosts) > MAX_HOSTS:
            del self._hosts[next(iter(self._hosts))]
        return host


def _adds_links(target: Target, plain: Capture, full: Capture) -> bool:
    """Whether scripts show a way to pages of the host that a crawl which follows links would otherwise miss."""
    added = {link.target for link in unpack_links(full.links)} - {link.target for link in unpack_links(plain.links)}
    return target.found and host_key(target.url) in map(host_key, added)
