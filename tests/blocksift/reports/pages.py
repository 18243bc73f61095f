"""What the tests of the inspector and of the report share."""

import os
import shlex

from playwright.sync_api import expect

from tests.blocksift.sites import COMMAND, run

HOSTILE = (
    """</script></title><!--<script>window.broken=1</script><img src=/leak onerror="window.broken=1">{{7*7}}'&lt;"""
)


def written(folder, *arguments, **options):
    done = run(folder, *arguments, "-o", "out.html", **options)
    assert done.returncode == 0, done.stderr
    return folder / "out.html"


def copied(button):
    button.click()
    expect(button).to_have_text("Copied")
    return button.page.evaluate("navigator.clipboard.readText()")


def in_shell(folder, line, **variables):
    script = f'blocksift() {{ {shlex.join(COMMAND)} "$@"; }}; {line}'
    return run(folder, script, command=["sh", "-c"], env=os.environ | variables)
