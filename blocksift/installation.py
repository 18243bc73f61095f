"""Notices when another project or a user's file shadows one of our packages, whose names are common ones."""

from importlib.util import find_spec
from pathlib import Path

LANDMARKS = {"blocks": "segment.py", "render": "target.py", "scoring": "decision.py", "store": "schema.py"}


def find_clash() -> str | None:
    """A message that names what shadows a package, if anything does."""
    home = Path(__file__).resolve().parent.parent
    for name, landmark in LANDMARKS.items():
        spec = find_spec(name)
        found = Path(spec.origin).resolve() if spec and spec.origin else None
        if found is None or (found.parent == home / name and not (home / name / landmark).exists()):
            return (
                f"blocksift's package `{name}` is missing, perhaps through another project of that name: "
                "reinstall blocksift in a virtual environment of its own"
            )
        if found.parent != home / name:
            intruder = found.parent if found.name == "__init__.py" else found
            return (
                f"{intruder} hides blocksift's own package `{name}`: rename or uninstall it, or run from another folder"
            )
    return None
