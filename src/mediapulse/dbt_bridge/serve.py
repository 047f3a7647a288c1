"""The worker process: holds dbt warm and answers calls that arrive on standard input."""

import gc
import os
import pickle
import queue
import shutil
import sys
import threading
import traceback
from pathlib import Path
from typing import Any, BinaryIO

from mediapulse.files import Files
from mediapulse.nodes import Fault, Node

KEPT_PROJECTS = 4


def listen(calls: "queue.Queue[Any]", scratch: Path) -> None:
    """Standard input closes when the parent ends, however it ends. Then so does this process."""
    try:
        while True:
            calls.put(pickle.load(sys.stdin.buffer))
    finally:
        os.chdir(scratch.parent)
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(0)


class Server:
    def __init__(self, scratch: Path, replies: BinaryIO) -> None:
        # Imported here, so that the listener is already watching during these slow seconds.
        from dbt_common.context import set_invocation_context

        from mediapulse.dbt_bridge import guards, parsing, reach, running, selecting, shortcuts

        set_invocation_context(os.environ)
        running.new_invocation()
        self.parsing, self.running = parsing, running
        self.replies = replies
        self.parser = parsing.Parser(scratch, lambda path: self.reply("at", path))
        self.selections = selecting.Selections(scratch / "selections")
        self.parsed: dict[str, Any] = {}
        self.bench: running.Bench | None = None
        self.databases = running.Databases(scratch / "seeds")
        shortcuts.install()
        reach.install()
        guards.install(scratch, writable=self.parser.root / "target")

    def reply(self, kind: str, value: Any) -> None:
        self.replies.write(pickle.dumps((kind, value)))
        self.replies.flush()

    def _parsed(self, key: str, files: Files, target: str, variables: dict[str, Any]) -> Any:
        self.parsed[key] = self.parsed.pop(key, None) or self.parser.parse(files, target, variables)
        for old in list(self.parsed)[:-KEPT_PROJECTS]:
            del self.parsed[old]
        return self.parsed[key]

    def parse(self, *project: Any) -> list[Node]:
        try:
            return list(self._parsed(*project).nodes)
        finally:
            if self.bench:  # a parse takes over dbt's global state
                self.bench.resume()

    def open(self, *project: Any) -> None:
        self.close()
        self.bench = self.running.Bench(self.parser, self._parsed(*project), self.databases)

    def switch(self, *project: Any) -> None:
        assert self.bench
        self.bench.switch(self._parsed(*project))

    def selectors(self, project: tuple[Any, ...]) -> dict[str, bool]:
        """Whether each selector is the default. Like `open`, this ends the sandbox before it."""
        self.close()
        return {name: bool(entry["default"]) for name, entry in self._parsed(*project).config.selectors.items()}

    def select(self, project: tuple[Any, ...], name: str, before: Files, after: Files) -> list[str]:
        self.close()
        return self.selections.select(self._parsed(*project), name, before, after)

    def close(self) -> None:
        if self.bench:
            self.bench.close()
        self.bench = None

    def answer(self, name: str, arguments: tuple[Any, ...], options: dict[str, Any]) -> None:
        try:
            self.reply("done", getattr(self if hasattr(self, name) else self.bench, name)(*arguments, **options))
        except Fault as fault:
            self.reply("raise", fault)
        except Exception:
            self.reply("crash", traceback.format_exc())


def main(scratch: Path) -> None:
    # Replies get the real standard output; whatever a project prints goes nowhere.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    calls: queue.Queue[Any] = queue.Queue()
    threading.Thread(target=listen, args=(calls, scratch), daemon=True).start()
    gc.disable()
    server = Server(scratch, replies)
    # dbt's modules never become garbage, and scanning them again and again costs a third of the time.
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()
    server.reply("ready", None)
    while True:
        server.answer(*calls.get())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
