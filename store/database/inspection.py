"""Reads back one page of a store, with the verdicts that it has there."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from blocks.errors import BlocksiftError
from blocks.impurities import Impurity
from blocks.stages import Choices, Status, Verdict
from store.database.connections import Notify, read, statement
from store.database.invocation import Invocation, stored_invocation
from store.database.saved_choices import decided_with, learned_mode, stored_choices
from store.database.site_learning import site_impurities
from store.database.writer import stored_page
from store.stored import StoredPage


class DecidedPage(Struct, frozen=True):
    page: StoredPage  # with the analysis that its rows follow from, whichever release made it
    site: str | None
    status: Status
    error: str | None
    choices: Choices
    verdicts: list[Verdict]
    impurities: list[Impurity]  # of its site
    learning: bool  # whether the site pass has yet to reach it
    invocation: Invocation
    skip_reason: str | None
    duplicate_of: str | None


def read_page(path: Path, names: list[str], notify: Notify) -> DecidedPage:
    """`names` are the URLs that the page may be stored under, the first as the user wrote it."""
    if path.is_dir():
        raise BlocksiftError(f"{path} is a folder, and a dataset has no snapshots: give --db the crawl's database")
    with read(path, notify) as connection:
        found = connection.execute(statement("inspected_page"), {"names": names}).fetchall()
        if not found:
            raise BlocksiftError(f"{names[0]} is not in {path}: crawl it first, or leave out --db to render it now")
        identifier, site, status, error, analyser, basis, learning = found[0]
        query = (
            f"WITH entries AS (SELECT *, false AS changed FROM ledger WHERE page_id = $id) {statement('stored_pages')}"
        )
        (row,) = connection.execute(query, {"id": identifier, "analyser": analyser}).fetchall()
        verdicts = [Verdict(*node) for node in connection.execute(statement("verdicts"), [identifier]).fetchall()]
        now, then = stored_choices(connection), decided_with(basis, learned_mode(connection))
        choices = replace(then, rules=now.rules, fields=now.fields, model=now.model, model_digest=now.model_digest)
        impurities = site_impurities(connection, site)
        invocation = stored_invocation(connection)
        query = "SELECT any_value(skip_reason), any_value(duplicate_of) FROM documents WHERE page_id = ?"
        [skip] = connection.execute(query, [identifier]).fetchall()
    return DecidedPage(
        stored_page(row), site, status, error, choices, verdicts, impurities, learning, invocation, *skip
    )
