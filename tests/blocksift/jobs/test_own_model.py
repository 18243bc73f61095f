"""`--model`, by each way in. The models here give every page one confidence, which tells which of them scored it."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest

import blocksift
from scoring.model.page_model import shipped_model
from tests.blocksift.service.running import running
from tests.blocksift.sites import article, run
from tests.store.samples import ask


def write_model(path, confidence):
    calibration = np.zeros_like(shipped_model().calibration)
    calibration[0] = math.log(confidence / (1 - confidence))
    path.write_bytes(replace(shipped_model(), calibration=calibration).to_bytes())


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "ash.html").write_text(article("ash"))
    write_model(tmp_path / "mine.npz", 0.125)
    return tmp_path


def confidence(store):
    [(found,)] = ask(store, "SELECT confidence FROM documents")
    return found


def test_a_model_stays_with_its_database_and_its_changes_are_followed(folder):
    db = folder / "crawl.duckdb"
    assert run(folder, "crawl", "ash.html", "--model", "mine.npz").returncode == 0
    assert confidence(db) == 0.125
    printed = run(folder, "extract", "ash.html", "--db", "dataset", "--format", "json").stdout
    assert json.loads(printed)["confidence"] == 0.125

    write_model(folder / "other.npz", 0.25)
    trial = run(folder, "inspect", "ash.html", "--db", db, "--model", "other.npz", "-o", "-")
    assert "A trial of another model" in trial.stdout

    (folder / "other.npz").replace(folder / "mine.npz")
    assert f"Still in force from an earlier run: --model {folder / 'mine.npz'}." in run(folder, "crawl").stderr
    assert confidence(db) == 0.25

    (folder / "mine.npz").unlink()
    refused = run(folder, "crawl")
    assert refused.returncode == 1 and "cannot read the model" in refused.stderr and "--defaults" in refused.stderr
    assert confidence(db) == 0.25
    assert "No longer in force: --model" in run(folder, "crawl", "--defaults").stderr
    assert confidence(db) not in (0.125, 0.25)


def test_a_model_that_goes_missing_stops_the_work_and_spoils_no_page(folder):
    crawl = blocksift.crawl(folder / "ash.html", folder / "crawl.duckdb", None, model=folder / "mine.npz")
    (folder / "mine.npz").unlink()
    [(site,)] = ask(crawl.db, "SELECT site FROM pages")
    refused = run(folder, "rules", "add", site, "--drop", "footer")
    assert refused.returncode == 1 and "cannot read the model" in refused.stderr and "Traceback" not in refused.stderr
    assert confidence(crawl.db) == 0.125
    assert "cannot read the model" in run(folder, "serve", "--port", "0", "--db", crawl.db).stderr


def test_an_extractor_uses_it_in_its_own_process_and_in_workers(folder):
    with blocksift.Extractor(model=folder / "mine.npz") as extractor:
        documents = [extractor.extract(html=article("ash")), *extractor.extract_many([folder / "ash.html"])]
    assert [document.confidence for document in documents] == [0.125, 0.125]


def test_the_service_uses_it(folder):
    with running(folder, "--model", "mine.npz") as service:
        assert service.post(html=article("ash")).json["confidence"] == 0.125


def test_a_crawl_on_ray_uses_it_and_keeps_it(folder):
    on_ray = ["crawl", "ash.html", "--ray", "local"]
    assert run(folder, *on_ray, "--model", "mine.npz").returncode == 0
    assert confidence(folder / "dataset") == 0.125
    write_model(folder / "mine.npz", 0.25)
    assert run(folder, *on_ray).returncode == 0
    assert confidence(folder / "dataset") == 0.25


@pytest.mark.parametrize(("name", "words"), [("ash.html", "not a model"), (".", "not a model"), ("no", "cannot read")])
def test_a_bad_file_is_refused_before_any_work(folder, name, words):
    with pytest.raises(blocksift.BlocksiftError, match=words):
        blocksift.crawl(folder / "ash.html", folder / "crawl.duckdb", None, model=folder / name)
    assert not (folder / "crawl.duckdb").exists()
