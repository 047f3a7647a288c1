"""`mediapulse lab`."""

import os
import secrets
from importlib.metadata import requires
from importlib.util import find_spec
from typing import Annotated, Any

import typer

from mediapulse import terminal
from mediapulse.cli.app import DATA, app
from mediapulse.errors import Refusal
from mediapulse.workspace import Workspace

LOOPBACK = "127.0.0.1"
FIRST = "notebooks/01_raw_data.ipynb"


def _without_news(_: object, page: dict[str, Any]) -> dict[str, Any]:
    """Or a question about Jupyter's news covers a corner of the first notebook."""
    return page | {"disabledExtensions": [*page["disabledExtensions"], "@jupyterlab/apputils-extension:announcements"]}


@app.command(rich_help_panel=DATA)
def lab(
    port: Annotated[int, typer.Option(metavar="N", min=1, max=65535, help="Or the next free one.")] = 8888,
    browser: Annotated[bool, typer.Option(help="Open a browser, or only print the address.")] = True,
) -> None:
    """Open the notebooks in JupyterLab, for this computer only. Ctrl+C stops it."""
    workspace = Workspace.here()
    if not (find_spec("jupyterlab") and find_spec("matplotlib")):
        extra = [f'"{line.partition(";")[0]}"' for line in requires("mediapulse") or () if line.endswith("'lab'")]
        raise Refusal(
            "The notebooks need the `lab` extra, which is not installed. In MediaPulse's environment, run:\n\n"
            f"  pip install {' '.join(extra)}\n\n"
            "With uv, in a checkout: `uv sync --extra lab`."
        )
    if not (workspace.root / "notebooks").is_dir():
        raise Refusal(
            f"{workspace.root / 'notebooks'} is missing. Copy it from a new workspace (`mediapulse init DIR`)."
        )
    # The kernel must be this Python, even if the user has installed another one called python3.
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    from jupyterlab.labapp import LabApp

    page = f"/lab/tree/{FIRST if (workspace.root / FIRST).is_file() else 'notebooks'}"
    token = secrets.token_hex(24)
    # These outrank the user's own Jupyter settings. Run in this process, the token is in no process list.
    settings = {
        "ServerApp.ip": LOOPBACK,
        "ServerApp.port": port,
        "IdentityProvider.token": token,
        "ServerApp.allow_root": True,  # containers often have no other user
        "Application.log_level": "ERROR",
        "MappingKernelManager.transport_encryption": "auto",
        "ServerApp.root_dir": workspace.root,
        "ServerApp.open_browser": browser,
        "LabApp.open_browser": browser,
        "LabApp.default_url": page,
        # Nothing here needs the network.
        "LabApp.news_url": None,
        "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "LabApp.extension_manager": "readonly",
    }
    server = LabApp.initialize_server([f"--{name}={value}" for name, value in settings.items()])
    server.web_app.settings["page_config_hook"] = _without_news
    # Jupyter's own log hides a token that it was given.
    terminal.show(
        f"JupyterLab is at http://{LOOPBACK}:{server.port}{page}?token={token}",
        "Anybody on this computer who has that address can run code as you. Ctrl+C stops it.",
    )
    server.start()
