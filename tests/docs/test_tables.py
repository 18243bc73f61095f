import runpy

import pytest

from tests.docs.examples import DOCS


@pytest.mark.parametrize("page", ["command.md", "schema.md", "languages.md"])
def test_the_generated_tables_are_current(page):
    written = (DOCS / page).read_text(encoding="utf-8")
    current = runpy.run_path(str(DOCS / "tables.py"))["current"]
    assert current(written) == written, "run `python docs/tables.py`"
    assert current(written.replace("|---", "|")) != written.replace("|---", "|")
