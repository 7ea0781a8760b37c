"""Standard output carries results, always as UTF-8; standard error carries all else."""

import sys

import click


def emit(result: str | bytes) -> None:
    view = memoryview(result.encode() if isinstance(result, str) else result)
    while view:  # an unbuffered stream may take only a part
        view = view[sys.stdout.buffer.write(view) :]
    sys.stdout.buffer.flush()


def note(message: str) -> None:
    """Print one line. A file's name cannot add another, or send codes to the terminal."""
    click.echo("".join(c if c >= " " and c != "\x7f" else repr(c)[1:-1] for c in message), err=True)


def score_table(rows: dict[str, dict[str, float | None]]) -> str:
    width = max(map(len, rows))
    lines = [f"{'':{width}}  precision     recall         F1   accuracy   typed F1"]
    for name, scores in rows.items():
        cells = (f"{'-' if value is None else f'{value:.4f}':>11}" for value in scores.values())
        lines.append(f"{name:{width}}{''.join(cells)}")
    return "\n".join(lines) + "\n"
