"""Records how a crawl was started, for the commands that the reports offer and for the export of images."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from blocks import urls
from blocksift.option_table import PacingOptions, PageOptions, Source, declared
from render.network.address import opens_private
from render.options import RenderOptions
from render.sources.targets import source_path
from render.target import Target, listed_origins
from store.database.connections import Notify
from store.database.invocation import Invocation, read_invocation, save_invocation
from store.location import Location


def described(render: RenderOptions) -> Invocation:
    """The options that differ from their defaults, with secrets only named."""
    defaults, options = RenderOptions(), {}
    for name, _, flag in (*declared(PacingOptions), *declared(PageOptions)):
        if (value := getattr(render, flag.field or name)) != getattr(defaults, flag.field or name):
            options[name] = list(value) if isinstance(value, tuple) else value  # as it is read back
    if render.storage_state:
        options["storage_state"] = _absolute(render.storage_state)
    options.pop("headers", None)
    if secret_proxy := "@" in (render.proxy or ""):
        del options["proxy"]
    return Invocation(options=options, header_names=list(render.headers), secret_proxy=secret_proxy)


def login_flags(render: RenderOptions) -> list[str]:
    return [*(f"--header {name.title()}" for name in render.headers), *["--storage-state"] * bool(render.storage_state)]


def remember(
    db: Path,
    out: Location | None,
    render: RenderOptions,
    sources: Sequence[Source],
    targets: Sequence[Target],
    notify: Notify,
) -> None:
    """A run that has neither live pages nor options for them leaves those of the last one in place."""
    before, given = read_invocation(db, notify), described(render)
    is_live = any(target.request_url for target in targets)
    has_saved = any(target.open for target in targets)
    now = replace(
        given if is_live or given != Invocation() else before,
        out=_absolute(out) if isinstance(out, Path) else before.out,
        logins=sorted({*before.logins, *(login_flags(render) if is_live else ())}),
        saved_sources=sorted({*before.saved_sources, *(_files(sources) if has_saved else ())}),
        listed_origins=sorted({*_private(before.listed_origins), *_consented(targets, before, given)}),
    )
    if now != before:
        save_invocation(db, now, notify)


def _absolute(path: Source) -> str:
    """A name that is not UTF-8 cannot be stored as it is."""
    return str(Path(path).absolute()).encode(errors="replace").decode()


def _files(sources: Iterable[Source]) -> list[str]:
    paths = (source_path(os.fspath(source)) for source in sources if source != "-")
    return [_absolute(path) for path in paths if os.path.isfile(path) or os.path.isdir(path)]  # noqa: PTH112, PTH113


def _private(origins: Iterable[str]) -> list[str]:
    return [origin for origin in origins if opens_private(urls.host(origin))]


def _consented(targets: Sequence[Target], before: Invocation, given: Invocation) -> Iterable[str]:
    origins = listed_origins(targets)
    if not origins:
        return before.listed_origins
    return origins if given.header_names else _private(origins)
