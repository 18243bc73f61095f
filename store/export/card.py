"""The dataset card, which also tells Hugging Face `datasets` where each table is."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from string import Template

import xxhash
from msgspec import Struct

from store.database.connections import Connection
from store.schema import ABOUT, TABLES

CARD = "README.md"
SEAL = "\n<!-- Written by blocksift ({}). Once you edit this card, exports leave it alone. -->\n"


class Counts(Struct, frozen=True):
    """The documents that someone who uses the dataset should know about."""

    incomplete: int = 0
    opted_out: int = 0
    reservations: dict[str, int] = {}  # documents by each value in `opt_out`

    def __add__(self, other: "Counts") -> "Counts":
        reservations = dict(Counter(self.reservations) + Counter(other.reservations))
        return Counts(self.incomplete + other.incomplete, self.opted_out + other.opted_out, reservations)


def count_documents(connection: Connection, query: str) -> Counts:
    [(incomplete, opted_out)] = connection.execute(
        f"SELECT count(incomplete), count(opt_out) FROM ({query})"
    ).fetchall()
    each = f"SELECT value, count(*) FROM (SELECT unnest(list_distinct(opt_out)) AS value FROM ({query})) GROUP BY value"
    return Counts(incomplete, opted_out, dict(connection.execute(each).fetchall()))


def write_card(connection: Connection, queries: Mapping[str, str], out: Path, draft: Path) -> None:
    """Puts a new card in the draft, unless the user has written or edited the one in `out`."""
    card = out / CARD
    if card.exists() and not is_sealed(card.read_text(encoding="utf-8", errors="replace")):
        return
    rows = {
        table: connection.execute(f"SELECT count(*) FROM ({query})").fetchall()[0][0]
        for table, query in queries.items()
    }
    (draft / CARD).write_text(card_text(rows, count_documents(connection, queries["documents"])), encoding="utf-8")


def card_text(rows: Mapping[str, int], counts: Counts) -> str:
    text = Template(Path(__file__).with_name("card.md").read_text(encoding="utf-8")).substitute(
        configs="\n".join(
            f"- config_name: {table}\n  data_files: {table}/*.parquet" + "\n  default: true" * (table == "documents")
            for table, count in rows.items()
            if count or table == "documents"  # `datasets` cannot load a table without rows
        ),
        tables="\n".join(f"| `{table}` | {count:,} | {ABOUT[table]} |" for table, count in rows.items()),
        incomplete=f"{counts.incomplete:,}",
        opted_out=f"{counts.opted_out:,}",
        reservations="".join(f"\n| with `{name}` | {count:,} |" for name, count in sorted(counts.reservations.items())),
        columns="\n".join(f"| `{name}` | {comment} |" for name, _, comment in TABLES["documents"]),
    )
    return _sealed(text)


def _sealed(text: str) -> str:
    return text + SEAL.format(xxhash.xxh32_hexdigest(text.encode()))


def is_sealed(card: str) -> bool:
    return card == _sealed(card.rpartition(SEAL.partition("{")[0])[0])
