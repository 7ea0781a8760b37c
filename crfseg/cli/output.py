"""Standard output carries results, always as UTF-8; standard error carries all else."""

import sys

import click


def emit(result: str | bytes) -> None:
    if isinstance(result, bytes) and result.startswith(b"PK\x03\x04") and sys.stdout.isatty():
        raise click.UsageError("the result is a Word or EPUB file: name one with -o")
    view = memoryview(result.encode() if isinstance(result, str) else result)
    while view:  # an unbuffered stream may take only a part
        view = view[sys.stdout.buffer.write(view) :]
    sys.stdout.buffer.flush()


def note(message: str) -> None:
    """Print one line. A file's name cannot add another, or send codes to the terminal."""
    click.echo("".join(c if c >= " " and c != "\x7f" else repr(c)[1:-1] for c in message), err=True)


def score_table(rows: dict[str, dict[str, float | None]]) -> str:
    width, names = max(map(len, rows)), list({name: 0 for row in rows.values() for name in row})
    titles = {name: name.replace("_", " ").replace("f1", "F1") for name in names}

    def line(label: str, cells: dict[str, str]) -> str:
        shown = (cells.get(name, "-").rjust(max(len(name) + 2, 11)) for name in names)
        return f"{label:{width}}{''.join(shown)}\n"

    return line("", titles) + "".join(
        line(label, {name: f"{value:.4f}" for name, value in row.items() if value is not None})
        for label, row in rows.items()
    )
