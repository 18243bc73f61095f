"""What the released schemas held. It imports neither DuckDB nor Arrow."""

import tomllib
from collections import defaultdict
from pathlib import Path
from typing import Any

from store.schema import SCHEMA_VERSION, TABLES

_RELEASED = tomllib.loads(Path(__file__).with_name("released.toml").read_text(encoding="utf-8"))


def released_columns(version: int) -> dict[str, list[str]]:
    """By table, the columns that blocksift gave a store of this schema."""
    if version == SCHEMA_VERSION:
        return {table: [name for name, _, _ in columns] for table, columns in TABLES.items()}
    tables: defaultdict[str, list[str]] = defaultdict(list)
    for each in range(1, version + 1):
        for table, names in _RELEASED[str(each)].items():
            tables[table] += names.split()
    return dict(tables)


def upgrade_sql(name: str) -> str:
    return (Path(__file__).parent / "sql" / f"{name}.sql").read_text(encoding="utf-8")


def current_options(options: dict[str, Any]) -> dict[str, Any]:
    """A crawl's saved options, less `--scripts auto`, which 0.2.0 had."""
    return {name: value for name, value in options.items() if (name, value) != ("scripts", "auto")}


def schema_1_file_names(manifest: str) -> list[str] | None:
    """Its manifest had only the files' names, one to a line. None for any later one."""
    return None if manifest.startswith("{") else manifest.splitlines()
