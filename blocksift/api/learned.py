"""What an earlier crawl gives to `extract`: its choices, and the impurities of its sites."""

from pathlib import Path

from blocks.impurities import Impurity
from blocksift.messages import logger
from store.choices import read_choices
from store.database.site_learning import read_impurities


class Learned:
    def __init__(self, db: Path) -> None:
        self.db = db
        self.choices = read_choices(db, logger.warning)
        self._impurities: dict[str, list[Impurity]] = {}

    def impurities(self, site: str) -> list[Impurity]:
        if site not in self._impurities:
            self._impurities[site] = read_impurities(self.db, site, logger.warning)
        return self._impurities[site]
