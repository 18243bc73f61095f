"""What a crawl has learned, kept up to date while that crawl goes on."""

import threading
from contextlib import suppress
from pathlib import Path

from blocks.errors import BlocksiftError
from blocks.impurities import Impurity
from blocksift.api.learned import Learned
from blocksift.messages import logger
from store.choices import read_choices
from store.database.connections import BusyError, read
from store.database.saved_choices import stored_choices
from store.database.site_learning import all_impurities


class LiveLearned(Learned):
    """A copy in memory. A reader blocks the crawl, so the file is opened once for each change and not each page."""

    def __init__(self, db: Path) -> None:
        super().__init__(db)
        self._lock = threading.Lock()
        self._version: list[tuple[int, int, int]] = []
        self._load(wait=True)

    def impurities(self, site: str) -> list[Impurity]:
        return self._impurities.get(site, [])

    def refresh(self) -> None:
        """Reads the crawl again if it has changed. While it cannot be read, the last copy stays in use."""
        with self._lock:
            if _version(self.db) == self._version:
                return
            try:
                self._load(wait=False)
            except BusyError:
                pass
            except BlocksiftError as error:
                self._version = _version(self.db)
                logger.warning("%s; what was learned earlier still applies", error)

    def _load(self, wait: bool) -> None:
        version = _version(self.db)  # taken first, so that a change during the reading is noticed next time
        with read(self.db, logger.warning, wait=wait) as connection:
            self._impurities = all_impurities(connection)
            self.choices = read_choices(self.db) if self.db.is_dir() else stored_choices(connection)
        self._version = version


def _version(db: Path) -> list[tuple[int, int, int]]:
    """Differs after any write to a database, or any export to a dataset."""
    found = []
    for path in (db, Path(f"{db}.wal"), db / "impurities", db / "documents"):
        with suppress(OSError):
            status = path.stat()
            found.append((status.st_ino, status.st_size, status.st_mtime_ns))
    return found
