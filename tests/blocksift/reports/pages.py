"""What the tests of the inspector and of the report share."""

import os
import shlex

from playwright.sync_api import expect

from blocksift.reports import inspector, subjects
from blocksift.reports.run import report_html
from blocksift.settings import read_options
from store.database.connections import ignore
from tests.blocksift.sites import COMMAND, run

HOSTILE = (
    """</script></title><!--<script>window.broken=1</script><img src=/leak onerror="window.broken=1">{{7*7}}'&lt;"""
)


def written(folder, *arguments, **options):
    done = run(folder, *arguments, "-o", "out.html", **options)
    assert done.returncode == 0, done.stderr
    return folder / "out.html"


def stored(db, url, into, **given):
    path = into / "page.html"
    path.write_text(inspector.inspector_html(subjects.from_store(url, db, read_options(given), ignore)), "utf-8")
    return path


def reported(db, into):
    path = into / "run.html"
    path.write_text(report_html(db, ignore), "utf-8")
    return path


def copied(button):
    button.click()
    expect(button).to_have_text("Copied")
    return button.page.evaluate("navigator.clipboard.readText()")


def in_shell(folder, line, **variables):
    script = f'blocksift() {{ {shlex.join(COMMAND)} "$@"; }}; {line}'
    return run(folder, script, command=["sh", "-c"], env=os.environ | variables)
