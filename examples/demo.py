"""Serves the example sites on loopback, crawls them into demo/, and shows what came of it. `make run` runs this."""

import csv
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SITES = Path(__file__).resolve().parent / "site"
FOLDER = Path("demo")
DATABASE = FOLDER / "crawl.duckdb"

QUESTIONS = {
    "The documents": "SELECT site, title, published, left(text, 40) AS opening FROM documents ORDER BY site, published",
    "What each site repeats inside its articles, now removed": "SELECT site, pages, text FROM impurities ORDER BY ALL",
}


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def write_list(path: Path, port: int) -> None:
    """Both sites share one address here, so the list's `site` column tells them apart."""
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = csv.writer(file)
        rows.writerow(["url", "site"])
        for page in sorted(SITES.glob("*/*.html")):
            rows.writerow([f"http://127.0.0.1:{port}/{page.parent.name}/{page.name}", page.parent.name])


def forget_last_demo() -> None:
    """The port differs from run to run, and the last run's pages would stay as rows of their own."""
    for path in FOLDER.glob(f"{DATABASE.name}*"):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()


def blocksift(*arguments: str | Path) -> None:
    command = Path(sys.executable).with_name("blocksift")
    if status := subprocess.run([command, *arguments]).returncode:
        sys.exit(status)


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    forget_last_demo()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=SITES)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        write_list(FOLDER / "urls.csv", server.server_port)
        blocksift("crawl", FOLDER / "urls.csv", "--db", DATABASE, "--out", FOLDER / "dataset")
        server.shutdown()
    for heading, query in QUESTIONS.items():
        print(f"\n{heading}:", flush=True)
        blocksift("sql", "--db", DATABASE, query)
    print(f'\nAsk your own: .venv/bin/blocksift sql --db {DATABASE} "SELECT markdown FROM documents LIMIT 1"')


if __name__ == "__main__":
    main()
