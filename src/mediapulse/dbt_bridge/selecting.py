"""Asks dbt's own selector machinery what a pull request would build."""

from pathlib import Path
from types import SimpleNamespace
from typing import Any

from dbt.compilation import Linker
from dbt.graph.graph import Graph
from dbt.graph.selector import NodeSelector
from dbt_common.events.contextvars import task_contextvars

from mediapulse.dbt_bridge.parsing import Parsed, Parser
from mediapulse.files import Files, digest
from mediapulse.nodes import Fault

BUILT = ("model", "seed", "snapshot", "test", "unit_test")


class Selections:
    """The projects that it selects from are the course's own, few and small, so their parses are kept."""

    def __init__(self, scratch: Path) -> None:
        scratch.mkdir()
        self.parser = Parser(scratch, lambda path: None)  # of its own, to leave the trainee's saved parses alone
        self.parsed: dict[str, Parsed] = {}

    def select(self, owner: Parsed, name: str, before: Files, after: Files) -> list[str]:
        """What `dbt build --selector NAME --state BEFORE` runs in `after`, with the selectors of `owner`."""
        old, new = self._parse(before), self._parse(after)
        self.parser.activate(new)  # `path:` looks at the files
        linker = Linker()
        linker.link_graph(new.manifest)
        state: Any = SimpleNamespace(manifest=old.manifest, results=None, sources=None, sources_current=None)
        try:
            with task_contextvars(project_root=str(self.parser.root)):
                chosen = NodeSelector(Graph(linker.graph), new.manifest, state).get_selected(
                    owner.config.get_selector(name)
                )
        except Exception as error:
            raise Fault(str(error), "selectors.yml") from None
        return sorted(node_id for node_id in chosen if node_id.partition(".")[0] in BUILT)

    def _parse(self, files: Files) -> Parsed:
        key = digest(files)
        if key not in self.parsed:
            self.parsed[key] = self.parser.parse(files, "dev", {})
        return self.parsed[key]
