"""A small site of our own, and ways to run the command on it."""

import os
import random
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil

PLEA = "Follow us and share this article, and scan the QR code to subscribe."
WORDS = "river stone bridge lantern harvest window garden copper valley morning thread market winter sail oak".split()
COMMAND = [sys.executable, "-m", "blocksift"]
# With these the tests hold whatever the model makes of pages so plain.
CHOSEN = ["--keep", ".story", "--drop", "nav, footer, h1"]
PATIENCE_S = 180


def paragraphs(name):
    chance = random.Random(name)
    sentences = [f"The {' '.join(chance.choices(WORDS, k=9))}, and the {name} of it all." for _ in range(12)]
    return [" ".join(sentences[start::4]) for start in range(4)]


def article(name, *, ending=PLEA, extra="", head=""):
    body = "".join(f"<p>{text}</p>" for text in paragraphs(name))
    return f"""<!doctype html><html lang="en"><title>On {name}</title>{head}
        <meta property="article:published_time" content="2024-03-01">
        <nav><a href="/">Home</a> <a href="/about">About</a> <a href="/letter">Newsletter</a></nav>
        <article><h1>On {name}</h1><div class="story">{body}{extra}<p>{ending}</p></div></article>
        <footer>Copyright 2024</footer></html>"""


def product_page(name, price, extra=""):
    return f"""<!doctype html><html lang="en"><title>{name} | Wickworks</title>
        <nav><a href="/">Wickworks</a></nav>
        <main><div><h1>{name}</h1><p class="price">{price}</p>{extra}<button>Add to cart</button></div>
        <h2>Description</h2><p>{paragraphs(name)[0]}</p></main><footer>Copyright 2024</footer></html>"""


def run(folder, *arguments, command=COMMAND, **options):
    return subprocess.run(
        [*command, *map(str, arguments)], cwd=folder, capture_output=True, text=True, timeout=PATIENCE_S, **options
    )


@contextmanager
def started(folder, *arguments):
    with subprocess.Popen([*COMMAND, *arguments], cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def dies_unless_told(failure=None):
    """A task for a worker process, which has to import it."""
    return failure or os._exit(9)


def descendants(pid=None):
    return set(psutil.Process(pid).children(recursive=True))


def alive(processes):
    def is_alive(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return list(filter(is_alive, processes))
