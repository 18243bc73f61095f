"""Gets the images of a Markdown export: from the archive or saved page that has them, or else from the web."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path

from blocks import urls
from blocks.errors import BlocksiftError
from blocksift.jobs.rendering import RenderThread
from blocksift.jobs.summary import Progress
from blocksift.messages import counted
from render.network.clients import MAX_DOWNLOADS
from render.network.pace import host_key
from render.options import RenderOptions
from render.renderer import Renderer
from render.sources.saved import path_of, saved_target
from render.sources.targets import read_sources
from render.target import PageError, Target
from store.database.invocation import Invocation
from store.export.images import ImageFolder
from store.export.subset import PageImages

MAX_SILENCES = 10  # requests in a row that a host leaves unanswered before its other images are given up
NO_IMAGE = "the file is no image"


class ImageFetch:
    """One run. `failures` has the cause for each image that stays a link."""

    def __init__(self, pages: Sequence[PageImages], folder: ImageFolder, progress: Progress) -> None:
        self._pages, self._folder, self._progress = pages, folder, progress
        self.links = {link for page in pages for link in page.images}
        self.failures: dict[str, str] = {}

    def run(self, invocation: Invocation, options: RenderOptions) -> None:
        if not (missing := self.links - self._folder.names.keys()):
            return
        self._progress.begin("Saving images", len(missing))
        self._copy_saved(self._saved_targets(invocation.saved_sources))
        by_host = self._left_by_host()
        if by_host and invocation.secret_proxy and not options.proxy:
            raise BlocksiftError("the crawl went through a proxy with a login: give it again with --proxy")
        if by_host:
            with closing(RenderThread(options, self._progress.note)) as rendering:
                rendering.renderer.note_listed(invocation.listed_origins)
                rendering.loop.run(self._download_all(rendering.renderer, by_host, options.per_host))

    def remarks(self) -> Iterator[str]:
        examples = {cause: link for link, cause in sorted(self.failures.items(), reverse=True)}
        for cause, count in Counter(self.failures.values()).most_common():
            yield f"{counted(count, 'image')} not saved, such as {examples[cause]}: {cause}"

    def _missing(self, page: PageImages) -> Iterator[tuple[str, str]]:
        return ((link, address) for link, address in page.images.items() if link not in self._folder.names)

    def _saved_targets(self, sources: Sequence[str]) -> dict[str, Target]:
        present = [source for source in sources if Path(source).exists()]
        for source in sorted({*sources} - {*present}):
            self._progress.note(f"{source} is no longer there, so no image comes from it; see --images-from")
        try:
            return {target.url: target for target in read_sources(present, lambda _: None) if target.open}
        except BlocksiftError as error:
            self._progress.note(f"No image comes from the saved sources: {error}")
            return {}

    def _copy_saved(self, targets: Mapping[str, Target]) -> None:
        for page in self._pages:
            target = targets.get(page.url) or (saved_target(path_of(page.url)) if page.url[:5] == "file:" else None)
            if target and target.open and any(self._missing(page)):
                with suppress(PageError):
                    find = target.open().find
                    for link, address in self._missing(page):
                        if (found := find(address)) and self._folder.save(link, found.body):
                            self._progress.advance()

    def _left_by_host(self) -> dict[str, dict[str, tuple[str, str]]]:
        """For each host and link, the image's address and a page that shows it."""
        by_host: dict[str, dict[str, tuple[str, str]]] = defaultdict(dict)
        for page in self._pages:
            for link, address in self._missing(page):
                if urls.is_web_url(address):
                    by_host[host_key(address)].setdefault(link, (address, page.final_url))
                else:
                    self.failures[link] = "it is not among the images that were saved with its page"
        return by_host

    async def _download_all(
        self, renderer: Renderer, by_host: Mapping[str, Mapping[str, tuple[str, str]]], per_host: int
    ) -> None:
        hosts = iter(by_host.values())

        async def take_hosts() -> None:
            for images in hosts:
                await self._download_host(renderer, images, per_host)

        await asyncio.gather(*(take_hosts() for _ in range(MAX_DOWNLOADS)))

    async def _download_host(self, renderer: Renderer, images: Mapping[str, tuple[str, str]], at_once: int) -> None:
        waiting, silences = iter(images.items()), 0

        async def take_images() -> None:
            nonlocal silences
            for link, (address, page) in waiting:
                if silences >= MAX_SILENCES:
                    self.failures[link] = "its host had stopped answering"
                else:
                    try:
                        body = (await renderer.download(address, listed=False, page=page)).body
                    except PageError as error:
                        silences = silences + 1 if error.status in ("timeout", "network_error") else 0
                        self.failures[link] = error.message
                    else:
                        silences = 0
                        if not self._folder.save(link, body):
                            self.failures[link] = NO_IMAGE
                self._progress.advance()

        await asyncio.gather(*(take_images() for _ in range(at_once)))
