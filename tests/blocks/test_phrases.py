"""The phrase files: their format, and that Python and JavaScript both read every entry."""

import re

import pytest

from blocks.phrases import FOLDER, any_of, topic_lists

TOPICS = sorted({path.stem for path in FOLDER.glob("*/*.toml")})


def read(folder, **languages):
    for language, text in languages.items():
        (folder / language).mkdir()
        (folder / language / "signs.toml").write_text(text, encoding="utf-8")
    return topic_lists("signs", folder)


def every_entry():
    return [entry for topic in TOPICS for listed in topic_lists(topic).values() for entry in listed]


def test_a_new_folder_adds_a_language(tmp_path):
    lists = read(tmp_path, en="stop = ['stop']\ngo = []", cy="stop = ['stopiwch']", zh="go = ['行']")
    assert lists == {"stop": ("stop", "stopiwch"), "go": ("行",)}


def test_parts_belong_to_their_file(tmp_path):
    lists = read(
        tmp_path,
        en="gone = ['no {thing}.{0,2}']\n[parts]\nkind = ['web ']\nthing = ['{kind}?page', 'post']",
        de="gone = ['keine {thing}']\n[parts]\nthing = ['seite']",
    )
    assert lists == {"gone": ("no (?:(?:web )?page|post).{0,2}", "keine (?:seite)")}


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("stpo = ['halt']", "does not describe"),
        ("stop = 'halt'", "must be a list"),
        ("stop = ['']", "none of them empty"),
        ("stop = ['{wort}']", "not defined"),
    ],
)
def test_a_mistake_is_refused_with_the_name_of_its_file(tmp_path, text, complaint):
    with pytest.raises(ValueError, match=rf"de.signs\.toml.*{complaint}"):
        read(tmp_path, en="stop = ['stop']", de=text)


def test_a_pattern_matches_in_every_language():
    assert re.findall(any_of("walls.small_print"), "版权 and copyright") == ["版权", "copyright"]


@pytest.mark.parametrize("topic", TOPICS)
def test_every_list_is_described(topic):
    text = (FOLDER / "en" / f"{topic}.toml").read_text(encoding="utf-8")
    assert [key for key in topic_lists(topic) if not re.search(rf"^#.*\n{key} =", text, re.MULTILINE)] == []


def test_python_reads_every_entry_and_none_captures():
    assert [entry for entry in every_entry() if re.compile(entry).groups] == []


def test_javascript_reads_every_entry(page):
    refused = "entries => entries.filter(entry => { try { new RegExp(entry, 'iu'); } catch { return true; } })"
    assert page.evaluate(refused, every_entry()) == []
