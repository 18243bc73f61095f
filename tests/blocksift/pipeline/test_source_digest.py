"""Which edits make stored results stale, and which do not."""

import ast
import io
import tokenize

import pytest

from blocksift.pipeline.source_digest import ROOT, analyser_digest, learner_digest, without_prose

CODE = '''"""A module."""

LIMIT = 3  # it's enough


def mark(text):
    """Marks it."""
    # A reason.
    if text:
        text += "# a"
    return text, """
    # b

    """
'''
FILES = {
    "blocks/rule.py": CODE,
    "blocks/phrases/en/walls.toml": "# Gone.\ngone = ['lost']\n",
    "blocks/phrases/README.md": "Words.",
    "scoring/model.npz": "weights",
    "scoring/impurity/guard.py": CODE,
    "scoring/training/fit.py": CODE,
}
NOTHING, LESSONS, EVERYTHING = (False, False), (False, True), (True, True)
LAYOUT = {tokenize.COMMENT, tokenize.NL, tokenize.NEWLINE, tokenize.INDENT, tokenize.DEDENT, tokenize.ENDMARKER}


def digests(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return analyser_digest(root), learner_digest(root)


@pytest.mark.parametrize(
    ("name", "old", "new", "stale"),
    [
        ("blocks/rule.py", "A module.", "Another\n\nmodule.", NOTHING),
        ("blocks/rule.py", '    """Marks it."""\n', "", NOTHING),
        ("blocks/rule.py", "  # it's enough", "", NOTHING),
        ("blocks/rule.py", "# A reason.", "# Two\n\n    # reasons.", NOTHING),
        ("blocks/rule.py", "3", "4", EVERYTHING),
        ("blocks/rule.py", "# a", "# c", EVERYTHING),
        ("blocks/rule.py", "# b", "# c", EVERYTHING),
        ("blocks/rule.py", "# b\n\n", "# b\n", EVERYTHING),
        ("blocks/rule.py", "    return", "        return", EVERYTHING),
        ("blocks/phrases/en/walls.toml", "Gone.", "Not there.", NOTHING),
        ("blocks/phrases/en/walls.toml", "lost", "missing", EVERYTHING),
        ("blocks/phrases/cy/walls.toml", "", "gone = ['ar goll']", EVERYTHING),
        ("blocks/phrases/README.md", "Words", "Phrases", NOTHING),
        ("blocks/.DS_Store", "", "view", NOTHING),
        ("blocks/__pycache__/rule.pyc", "", "bytes", NOTHING),
        ("scoring/model.npz", "weights", "others", EVERYTHING),
        ("scoring/impurity/guard.py", "3", "4", LESSONS),
        ("scoring/training/fit.py", "3", "4", NOTHING),
    ],
)
def test_what_an_edit_makes_stale(tmp_path, name, old, new, stale):
    assert old in FILES.get(name, "")
    before = digests(tmp_path / "before", FILES)
    after = digests(tmp_path / "after", FILES | {name: FILES.get(name, "").replace(old, new)})
    assert (before[0] != after[0], before[1] != after[1]) == stale


def code_tokens(source, docstrings):
    tokens = (token for token in tokenize.generate_tokens(io.StringIO(source).readline) if token.type not in LAYOUT)
    return [
        (token.string, token.start[1])
        for token in tokens
        if not (token.string.startswith('"""') and ast.literal_eval(token.string) in docstrings)
    ]


@pytest.mark.parametrize("folder", ["blocks", "scoring", "blocksift/pipeline"])
def test_no_token_of_our_code_is_taken_for_prose(folder):
    for path in (ROOT / folder).rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        holders = ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef
        docstrings = {ast.get_docstring(n, clean=False) for n in ast.walk(ast.parse(source)) if isinstance(n, holders)}
        assert code_tokens(without_prose(source), docstrings) == code_tokens(source, docstrings), path
