import csv
import io
import json
import signal
import subprocess
import sys
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from importlib.metadata import version

import psutil
import pytest

import blocksift
from blocksift.cli.commands import cli
from tests.blocksift.sites import COMMAND, PATIENCE_S, article, paragraphs, run, started, until
from tests.store.samples import fill, outcome

HOSTILE = '[bold]"a", \x1b[2J\n<b>二</b>[/]'


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("cli")
    fill(made / "crawl.duckdb", outcome("https://a.test/1", HOSTILE))
    return made


def imported(folder, *arguments):
    done = run(folder, *arguments, command=[sys.executable, "-X", "importtime", *COMMAND[1:]])
    assert done.returncode == 0
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}, done.stdout


def test_help_and_version_import_nothing_heavy(folder):
    modules, _ = imported(folder, "crawl", "--help")
    assert "click" in modules and not modules & {"numpy", "duckdb", "playwright", "rich", "asyncio"}
    assert run(folder, "--version").stdout == f"blocksift {version('blocksift')}\n"
    assert all("Example" in command.help for command in (cli, *cli.commands.values()))


def test_extract_prints_a_saved_page_without_the_stores_libraries(tmp_path):
    (tmp_path / "ash.html").write_text(article("ash"))
    modules, printed = imported(tmp_path, "extract", "ash.html", "--format", "json")
    assert paragraphs("ash")[0] in json.loads(printed)["text"]
    assert not modules & {"duckdb", "pandas.core", "pyarrow.lib"}


def test_an_mhtml_file_is_unpacked_under_another_address_too(tmp_path):
    message = MIMEMultipart("related", type="text/html")
    message.attach(MIMEText(article("ash"), "html", "utf-8"))
    (tmp_path / "ash.mhtml").write_bytes(message.as_bytes())
    done = run(tmp_path, "extract", "ash.mhtml", "--url", "https://a.test/ash")
    assert paragraphs("ash")[0] in done.stdout


def test_markdown_starts_with_the_title_once(tmp_path):
    (tmp_path / "ash.html").write_text(article("ash").replace("On ash", "On *ash* 与白蜡树"))
    for selectors in (["--keep", ".story"], ["--keep", "article"]):
        printed = run(tmp_path, "extract", "ash.html", *selectors).stdout
        assert printed.startswith(f"# On \\*ash\\* 与白蜡树\n\n{paragraphs('ash')[0]}")


def test_every_python_option_is_a_flag_of_crawl():
    assert set(blocksift.Options.__annotations__) <= {parameter.name for parameter in cli.commands["crawl"].params}


def test_a_crawl_does_without_pandas(tmp_path):
    (tmp_path / "ash.html").write_text(article("ash"))
    assert "pandas.core" not in imported(tmp_path, "crawl", "ash.html")[0]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["crawl", "--db", "new.duckdb"], 2, "SOURCE"),
        (["crawl", "urls.txt", "--method", "best"], 2, "--method"),
        (["crawl", "urls.txt", "--keep", "p["], 2, "p["),
        (["crawl", "urls.txt", "--per-host", "0"], 2, "at least 1"),
        (["crawl", "urls.txt", "--timeout", "nan"], 2, "above 0"),
        (["crawl", "urls.txt", "-H", "no colon"], 2, "Name: value"),
        (["crawl", "urls.txt", "--db", "new.duckdb"], 1, "urls.txt"),
        (["crawl", "--out", "crawl.duckdb/x"], 1, "not a writable folder"),
        (["sql", "--db", "new.duckdb", "SELECT 1"], 1, "there is no new.duckdb"),
        (["sql", "--db", ".", "SELECT 1"], 1, "not a blocksift dataset"),
        (["sql", "SELECT txet FROM documents"], 1, "txet"),
        (["export", "--where", "nonsense"], 1, "nonsense"),
        (["export", "--where", " "], 1, "the condition is empty"),
        (["export", "--out", "mock://bucket/x"], 1, "cannot write to mock://bucket/x"),
        (["extract", "ftp://a.test/"], 1, "invalid_url"),
        (["extract", "absent.html", "--url", "https://a.test/"], 1, "cannot read absent.html"),
        (["extract", "ftp://a.test/", "--url", "https://a.test/"], 2, "--url"),
    ],
)
def test_an_error_is_one_line(folder, arguments, status, message):
    done = run(folder, *arguments)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (status, "", 1)
    assert message in done.stderr and not (folder / "new.duckdb").exists()


def test_a_crawl_without_a_document_fails_but_keeps_its_rows(tmp_path):
    assert run(tmp_path, "crawl", "-", input="ftp://a.test/\n").returncode == 1
    assert run(tmp_path, "sql", "--db", "dataset", "SELECT status FROM pages").stdout == "status\ninvalid_url\n"


def test_a_pages_text_stays_text_in_every_format(folder):
    query = "SELECT text, comments, 1.5 AS n, NULL AS n FROM documents"
    printed = {form: run(folder, "sql", "--format", form, query).stdout for form in ("csv", "json", "jsonl", "table")}
    assert list(csv.reader(io.StringIO(printed["csv"])))[1] == [HOSTILE, '["Nice"]', "1.5", ""]
    row = {"text": HOSTILE, "comments": ["Nice"], "n": 1.5, "n_1": None}
    assert json.loads(printed["json"]) == [json.loads(printed["jsonl"])] == [row]
    assert '[bold]"a", \\x1b[2J\\n<b>二</b>[/]' in printed["table"]


def test_ctrl_c_ends_an_endless_query(folder):
    with started(folder, "sql", "SELECT sum(hash(range)) FROM range(100_000_000_000_000)") as process:
        until(lambda: psutil.Process(process.pid).cpu_times().user > 1)  # well past its start
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE_S) == -signal.SIGINT


def test_a_closed_pipe_ends_it_quietly(folder):
    command = [*COMMAND, "sql", "FROM range(1000000)"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"range\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize("intruder", ["store.py", "blocks.py", "scoring/__init__.py", "render/__init__.py"])
def test_a_shadowing_module_is_named_and_not_run(tmp_path, intruder):
    (tmp_path / intruder).parent.mkdir(exist_ok=True)
    (tmp_path / intruder).write_text("print('imported')")
    for command in ([*COMMAND, "sql", "SELECT 1"], [sys.executable, "-c", "from blocksift import extract"]):
        done = run(tmp_path, command=command)
        assert (done.returncode, done.stdout) == (1, "")
        assert f"{tmp_path / intruder.partition('/')[0]} hides" in done.stderr.splitlines()[-1]
