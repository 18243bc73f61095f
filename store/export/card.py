"""The dataset card, which also tells Hugging Face `datasets` where each table is."""

from collections.abc import Mapping
from pathlib import Path
from string import Template

import xxhash

from store.database.connections import Connection
from store.schema import ABOUT, TABLES

CARD = "README.md"
SEAL = "\n<!-- Written by blocksift ({}). Once you edit this card, exports leave it alone. -->\n"


def write_card(connection: Connection, queries: Mapping[str, str], out: Path, staging: Path) -> None:
    card = out / CARD
    if card.exists() and not is_sealed(card.read_text(encoding="utf-8", errors="replace")):
        return
    counts = {
        table: connection.execute(f"SELECT count(*) FROM ({query})").fetchall()[0][0]
        for table, query in queries.items()
    }
    draft = staging / CARD
    draft.write_text(card_text(counts), encoding="utf-8")
    draft.replace(card)


def card_text(counts: Mapping[str, int]) -> str:
    text = Template(Path(__file__).with_name("card.md").read_text(encoding="utf-8")).substitute(
        configs="\n".join(
            f"- config_name: {table}\n  data_files: {table}/*.parquet" + "\n  default: true" * (table == "documents")
            for table, count in counts.items()
            if count or table == "documents"  # `datasets` cannot load a table without rows
        ),
        tables="\n".join(f"| `{table}` | {count:,} | {ABOUT[table]} |" for table, count in counts.items()),
        columns="\n".join(f"| `{name}` | {comment} |" for name, _, comment in TABLES["documents"]),
    )
    return _sealed(text)


def _sealed(text: str) -> str:
    return text + SEAL.format(xxhash.xxh32_hexdigest(text.encode()))


def is_sealed(card: str) -> bool:
    return card == _sealed(card.rpartition(SEAL.partition("{")[0])[0])
