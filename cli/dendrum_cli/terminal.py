"""Printing. Names and messages hold users' text, which must not become markup or drive the terminal."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import click

#: Control characters, those that reorder a line, and halves of surrogate pairs.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_PIPE_WIDTH = 10_000

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def plain(text: object) -> str:
    """The text with each such character spelled out, as in \\x1b."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def say(line: str, *, err: bool = False, **style: Any) -> None:
    click.echo(click.style(plain(line), **style) if style else plain(line), err=err)


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2))


def print_table(columns: Mapping[str, Literal["left", "right"]], rows: Iterable[Sequence[object]], wraps: str) -> None:
    """Only the column that `wraps` gives way on a narrow terminal. In a pipe, each row is one line."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for heading, side in columns.items():
        table.add_column(heading, justify=side, no_wrap=heading != wraps, overflow="fold")
    for row in rows:
        table.add_row(*(Text(plain(cell)) for cell in row))
    console = Console()
    if not console.is_terminal:
        console.width = _PIPE_WIDTH
    with console.capture() as captured:
        console.print(table)
    click.echo("\n".join(line.rstrip() for line in captured.get().splitlines()))
