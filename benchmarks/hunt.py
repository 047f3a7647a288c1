"""Writing and grading bug hunts, against one cold `dbt build` of the solved project."""

from statistics import median

from measuring import Figure, cold_dbt, new_workspace, seconds


def measure() -> list[Figure]:
    with new_workspace() as workspace:
        build, folder = cold_dbt(workspace, "build"), workspace.root.parent

        def write(name: str, *options: str) -> float:
            return seconds("mediapulse", "hunt", name, *options, cwd=folder) / build

        usual = [write(f"usual{seed}", "--seed", str(seed)) for seed in range(1, 11)]
        every = [f"--group={group}" for group in workspace.course.groups]
        wide = [write(f"wide{seed}", "--seed", str(seed), "--difficulty=hard", *every) for seed in range(1, 4)]
        largest = write("largest", "--seed=1", "--bugs=10", *every)
        checks = [seconds("mediapulse", "check", cwd=folder / f"usual{seed}", ok=(1,)) for seed in range(1, 4)]
    return [
        ("writing a hunt / dbt build, median of 10 seeds", median(usual), "at most 2"),
        ("the same, slowest", max(usual), "at most 2"),
        ("a hard hunt over all groups, slowest of 3", max(wide), "at most 2"),
        ("10 bugs over all groups", largest, ""),
        ("cold check of a new hunt, median of 3", median(checks) / build, ""),
    ]
