"""The folder of images beside the Markdown files, and the links that lead to it."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import msgspec

from store.database.connections import explained
from store.export.image_types import inert_image
from store.renaming import move

FOLDER = "images"
INDEX = ".addresses"  # a JSON line for each saved image: the link that Markdown had for it, and its file's name
_NAME = re.compile(r"[0-9a-f]{32}\.[a-z]+")
# The Markdown writer gives an image a line of its own. A code block is matched only to be passed over.
_IMAGE_OR_CODE = re.compile(
    r"""^(?:[-> \d.]|\[\^[\w-]+\]:)*+(?:
        (?P<fence>`{3,})[^`\n]*\n(?s:.*?)^[> ]*(?P=fence)$
        | !\[(?:\\.|[^]\\])*\]\((?P<link>[^\s)]+)
    )""",
    re.MULTILINE | re.VERBOSE,
)


def image_links(markdown: str) -> Iterator[str]:
    return (found["link"] for found in _IMAGE_OR_CODE.finditer(markdown) if found["link"])


class ImageFolder:
    """Each image is there once, named by its content. As its source may be gone, only forgetting deletes one."""

    def __init__(self, markdown_folder: Path) -> None:
        self.path = markdown_folder / FOLDER
        self.names: dict[str, str] = {}  # by link
        with suppress(FileNotFoundError, NotADirectoryError):
            for line in (self.path / INDEX).read_bytes().splitlines():
                with suppress(msgspec.DecodeError, UnicodeError):  # a kill may have cut the line short
                    link, name = msgspec.json.decode(line, type=tuple[str, str])
                    if _NAME.fullmatch(name) and (self.path / name).is_file():
                        self.names[link] = name

    def save(self, link: str, body: bytes) -> bool:
        """False if the bytes are no image."""
        image = inert_image(body)
        if image is None:
            return False
        name = f"{hashlib.sha256(image.body).hexdigest()[:32]}.{image.extension}"
        with explained(f"write to {self.path}"):
            self.path.mkdir(exist_ok=True)
            if not (self.path / name).is_file():
                draft = self.path / f".{uuid4().hex}"
                try:
                    draft.write_bytes(image.body)
                    move(draft, self.path / name)
                finally:
                    draft.unlink(missing_ok=True)
            with (self.path / INDEX).open("ab") as index:
                index.write(b"\n" + msgspec.json.encode((link, name)))
        self.names[link] = name
        return True

    def keep_only(self, markdowns: Iterable[str]) -> None:
        """Deletes the saved images that none of these texts links to, by its address or by its file."""
        wanted: set[str] = set()
        for markdown in markdowns if self.names else ():
            wanted.update(_NAME.findall(markdown), (self.names.get(link, "") for link in image_links(markdown)))
        if unwanted := set(self.names.values()) - wanted:
            for name in unwanted:
                (self.path / name).unlink()
            self.names = {link: name for link, name in self.names.items() if name in wanted}
            draft = self.path / f"{INDEX}.draft"
            draft.write_bytes(b"\n".join(map(msgspec.json.encode, self.names.items())))
            move(draft, self.path / INDEX)

    def relinked(self, markdown: str) -> str:
        """For a file in a site's folder. An image that is not saved keeps its address."""

        def relink(found: re.Match[str]) -> str:
            name = self.names.get(found["link"])
            return f"{found[0].removesuffix(found['link'])}../{FOLDER}/{name}" if name else found[0]

        return _IMAGE_OR_CODE.sub(relink, markdown) if self.names else markdown
