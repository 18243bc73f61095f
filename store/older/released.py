"""What the released schemas held. It imports neither DuckDB nor Arrow."""

from pathlib import Path
from typing import Any


def upgrade_sql(name: str) -> str:
    return (Path(__file__).parent / "sql" / f"{name}.sql").read_text(encoding="utf-8")


def current_options(options: dict[str, Any]) -> dict[str, Any]:
    """A crawl's saved options, less `--scripts auto`, which 0.2.0 had."""
    return {name: value for name, value in options.items() if (name, value) != ("scripts", "auto")}


def schema_1_file_names(manifest: str) -> list[str] | None:
    """Its manifest had only the files' names, one to a line. None for any later one."""
    return None if manifest.startswith("{") else manifest.splitlines()
