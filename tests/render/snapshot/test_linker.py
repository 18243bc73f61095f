"""ES modules become one script that behaves as they would."""

import re
import subprocess
from pathlib import Path

import playwright
import pytest

from blocks.phrases import any_of, topic_lists
from render.snapshot import scripts
from render.snapshot.linker import link

NODE = Path(playwright.__file__).parent / "driver" / "node"


@pytest.fixture
def linked(tmp_path):
    def write_and_link(**modules):
        for name, source in modules.items():
            (tmp_path / f"{name}.js").write_text(source, "utf-8")
        return link(tmp_path / "main.js", {"python:values": {"GREETING": "你好", "UNUSED": "never sent"}.__getitem__})

    return write_and_link


def run(script):
    return subprocess.run([NODE, "-e", script], capture_output=True, encoding="utf-8", check=True).stdout.split()


def test_each_module_runs_once_after_its_imports_in_a_scope_of_its_own(linked):
    script = linked(
        main='import "./left.js";\nimport {\n  a,\n  Pair,\n} from "./right.js";\nconst own = "main";\n'
        "console.log(own, a, new Pair().b, typeof base, (function () { return this; })());",
        left='import { base } from "./base.js";\nconst own = "left";\nconsole.log(own, ...base());',
        right='import { base } from "./base.js";\nexport const { a, b } = { a: 1, b: 2 };\nexport class Pair { b = b }',
        base='/**\n * import "./absent.js";\n */\nconsole.log("base");\nexport function* base() { yield "yielded"; }',
    )
    assert run(script) == ["base", "left", "yielded", "main", "1", "2", "undefined", "undefined"]


def test_only_what_is_imported_is_sent(linked, tmp_path):
    (tmp_path / ".DS_Store").write_bytes(b"\0\xff")
    script = linked(main='// A remark.\nimport { GREETING } from "python:values";\nconsole.log(GREETING);', stray="(")
    assert run(script) == ["你好"] and "never sent" not in script and "remark" not in script


@pytest.mark.parametrize(
    ("other", "complaint"),
    [
        ("const a = 1;", "main.js imports a, which other.js does not export"),
        ('import "./main.js";\nexport const a = 1;', "import each other: main.js, other.js"),
        ("export let a = 1;", "cannot be linked: export let"),
        ("export default 1;", "cannot be linked: export default"),
        ('import { a as b } from "./third.js";', "imports as"),
        ('import * as all from "./third.js";', "cannot be linked: import *"),
    ],
)
def test_what_would_behave_differently_is_refused(linked, other, complaint):
    with pytest.raises(ValueError, match=re.escape(complaint)):
        linked(main='import { a } from "./other.js";', other=other, third="export const a = 1;")


def test_every_module_is_reached_from_an_entry(monkeypatch):
    read, read_text = set(), Path.read_text
    monkeypatch.setattr(Path, "read_text", lambda path, *rest, **more: read.add(path) or read_text(path, *rest, **more))
    for script in (scripts.hooks_script, scripts.watch_script, scripts.reader_script):
        script.__wrapped__()
    assert set(scripts.FOLDER.resolve().rglob("*.js")) <= read


def test_the_reader_gets_every_list_of_its_topic_and_the_hooks_none():
    reader, hooks = scripts.reader_script(), scripts.hooks_script()
    assert all(f"const {name.upper()} = " in reader for name in topic_lists("page_scripts"))
    assert "please wait" in any_of("page_scripts.loading") and "please wait" not in hooks
