"""Reads zips from other people. No name in one is ever used as a path on this machine."""

import io
import stat
import tempfile
import unicodedata
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from mediapulse import files
from mediapulse.errors import Refusal
from mediapulse.files import Files

# Room for a team that zips its whole folder, with .git/ and a virtual environment.
MAX_INNER_BYTES = 1_000_000_000
MAX_INDEX_BYTES = 20_000_000
CHUNK = 2**20
OURS = b"Packed by MediaPulse"


@dataclass(frozen=True)
class Member:
    """A file in a zip."""

    archive: ZipFile
    info: ZipInfo

    def chunks(self) -> Iterator[bytes]:
        """Never more than the size that it declares, however it inflates."""
        name = self.info.filename
        if stat.S_ISLNK(self.info.external_attr >> 16):
            raise Refusal(f"{name} is a link, and links are not followed. Put the file itself there.")
        if self.info.flag_bits & 1:
            raise Refusal(f"{name} is protected by a password. Zip it without one.")
        # Python inflates the other methods without a limit.
        if self.info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise Refusal(f"{name} is compressed in an unusual way. Make the zip with `mediapulse submit`.")
        with _damage(name), self.archive.open(self.info) as stream:
            while chunk := stream.read(CHUNK):
                yield chunk


class _Capped(io.BufferedReader):
    """A zip's index is read in one piece, and takes ten times its size in memory."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > MAX_INDEX_BYTES:
            raise Refusal("The zip lists too many files (about 150,000 at most). Make it with `mediapulse submit`.")
        return super().read(size)


@contextmanager
def _damage(name: str) -> Iterator[None]:
    try:
        yield
    except (BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError) as error:
        raise Refusal(f"{name} is damaged or is not a zip ({error}). Send it again.") from None


def members(name: str, source: Path | Member, cleanup: ExitStack) -> dict[str, Member]:
    """The files of a zip, by path. They can be read until `cleanup` closes."""
    raw: Any = cleanup.enter_context(source.open("rb", buffering=0) if isinstance(source, Path) else _spilled(source))
    with _damage(name):
        archive = cleanup.enter_context(ZipFile(_Capped(raw)))
    found = {}
    for info in archive.infolist():
        path = _name(info).replace("\\", "/")
        parts = [part for part in path.split("/") if part not in ("", ".")]
        if parts and (".." in parts or PureWindowsPath(path).anchor):
            raise Refusal(f"{name} holds {path}, which leads out of its folder.")
        if parts and not path.endswith("/"):
            found["/".join(parts)] = Member(archive, info)
    return found


def _name(info: ZipInfo) -> str:
    """macOS and Info-ZIP write UTF-8 names without the flag that says so."""
    name = (
        info.filename if info.flag_bits & 0x800 else info.filename.encode("cp437", "replace").decode(errors="replace")
    )
    return unicodedata.normalize("NFC", name)


@contextmanager
def _spilled(member: Member) -> Iterator[IO[bytes]]:
    """A zip inside a zip, as a file without a name, since seeking in a compressed stream starts it over."""
    if member.info.file_size > MAX_INNER_BYTES:
        raise Refusal(f"{member.info.filename} is larger than the limit of {MAX_INNER_BYTES // 10**6:,} MB a zip.")
    with tempfile.TemporaryFile(buffering=0) as file:
        file.writelines(member.chunks())
        yield file


def unpack(project: Mapping[str, Member]) -> Files:
    """What `files.read` would give if the project were a folder."""
    work = {path: member for path, member in sorted(project.items()) if files.is_work(path)}
    size = 0
    for count, (path, member) in enumerate(work.items(), 1):
        size += member.info.file_size
        files.check_limits(path, member.info.file_size, count, size)
        parts = path.split("/")
        if max(len(part.encode()) for part in parts) > 255 or len(path) > 1000:
            raise Refusal(f"The name {path[:60]}... is longer than a file's name can be.")
        if clash := next((p for n in range(1, len(parts)) if (p := "/".join(parts[:n])) in work), None):
            raise Refusal(f"{clash} is both a file and a folder in the zip.")
    return {path: b"".join(member.chunks()) for path, member in work.items()}


def pack(content: Files, executable: tuple[str, ...] = ()) -> bytes:
    """The same files always give the same bytes."""
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        archive.comment = OURS
        for path, data in content.items():
            info = ZipInfo(path)
            info.create_system = 3  # Unix, so that the mode counts
            info.external_attr = (stat.S_IFREG | (0o755 if path in executable else 0o644)) << 16
            archive.writestr(info, data, ZIP_DEFLATED)
    return buffer.getvalue()


def save(path: Path, content: Files, executable: tuple[str, ...] = ()) -> None:
    """Replaces a zip that was packed here before, and no other file."""
    if path.exists() and not (path.is_file() and path.read_bytes().endswith(OURS)):
        raise Refusal(f"{path} exists, and MediaPulse did not make it. Choose another name.")
    files.replace(path, pack(content, executable))
