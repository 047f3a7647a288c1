"""Bug hunts: a working project with planted bugs, and one ticket for each. See docs/hunts.md."""
