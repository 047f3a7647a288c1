"""Notices saves by polling. Change notifications do not cross into WSL or network folders; this does."""

import time
from pathlib import Path

from mediapulse import files
from mediapulse.errors import Refusal
from mediapulse.files import Files

# Some file systems keep times to two seconds, so a second save can look like none. Recent files are reread.
COARSE_SECONDS = 2.5
SETTLE_SECONDS = 0.015


class Folder:
    def __init__(self, project: Path) -> None:
        self.project = project
        self.files: Files = {}
        self.refusal: str | None = None
        self.saved: set[str] = set()  # the files changed since the caller last cleared this
        self.pause = 0.05  # how long to wait before asking again
        self._scanned_at = 0.0
        self._stamps: dict[str, tuple[int, int, int]] = {}
        self._seen_at: dict[str, float] = {}

    def changed(self) -> bool:
        """Whether anything was saved since the last call. Waits for a save in several parts to finish."""
        changed = False
        while self._scan():
            changed = True
            time.sleep(SETTLE_SECONDS)
        return changed

    def changed_lately(self) -> bool:
        """Like `changed`, but cheap enough to ask between steps."""
        return time.monotonic() - self._scanned_at > 0.25 and self.changed()

    def _scan(self) -> bool:
        now = self._scanned_at = time.monotonic()
        try:
            stamps = {path: (s.st_mtime_ns, s.st_size, s.st_ino) for path, s in sorted(files.walk(self.project))}
            touched = {path for path in stamps if stamps[path] != self._stamps.get(path)}
            recent = touched | {path for path in stamps if now - self._seen_at.get(path, 0) < COARSE_SECONDS}
            content = {p: (self.project / p).read_bytes() if p in recent else self.files[p] for p in stamps}
        except (Refusal, OSError) as error:  # perhaps only an editor halfway through a rename
            before, self.refusal = self.refusal, str(error)
            return before != self.refusal
        touched |= {path for path in content.keys() | self.files.keys() if content.get(path) != self.files.get(path)}
        changed = bool(touched or self.refusal)
        self._seen_at = {path: now if path in touched else self._seen_at[path] for path in stamps}
        self.files, self._stamps, self.refusal = content, stamps, None
        self.saved |= touched
        # A slow folder is asked less often, so that waiting takes a tenth of a core at most.
        self.pause = min(max(0.02, 9 * (time.monotonic() - now)), 1.0) if not recent else 0.03
        return changed
