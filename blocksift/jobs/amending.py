"""Changes a crawl without fetching: its rules or fields, or pages to forget. Its documents and dataset then follow."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from blocks.errors import BlocksiftError
from blocks.fields.field import SiteField
from blocks.hosts import site_of
from blocks.selectors import compile_selector
from blocks.stages import Rule
from blocksift.jobs.executor import Executor, Run
from blocksift.jobs.field_counts import FieldCount, count_fields
from blocksift.jobs.field_examples import Examples, learn_fields, read_examples
from blocksift.jobs.local import LocalExecutor
from blocksift.jobs.storage import Storage
from blocksift.jobs.summary import Progress
from blocksift.jobs.unwanted_pages import find_unwanted
from blocksift.messages import printable
from blocksift.option_table import Selectors
from blocksift.settings import read_options
from render.sources.written_urls import is_url, url_target
from store.choices import read_choices
from store.database.connections import is_store
from store.database.invocation import read_invocation
from store.database.query import has_site
from store.export.formats import update_other_formats
from store.location import Location
from store.schema import page_id

_QUOTED_REMARKS = 5


@dataclass(frozen=True)
class Amendment:
    db: Location  # a database, or the dataset of a crawl on Ray
    progress: Progress
    out: Location | None = None  # by default, the dataset that the database's last crawl wrote
    ray: str | None = None  # by default, `local`

    def add_rule(self, site: str, keep: Selectors, drop: Selectors, click: Selectors, wait_for: Selectors) -> Rule:
        """Adds to the site's selectors, and returns them all."""
        given = read_options({"keep": keep, "drop": drop, "click": click, "wait_for": wait_for})
        click, wait_for = given.render.click, given.render.wait_for
        keep, drop = given.chosen.get("keep", ()), given.chosen.get("drop", ())
        if not (keep or drop or click or wait_for):
            raise BlocksiftError("a rule needs a selector: give --keep, --drop, --click or --wait-for")
        if both := set(keep) & set(drop):
            raise BlocksiftError(f"{min(both)!r} cannot be both kept and dropped")
        site = self._site(site)
        with self._opened(may_create=True) as (executor, storage):
            old = storage.choices().rule_for(site) or Rule(site)
            rule = Rule(
                site,
                _merged(old.keep, keep, drop),
                _merged(old.drop, drop, keep),
                _merged(old.click, click),
                _merged(old.wait_for, wait_for),
            )
            run = self._set_rule(executor, storage, site, rule)
        for remark in run.selectors.remarks(given):
            self.progress.note(remark)
        if not has_site(self.db, site):
            self.progress.note(f"{self.db} has no page of {site} yet. Its table site_stats names its sites.")
        elif click or wait_for:
            self.progress.note("--click and --wait-for act when a page is fetched: `crawl --refresh` does that again.")
        return rule

    def remove_rule(self, site: str, **selectors: Selectors) -> Rule | None:
        """Removes the given selectors, or else the whole rule. Returns what is left of it."""
        choices = read_choices(self.db, self.progress.note)
        rule = choices.rule_for(site) or choices.rule_for(self._site(site))
        if not rule:
            raise BlocksiftError(f"{self.db} has no rule for {site}: `blocksift rules list` shows those that it has")
        rest = _without(rule, selectors) if any(selectors.values()) else None
        with self._opened() as (executor, storage):
            self._set_rule(executor, storage, rule.site, rest)
        return rest

    def learn_fields(self, examples: Examples) -> list[FieldCount]:
        """An example that is of no use gets a remark. It is an error if all are so."""
        values = read_examples(examples)
        with self._opened() as (executor, storage):
            fields, remarks = learn_fields(values, storage, storage.choices().fields)
            if not fields:
                raise BlocksiftError("no field was learned: " + "; ".join(remarks[:_QUOTED_REMARKS]))
            for remark in remarks:
                self.progress.note(printable(remark))
            self._set_fields(executor, storage, fields, fields)
        return count_fields(self.db, fields)

    def add_field(self, site: str, name: str, selector: str) -> FieldCount:
        if not name.strip():
            raise BlocksiftError("the field's name is empty")
        compile_selector(selector)
        field = SiteField(self._site(site), name.strip(), selector)
        with self._opened(may_create=True) as (executor, storage):
            self._set_fields(executor, storage, [field], [field])
        return count_fields(self.db, [field])[0]

    def remove_fields(self, site: str, name: str | None) -> None:
        choices = read_choices(self.db, self.progress.note)
        own = choices.fields_for(site) or choices.fields_for(self._site(site))
        if not (unwanted := [field for field in own if name in (None, field.name)]):
            which = f"field {name}" if name else "fields"
            raise BlocksiftError(f"{self.db} has no {which} for {site}: `blocksift fields list` shows what it has")
        with self._opened() as (executor, storage):
            self._set_fields(executor, storage, unwanted, [])

    def _set_fields(self, executor: Executor, storage: Storage, old: list[SiteField], new: list[SiteField]) -> None:
        choices, names = storage.choices(), {(field.site, field.name) for field in old}
        fields = [*(field for field in choices.fields if (field.site, field.name) not in names), *new]
        storage.save_choices(replace(choices, fields=tuple(sorted(fields, key=lambda field: field.site))))
        self._update(executor, storage)

    def forget(self, names: Sequence[str]) -> int:
        """Returns how many pages are removed. If any name is not that of a stored page, none is."""
        with self._opened() as (executor, storage):
            ids, shortened, count = find_unwanted(names, storage)
            if starts := storage.starts():
                storage.save_starts([start for start in starts if page_id(start.url) not in ids])
            storage.forget(sorted(ids), shortened)
            self._update(executor, storage)
            if isinstance(executor.out, Path):
                update_other_formats(self.db, executor.out, self.progress.note)
        return count

    def _site(self, name: str) -> str:
        """A stored site's own name, or else the site of a URL or a host."""
        if not name.strip():
            raise BlocksiftError("the site's name is empty")
        exists = self.db.is_dir() or (isinstance(self.db, Path) and is_store(self.db, self.progress.note))
        if (exists and has_site(self.db, name)) or not is_url(name):
            return name
        return site_of(url_target(name).url) or name

    def _set_rule(self, executor: Executor, storage: Storage, site: str, rule: Rule | None) -> Run:
        choices = storage.choices()
        rules = [*(other for other in choices.rules if other.site != site), *filter(None, [rule])]
        storage.save_choices(replace(choices, rules=tuple(sorted(rules, key=lambda each: each.site))))
        return self._update(executor, storage)

    def _update(self, executor: Executor, storage: Storage) -> Run:
        run = Run(storage.choices(), self.progress)
        executor.site_pass(run)
        executor.export(run)
        return run

    @contextmanager
    def _opened(self, may_create: bool = False) -> Iterator[tuple[Executor, Storage]]:
        executor = self._on_ray() if self.db.is_dir() else self._local(may_create)
        with executor.opened() as storage:
            yield executor, storage

    def _on_ray(self) -> Executor:
        from blocksift.jobs.cluster.ray_executor import RayExecutor, is_cluster_dataset  # slow to import

        if not is_cluster_dataset(self.db):
            raise BlocksiftError(f"{self.db} is an export: name the database that it came from with --db")
        if self.out not in (None, self.db):
            raise BlocksiftError("a crawl on Ray is changed in place: leave out --out")
        return RayExecutor(self.ray or "local", self.db, replace=False, resuming=True)

    def _local(self, may_create: bool) -> Executor:
        assert isinstance(self.db, Path)
        out, exists = self.out, is_store(self.db, self.progress.note)
        if not (exists or may_create):
            raise BlocksiftError(f"there is no {self.db}: run `blocksift crawl` first, or name another with --db")
        if self.ray or not (out is None or isinstance(out, Path)):
            raise BlocksiftError("--ray and URIs are for the dataset of a crawl on Ray: name that with --db")
        if exists and not out and (last := read_invocation(self.db, self.progress.note).out) and Path(last).is_dir():
            out = Path(last)
        return LocalExecutor(self.db, out, self.progress.note, replace=False)


def _without(rule: Rule, selectors: Mapping[str, Selectors]) -> Rule | None:
    for name, given in selectors.items():
        unwanted = [given] if isinstance(given, str) else list(given)
        if unknown := [each for each in unwanted if each not in getattr(rule, name)]:
            flag = f"--{name.replace('_', '-')}"
            raise BlocksiftError(f"the rule for {rule.site} has no {flag} {unknown[0]!r}: see `blocksift rules list`")
        rule = replace(rule, **{name: _merged(getattr(rule, name), (), unwanted)})
    return None if rule == Rule(rule.site) else rule


def _merged(old: Sequence[str], added: Sequence[str], opposed: Sequence[str] = ()) -> tuple[str, ...]:
    return tuple(selector for selector in dict.fromkeys([*old, *added]) if selector not in opposed)
