import pytest
from msgspec.structs import replace

from blocks.errors import BlocksiftError
from store.export import markdown_folder
from store.export.formats import export
from tests.store.samples import LATER, fill, outcome


def file_of(out, title):
    [file] = out.glob(f"markdown/*/{title}-*.md")
    return file


@pytest.fixture
def db(tmp_path):
    db = fill(tmp_path / "db", *(outcome(f"u:{name}", f"On {name}.", title=name) for name in ("ash", "birch", "elm")))
    export(db, tmp_path, "markdown")
    return db


@pytest.mark.parametrize("how", [{}, {"where": "false"}, {"replace": True}])
def test_edits_own_files_and_dotfiles_outlive_every_export(db, tmp_path, how):
    folder, notes = tmp_path / "markdown", []
    mine = [file_of(tmp_path, "ash"), folder / ".gitignore", folder / ".git/HEAD", folder / "a.test/notes.md"]
    for file in mine:
        file.parent.mkdir(exist_ok=True)
        file.write_text("mine")
    fill(db, outcome("u:ash", "Revised.", title="ash", when=LATER))
    for _ in range(2):
        export(db, tmp_path, "markdown", notify=notes.append, **how)
    export(db, tmp_path, "markdown")
    assert [file.read_text() for file in mine] == ["mine"] * 4
    assert any(mine[0].name in note for note in notes)


def test_unedited_files_follow_their_documents(db, tmp_path):
    untouched = file_of(tmp_path, "elm").stat().st_ino
    fill(
        db,
        outcome("u:ash", "Revised.", title="ash", when=LATER),
        outcome("u:birch", "On birch.", title="oak", site="b.test"),
    )
    export(db, tmp_path, "markdown")
    assert file_of(tmp_path, "ash").read_text().endswith("Revised.\n")
    assert sorted(file.name[:3] for file in tmp_path.glob("markdown/*/*.md")) == ["ash", "elm", "oak"]
    assert file_of(tmp_path, "elm").stat().st_ino == untouched
    export(db, tmp_path, "markdown", where="site = 'a.test'")
    assert not (tmp_path / "markdown/b.test").exists()


@pytest.mark.parametrize("text", ["{torn", "../mine-0123456789abcdef.md", "a.test/notes.md"])
def test_a_damaged_manifest_is_refused(db, tmp_path, text):
    (tmp_path / "markdown/.blocksift").write_text(text)
    with pytest.raises(BlocksiftError, match="is damaged"):
        export(db, tmp_path, "markdown", replace=True)


def test_a_deleted_edit_is_written_anew(db, tmp_path):
    file = file_of(tmp_path, "ash")
    file.write_text("mine")
    export(db, tmp_path, "markdown")
    file.unlink()
    export(db, tmp_path, "markdown")
    assert file.read_text().endswith("On ash.\n")


def test_an_interrupted_export_is_not_taken_for_edits(db, tmp_path, monkeypatch):
    def revise(text):
        return fill(
            db, *(outcome(f"u:{name}", text, title=name, when=LATER) for name in ("ash", "birch", "elm", "fir"))
        )

    def move_one(draft, file, move=markdown_folder._move):
        move(draft, file)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(markdown_folder, "_move", move_one)
        export(revise("Second."), tmp_path, "markdown")
    export(revise("Third."), tmp_path, "markdown")
    assert [file.read_text()[-7:] for file in tmp_path.glob("markdown/*/*.md")] == ["Third.\n"] * 4


def test_a_saved_page_names_its_original_address(db, tmp_path):
    saved = outcome("file:///saved/oak.html", "On oak.", title="oak")
    fill(db, replace(saved, capture=replace(saved.capture, final_url="https://a.test/oak")))
    export(db, tmp_path, "markdown")
    assert 'final_url: "https://a.test/oak"' in file_of(tmp_path, "oak").read_text()
    assert "final_url" not in file_of(tmp_path, "ash").read_text()
