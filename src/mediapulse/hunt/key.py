"""A hunt's key, as Markdown for a mentor."""

from difflib import unified_diff

from mediapulse.engine.problems import place
from mediapulse.hunt_file import Hunt


def key(hunt: Hunt) -> str:
    blocks = [f"# The key to {hunt.label}"]
    for name, ticket in hunt.by_id.items():
        bug, path = ticket.bug, place(ticket.bug.path)
        fix = unified_diff(bug.text.splitlines(), hunt.clean[bug.path].splitlines(), path, path, n=2, lineterm="")
        blocks += [
            f"## {name}: {ticket.title}",
            f"> {ticket.complaint}",
            f"Cause: {', '.join(bug.causes)}, {ticket.distance} above {ticket.mart}.\nBug ({bug.kind}): {bug.name}.",
            "\n".join(["```diff", *fix, "```"]),
            *(f"A test, {place(path)}:\n\n```sql\n{text}```" for path, text in ticket.tests.items()),
        ]
    return "\n\n".join(blocks)
