"""Packs the installed MediaPulse as a wheel. It is on no package index, so whatever needs it carries a copy."""

import base64
import hashlib
from importlib.metadata import distribution
from pathlib import Path

from mediapulse import archive, files
from mediapulse.files import Files

WHEEL = b"Wheel-Version: 1.0\nGenerator: mediapulse\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def build(course: Files) -> tuple[str, bytes]:
    """The wheel's file name and content. `course` is what it bundles, laid out as in a workspace."""
    installed = distribution("mediapulse")
    stem = f"mediapulse-{installed.version}"
    code = files.read_all(Path(__file__).parent)
    content = {f"mediapulse/{path}": text for path, text in code.items() if not path.startswith("bundle/")}
    content |= {f"mediapulse/bundle/{path}": text for path, text in course.items()}
    for name in ("METADATA", "entry_points.txt"):
        content[f"{stem}.dist-info/{name}"] = (installed.read_text(name) or "").encode()
    content[f"{stem}.dist-info/WHEEL"] = WHEEL
    record = [f'"{path}",sha256={_hash(text)},{len(text)}\n' for path, text in content.items()]
    content[f"{stem}.dist-info/RECORD"] = "".join([*record, f"{stem}.dist-info/RECORD,,\n"]).encode()
    return f"{stem}-py3-none-any.whl", archive.pack(content)


def _hash(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
