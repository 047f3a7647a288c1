"""Cold grading, against one cold `dbt build` of the solved project."""

from statistics import median

from measuring import Figure, cold_dbt, new_workspace, peak_megabytes, seconds

from mediapulse import files


def measure() -> list[Figure]:
    with new_workspace() as workspace:
        build = cold_dbt(workspace, "build")
        figures: list[Figure] = [("cold dbt build, seconds", build, "")]
        steps = [step for step in workspace.course.select() if not step.needs]
        every = [step.id for step in steps]

        def ratio(module: str, *arguments: str, runs: int = 3) -> float:
            return median(seconds(module, *arguments, cwd=workspace.root, ok=(0, 1)) for _ in range(runs)) / build

        seconds("mediapulse", "check", *every, cwd=workspace.root)  # a quick failure would prove nothing
        for group in workspace.course.groups:
            ids = [step.id for step in steps if step.group == group]
            figures.append((f"check {group} / dbt build", ratio("mediapulse", "check", *ids), "at most 1"))
        figures.append(
            (f"check, all {len(steps)} steps without a server", ratio("mediapulse", "check", *every), "at most 2")
        )
        figures.append(("the same, peak MB", peak_megabytes("check", *every, cwd=workspace.root), "under 600"))
        figures.append(("pytest grader/ -m group2", ratio("pytest", "grader/", "-m", "group2"), ""))

        extra = b"{% set n = 1 %} select * from {{ ref('stg_news__authors') }}"
        files.write(workspace.project, {f"models/extra/extra_{n}.sql": extra for n in range(100)})
        figures.append(("check, all, with 100 extra models", ratio("mediapulse", "check", *every, runs=1), ""))
    return figures
