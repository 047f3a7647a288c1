"""Every notebook is valid, reads well as committed, and runs without touching its workspace.

To refresh a notebook's outputs: `jupyter execute --inplace notebooks/NAME.ipynb`.
"""

import importlib
import os
import re

import pytest

from mediapulse import files
from mediapulse.course import BUNDLE

need = importlib.import_module if os.environ.get("MEDIAPULSE_SKIP_NOTHING") else pytest.importorskip
nbformat, nbclient = need("nbformat"), need("nbclient")

NOTEBOOKS = sorted((BUNDLE / "notebooks").glob("*.ipynb"))
MACHINE_PATH = re.compile(r"/(tmp|home|root|work|Users|var/folders)/|site-packages|\b[A-Z]:\\\\\w{2,}\\")
every_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def results(notebook):
    """The tables that the prose talks about. A cell that is tagged `varies` is left out."""
    cells = [cell for cell in code_cells(notebook) if "varies" not in cell.metadata.get("tags", ())]
    return [out.data["text/plain"] for cell in cells for out in cell.outputs if out.output_type == "execute_result"]


def assert_reads_well(notebook):
    outputs = [output for cell in code_cells(notebook) for output in cell.outputs]
    assert outputs
    assert not [output for output in outputs if output.output_type == "error"]
    texts = [output.get("text", "") for output in outputs]
    texts += [text for output in outputs for kind, text in output.get("data", {}).items() if kind != "image/png"]
    assert not MACHINE_PATH.findall(str(texts))


@every_notebook
def test_is_valid_listed_and_committed_with_the_outputs_of_one_run(path):
    notebook = nbformat.read(path, as_version=nbformat.NO_CONVERT)
    nbformat.validate(notebook)
    assert notebook.metadata.kernelspec.name == "python3"
    counts = [cell.execution_count for cell in code_cells(notebook)]
    assert counts == list(range(1, len(counts) + 1))
    assert_reads_well(notebook)
    assert "stderr" not in [output.get("name") for cell in code_cells(notebook) for output in cell.outputs]
    assert f"({path.name})" in (path.parent / "README.md").read_text(encoding="utf-8")


@every_notebook
def test_gives_its_committed_results_and_leaves_the_workspace_alone(path, workspace):
    before = files.read_all(workspace.root)
    notebook = nbformat.read(path, as_version=4)
    committed = results(notebook)
    where = {"metadata": {"path": str(workspace.root / "notebooks")}}
    nbclient.NotebookClient(notebook, timeout=600, resources=where).execute()
    assert_reads_well(notebook)
    assert results(notebook) == committed
    assert files.read_all(workspace.root) == before
