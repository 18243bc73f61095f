import zlib

import pytest

from render.sources.targets import read_sources
from tests.render.sources.archives.samples import SITE


@pytest.fixture
def notes():
    return []


@pytest.fixture
def read(tmp_path, notes):
    def read(*contents):
        paths = [tmp_path / f"{zlib.crc32(content)}.archive" for content in contents]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content)
        return {target.url.removeprefix(SITE): target for target in read_sources(paths, notes.append)}

    return read
