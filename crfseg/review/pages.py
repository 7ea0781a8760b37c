"""What the HTML pages share: their frame, and how they are saved."""

import html
import json
import re
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..plumbing.arrays import to_string
from ..plumbing.files import PathLike, replacing, require_output
from ..text.kinds import KINDS
from ..text.lexicon import fold

_GENERATOR = '<meta name="generator" content="crfseg">'
# Whatever a text holds, the page can load nothing and send nothing.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'"
_IMPORT = re.compile(r'(?m)^import [^;]* from "./(\w+).js";\n')


def asset(name: str) -> str:
    return (Path(__file__).parent / name).read_text(encoding="utf-8")


def require_replaceable(path: PathLike, inputs: list[PathLike]) -> None:
    require_output(path, inputs)
    if Path(path).is_file():
        with Path(path).open("rb") as file:
            if (head := file.read(200)) and _GENERATOR.encode() not in head:
                raise InputError(
                    f"{path} exists and is not a crfseg page: delete it, or name another"
                )


def bundled_script(entry: str) -> str:
    """Return a module and all that it imports as one script, since a page is one file.

    The modules then share a scope, so their top-level names must differ. The tables of the kinds
    of span and of the forms of characters go before it.
    """
    modules: dict[str, str] = {}

    def add(name: str) -> None:
        source = asset(f"scripts/{name}.js")
        for imported in _IMPORT.findall(source):
            if imported not in modules:
                add(imported)
        modules[name] = re.sub("(?m)^export ", "", _IMPORT.sub("", source))

    add(entry)
    kinds = {k.name: vars(k) | {"signs": k.signs and k.signs.forms} for k in KINDS.values()}
    script = f'<script>\n"use strict";\n{"".join(modules.values())}</script>\n'
    return json_element("kinds", kinds) + json_element("forms", _forms()) + script


def _forms() -> list[str]:
    """Return each variant character, and then what each is folded to, for searching."""
    codes = np.arange(0x2000, 0x32000)
    forms = codes[fold(codes) != codes]
    return [to_string(forms), to_string(fold(forms))]


def json_element(name: str, value: object) -> str:
    """With no < left in it, no text can close the element."""
    data = json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    return f'<script type="application/json" id="{name}">{data}</script>\n'


def whole_page(title: str, body: str, *, connect: str = "'none'") -> str:
    return (
        f'<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">\n{_GENERATOR}\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}; connect-src {connect}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{html.escape(title)}</title>\n<style>\n{asset('pages.css')}</style>\n{body}</html>\n"
    )


def save_page(path: PathLike, title: str, body: str) -> None:
    with replacing(path) as file:
        file.write(whole_page(title, body).encode("utf-8", "backslashreplace"))
