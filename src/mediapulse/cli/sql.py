"""`mediapulse sql`."""

from typing import Annotated

import typer

from mediapulse import terminal
from mediapulse.cli.app import DATA, app
from mediapulse.workspace import Workspace


@app.command(rich_help_panel=DATA)
def sql(
    query: Annotated[str | None, typer.Argument(help="SQL, with {{ ref() }} and {{ source() }} if you like.")] = None,
    limit: Annotated[int, typer.Option(metavar="N", min=1, max=100_000, help="Show this many rows.")] = 40,
) -> None:
    """Query your warehouse. With no query: list its tables."""
    from rich import box
    from rich.table import Table
    from rich.text import Text

    from mediapulse import query as queries

    result = queries.run(Workspace.here(), query, limit + 1)
    rows = result.rows[:limit] if query else result.rows
    out = terminal.console()
    table = Table(box=box.SIMPLE_HEAD if out.is_terminal else None, show_edge=False, pad_edge=False)
    for name in result.columns:
        is_number = any(kind in result.columns[name] for kind in ("int", "decimal", "double", "float"))
        table.add_column(Text(terminal.safe(name)), justify="right" if is_number else "left", overflow="fold")
    for row in rows:
        cells = (Text("NULL", "dim") if value is None else Text(terminal.safe(str(value))) for value in row.values())
        table.add_row(*(terminal.for_encoding(cell, out.encoding) for cell in cells))
    if not out.is_terminal:
        out.width = 10_000  # a pipe has no edge to wrap at
    out.print(table, soft_wrap=False)
    counted = f"{len(rows)} row{'' if len(rows) == 1 else 's'}"
    terminal.show(Text(f"The first {counted}. --limit shows more." if len(rows) < len(result) else counted, "dim"))
