"""Checks the options that a user gave, and combines them with the choices that a crawl has stored."""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from msgspec.structs import replace

from blocks.errors import BlocksiftError
from blocks.links.link import MAX_PAGES, Follow
from blocks.selectors import compile_selector
from blocks.stages import Choices
from blocksift import shell_words
from blocksift.option_table import Options, Selectors, declared
from render.options import RenderOptions, Steps

NO_AUTO = "--scripts auto is gone: leave the option out, which is faster and loses no text"


@dataclass(frozen=True)
class Settings:
    chosen: Mapping[str, Any]  # the fields of `Choices` that were given
    render: RenderOptions

    def choices(self, stored: Choices | None = None) -> Choices:
        """What was given, and otherwise what is stored, and otherwise the defaults. A model is read afresh."""
        choices = replace(stored or Choices(), **self.chosen)
        try:
            return replace(choices, model_digest=_model_digest(choices.model)) if choices.model else choices
        except BlocksiftError as error:
            if "model" in self.chosen:
                raise
            advice = "An earlier crawl chose it: give another with --model, or crawl with --defaults"
            raise BlocksiftError(f"{error}. {advice}") from None

    def rendering(self, choices: Choices | None) -> RenderOptions:
        """The options for fetching, with the steps of these choices' rules."""
        return dataclasses.replace(self.render, site_steps=site_steps(choices))


def site_steps(choices: Choices | None) -> dict[str, Steps]:
    return {rule.site: Steps(rule.click, rule.wait_for) for rule in (choices.rules if choices else ())}


def read_options(options: Mapping[str, Any]) -> Settings:
    """An option that is None counts as not given."""
    if unknown := sorted(options.keys() - Options.__optional_keys__):
        raise TypeError(f"unknown option {unknown[0]!r}: the options are {', '.join(Options.__annotations__)}")
    if options.get("scripts") == "auto":
        raise BlocksiftError(NO_AUTO)
    given = {
        flag.field or name: _checked(name, kind, options[name])
        for name, kind, flag in declared(Options)
        if options.get(name) is not None
    }
    chosen = {name: given.pop(name) for name in Choices.__struct_fields__ if name in given}
    return Settings(chosen, RenderOptions(**given))


def read_follow(
    follow: bool, depth: int | None, include: str | Iterable[str], exclude: str | Iterable[str], max_pages: int | None
) -> Follow | None:
    check_choice("follow", follow, (True, False))
    bounds = Follow(depth, _several(include), _several(exclude), MAX_PAGES if max_pages is None else max_pages)
    if not follow and (bounds != Follow() or max_pages):
        raise BlocksiftError(
            "--depth, --include, --exclude and --max-pages say how far links are followed: add --follow"
        )
    return bounds if follow else None


def _several(value: str | Iterable[str]) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(value)


def _checked(name: str, kind: Any, value: Any) -> Any:
    if kind == Selectors:
        value = _several(value)
        for selector in value:
            compile_selector(selector)
    elif name == "model":
        value = str(Path(value).expanduser().absolute())
        if value.encode(errors="replace").decode() != value:
            raise BlocksiftError(f"the model's path {value!r} is not UTF-8, and cannot be stored: rename it")
        _model_digest(value)
    elif get_origin(kind) is Literal:
        check_choice(name, value, get_args(kind))
    elif kind is bool:
        check_choice(name, value, (True, False))
    return value


def _model_digest(path: str) -> str:
    from scoring.model.model_file import checked_digest  # imports NumPy, which the command's start does without

    return checked_digest(path)


def check_choice(name: str, value: object, values: tuple[object, ...]) -> None:
    if value not in values:
        raise BlocksiftError(f"{name} must be one of {', '.join(map(repr, values))}, not {value!r}")


@dataclass
class SelectorUse:
    """Which selectors have matched so far. One that never does is probably mistyped."""

    matched: set[str] = field(default_factory=set)
    pages_read: bool = False

    def add(self, matched: frozenset[str] | None) -> None:
        """Notes what matched on a page. None is for a page that could not be read."""
        if matched is not None:
            self.matched |= matched
            self.pages_read = True

    def merge(self, other: "SelectorUse") -> None:
        self.add(frozenset(other.matched) if other.pages_read else None)

    def clear(self) -> None:
        self.matched, self.pages_read = set(), False

    def remarks(self, settings: Settings) -> Iterator[str]:
        for name in ("keep", "drop"):
            for selector in settings.chosen.get(name, ()):
                if self.pages_read and selector not in self.matched:
                    yield f"--{name} {shell_words.quote(selector)} matches nothing on the pages that were just read."
