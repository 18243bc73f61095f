"""Joins ES modules into one classic script by their imports, so that running them needs no Node and no build step.

Each module keeps a scope of its own, and runs once, after those that it imports. This reads the forms that our
formatter writes at the start of a line, and refuses all others:

    import { a, b } from "./other.js";
    import "./other.js";
    export const a = ...;    export const { a, b } = ...;    export [async] function[*] a    export class A
"""

import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path

# Modules whose values come from Python: for each specifier, a function that gives the value of an imported name.
Provided = Mapping[str, Callable[[str], object]]

_IMPORT = re.compile(r'^import (?:\{([\w$\s,]*)\} from )?"([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:const|class|(?:async )?function\*?) ([\w$]+|\{[\w$\s,]*\}))", re.MULTILINE)
_OTHER_FORM = re.compile(r"^(?:import|export)\b.*", re.MULTILINE)
_COMMENT = re.compile(r"^ *(?://[^\n]*|/\*\*.*?\*/)", re.MULTILINE | re.DOTALL)
_NAME = re.compile(r"[\w$]+")


def link(entry: Path, provided: Provided) -> str:
    """One statement that runs the module. It has no comments or indentation, which would travel with every page."""
    exports: dict[Path, list[str]] = {}  # of the modules that are linked so far, in the order in which they run
    scopes: list[str] = []

    def add(path: Path, importers: tuple[Path, ...]) -> None:
        if path in importers:
            raise ValueError(f"these import each other: {', '.join(each.name for each in importers)}")
        if path in exports:
            return

        def bind(statement: re.Match[str]) -> str:
            names, specifier = _NAME.findall(statement[1] or ""), statement[2]
            if specifier in provided:
                return "".join(f"const {name} = {json.dumps(provided[specifier](name))};" for name in names)
            add(other := (path.parent / specifier).resolve(), (*importers, path))
            if missing := [name for name in names if name not in exports[other]]:
                raise ValueError(f"{path.name} imports {missing[0]}, which {other.name} does not export")
            return f"const {{{','.join(names)}}} = ${list(exports).index(other)};"

        source = _IMPORT.sub(bind, _COMMENT.sub("", path.read_text("utf-8")))
        exported = _NAME.findall(" ".join(_EXPORT.findall(source)))
        source = _EXPORT.sub("", source)
        if other_form := _OTHER_FORM.search(source):
            raise ValueError(f"{path.name} has a form that cannot be linked: {other_form[0]}")
        body = "\n".join(filter(None, map(str.strip, source.split("\n"))))
        # The parentheses tell V8 that the function runs at once, so it is parsed only once.
        scopes.append(f"const ${len(exports)} = (function () {{\n{body}\nreturn {{{','.join(exported)}}};\n}})();\n")
        exports[path] = exported

    add(entry.resolve(), ())
    return f'(function () {{\n"use strict";\n{"".join(scopes)}}})();'
