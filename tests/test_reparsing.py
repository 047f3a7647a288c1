"""A warm grader starts from its last parse. What a file no longer says must not linger."""

import pytest

from mediapulse import files

SOURCE = "sources: [{name: %s, config: {enabled: %s}, tables: [{name: lingering}]}]"
EXPOSURE = "exposures: [{name: %s_lingering, type: ml, owner: {name: Zoe}}]"


@pytest.mark.parametrize(
    ("saves", "left"),
    [
        ([SOURCE % ("old", "true"), SOURCE % ("new", "true")], ["source.mediapulse.new.lingering"]),
        ([SOURCE % ("old", "false"), SOURCE % ("new", "true")], ["source.mediapulse.new.lingering"]),
        ([EXPOSURE % "old", EXPOSURE % "new"], ["exposure.mediapulse.new_lingering"]),
    ],
)
def test_a_renamed_entry_is_gone(saves, left, grader):
    grader.parse(files.starter())
    for text in saves:
        manifest = grader.parse(files.starter() | {"models/own.yml": text.encode()})
    assert [node.id for node in manifest.all if "lingering" in node.id] == left
