"""What the HTML pages share: their frame, and how they are saved."""

import html
from pathlib import Path

from ..errors import InputError
from ..plumbing.files import PathLike, replacing, require_output

_GENERATOR = '<meta name="generator" content="crfseg">'
# Whatever a text holds, the page can load nothing and send nothing.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'"


def asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def require_replaceable(path: PathLike, inputs: list[PathLike]) -> None:
    require_output(path, inputs)
    if Path(path).is_file():
        with Path(path).open("rb") as file:
            if (head := file.read(200)) and _GENERATOR.encode() not in head:
                raise InputError(
                    f"{path} exists and is not a crfseg page: delete it, or name another"
                )


def save_page(path: PathLike, title: str, body: str) -> None:
    page = (
        f'<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">\n{_GENERATOR}\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{html.escape(title)}</title>\n<style>\n{asset('pages.css')}</style>\n{body}</html>\n"
    )
    with replacing(path) as file:
        file.write(page.encode("utf-8", "backslashreplace"))
