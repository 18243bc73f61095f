"""Training, on generated sites whose content is known."""

import gzip
import json
import random
from dataclasses import replace

import msgspec
import numpy as np
import pytest
from click.testing import CliRunner

from blocks.layout import lay_out
from blocks.snapshot import unpack
from blocksift import train
from scoring.features.columns import EVIDENCE
from scoring.features.structure import read_structure
from scoring.model.page_model import Model
from scoring.training.fit_trees import boost, to_forest
from scoring.training.labelled_pages import Label, make_examples
from scoring.training.labels import f1, label_nodes
from scoring.training.lexicons import learn_words
from scoring.training.variants import stripped

WORDS = "tide moon gauge harbour wall ferry storm water boat light rope sand wind chart hour".split()


def write_corpus(folder, sites):
    rng = random.Random(0)

    def sentence():
        return " ".join(rng.choices(WORDS, k=rng.randint(12, 30))) + "."

    records, labels = [], []
    for number in range(sites):
        url, body = f"https://site{number}.test/post", [sentence() for _ in range(12)]
        links = "".join(f'<li><a href="/{word}">{word}</a>' for word in WORDS)
        html = f"<ul>{links}</ul><main><p>{'<p>'.join(body)}</main><aside><p>{sentence()}<p>{sentence()}</aside>"
        http = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n{html}"
        head = f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: {url}\r\nWARC-Date: 2026-01-01T00:00:00Z\r\n"
        head += f"Content-Type: application/http; msgtype=response\r\nContent-Length: {len(http)}\r\n\r\n"
        records.append(gzip.compress(f"{head}{http}\r\n\r\n".encode()))
        labels.append(json.dumps({"url": url, "text": "\n".join(body)}))
    (folder / "own.warc.gz").write_bytes(b"".join(records))
    (folder / "own.jsonl.gz").write_bytes(gzip.compress("\n".join(labels).encode()))


def run_training(folder, out):
    return CliRunner().invoke(train.main, [str(folder), "--out", str(folder / out), "--cache", str(folder / "cache")])


@pytest.mark.browser
def test_training_learns_and_is_repeatable(tmp_path):
    write_corpus(tmp_path, 60)
    first, second = run_training(tmp_path, "a.npz"), run_training(tmp_path, "b.npz")
    assert (first.exit_code, second.exit_code) == (0, 0), first.output
    name, score = first.stdout.split()
    assert name == "own" and float(score) > 0.98
    assert (tmp_path / "a.npz").read_bytes() == (tmp_path / "b.npz").read_bytes()
    assert Model.from_bytes((tmp_path / "a.npz").read_bytes()).calibration.any()


@pytest.mark.browser
@pytest.mark.parametrize(("sites", "message"), [(0, "has no NAME.jsonl.gz"), (3, "too few sites")])
def test_too_little_data_is_a_clear_error(tmp_path, sites, message):
    write_corpus(tmp_path, sites)
    result = run_training(tmp_path, "a.npz")
    assert result.exit_code == 1 and message in result.stderr
    assert not (tmp_path / "a.npz").exists()


@pytest.mark.parametrize("settings", [{"objective": "binary"}, {"objective": "multiclass", "num_class": 3}])
def test_the_forest_agrees_with_the_library_that_grew_it(settings):
    rows = np.random.default_rng(0).normal(size=(700, 5)).round(1).astype(np.float32)
    labels = (rows[:, 0] > rows[:, 1]) + (rows[:, 2] > 0) * (settings.get("num_class", 2) - 2)
    boosters = [boost(settings | {"num_iterations": 8}, rows[half::2], labels[half::2]) for half in (0, 1)]
    expected = np.mean([booster.predict(rows, raw_score=True) for booster in boosters], axis=0)
    forest = to_forest(boosters, ["text.any"] * 5)
    assert forest.margins(forest.leaves(rows)) == pytest.approx(expected.reshape(len(rows), -1), abs=1e-5)


def test_the_evidence_is_the_family_that_decided():
    rows = np.random.default_rng(0).normal(size=(700, 2)).astype(np.float32)
    booster = boost({"objective": "binary", "num_iterations": 8}, rows, rows[:, 1] > 0)
    forest = to_forest([booster], ["links.noise", "font.size"])
    evidence = forest.evidence(forest.leaves(np.array([[0, 2], [0, -2]], dtype=np.float32)))
    assert evidence[0].argmax() == evidence[1].argmin() == list(EVIDENCE).index("font")


def test_a_stripped_copy_has_the_same_text_and_no_hints(capture_html):
    html = '<nav class="menu"><a href="/">Home</a></nav><aside id="ads" role="dialog" class="sidebar">Buy boots</aside>'
    snapshot = unpack(capture_html(html).snapshots[0])
    copy = stripped(snapshot)
    hinted = [
        read_structure(lay_out(each)).has("navigation", "<nav>", "advert", "sidebar", "<dialog>")
        for each in (snapshot, copy)
    ]
    assert copy.text(0) == snapshot.text(0) and hinted[0].all() and not hinted[1].any()


def test_of_a_repeated_text_the_copy_in_the_body_is_labelled():
    body = ["Tides", "The gauge is read every hour.", "It runs twelve minutes late."]
    assert label_nodes(["Tides", "Home", *body, "Contact us"], "\n".join(body)).tolist() == [0, 0, 1, 1, 1, 0]


def test_a_page_with_only_some_lines_listed_teaches_them_and_gives_no_word_a_value(capture_html):
    snapshot = unpack(capture_html("<p>Home</p><ul><li>2 cups of plain flour<li>a pinch of sea salt</ul>").snapshots[0])
    line = b'{"url": "https://site%d.test/", "site": "site%d.test", "with": ["2 cups of plain flour"]}'
    labels = [msgspec.json.decode(line % (number, number), type=Label) for number in range(8)]
    examples = list(make_examples("own", [(label, snapshot) for label in labels]))
    assert [(e.complete, e.labels.tolist()) for e in examples] == [(False, [0, 1, 0])] * 8
    assert not len(learn_words(examples)[0].tokens)
    assert len(learn_words([replace(example, complete=True) for example in examples])[0].tokens)


def test_f1_counts_runs_of_tokens():
    assert f1("潮水上涨了", "潮水上涨", 4) == pytest.approx(2 * 1 / (2 + 1))


@pytest.mark.parametrize("out", [[], ["--out", "/no/such/folder/model.npz"]])
def test_training_needs_a_place_for_its_model_before_it_begins(tmp_path, out):
    result = CliRunner().invoke(train.main, [str(tmp_path), *out])
    assert result.exit_code == 2 and "--out" in result.output
