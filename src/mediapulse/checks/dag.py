"""Has Airflow run the trainee's DAG, with stand-ins for the steps, and judges what it did."""

import atexit
import shutil
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path

from mediapulse.capstone import child, dags
from mediapulse.capstone.dags import Report, Trial
from mediapulse.capstone.steps import ORDER
from mediapulse.checks.lesson import paragraphs
from mediapulse.errors import Failure

_airflow = child.Child()  # it takes seconds to start, so it stays for the next DAG
atexit.register(_airflow.close)


def rehearse(folder: Path) -> None:
    scratch = _airflow.started()
    shutil.rmtree(scratch / "project", ignore_errors=True)
    project = shutil.copytree(folder, scratch / "project")
    try:
        _airflow.call(dags.rehearse, project, scratch / "airflow", judge, seconds=dags.SECONDS)
    except child.Raised as error:
        raise Failure(f"Airflow cannot load the DAG.\n\n{error}") from None


def judge(report: Report) -> None:
    """Runs in the child: first on the settings, then after each trial."""
    if not report.trials:
        _settings(report)
    elif report.trials[-1].failing:
        _stops(report.trials[-1])
    else:
        _in_order(report.trials[-1])


def _settings(report: Report) -> None:
    if report.ends or len(report.runs_at) < dags.RUNS:
        raise Failure("The DAG's schedule starts no run, or comes to an end. It should run once a day, every day.")
    if report.starts and report.starts > datetime.now(UTC):
        raise Failure(f"The DAG's start_date is {report.starts:%Y-%m-%d}, and Airflow runs no task before then.")
    for one, following in pairwise(report.runs_at):
        if abs(following - one - timedelta(days=1)) > timedelta(hours=1):  # summer time
            raise Failure(
                f"The DAG should run once a day, but its run on {one:%a %d %b at %H:%M} is followed by one on"
                f" {following:%a %d %b at %H:%M}.\n\n"
                "The fields of a cron schedule are minute, hour, day, month and weekday, and * means every."
            )
    if report.catchup:
        raise Failure(
            "When it is switched on, the DAG makes up a run for every day since its start_date.\n\n"
            "The boards only know the present, so each of those would do the same work. Look at catchup."
        )
    if report.max_active_runs != 1:
        raise Failure(
            f"Airflow may start {report.max_active_runs} runs of the DAG at once.\n\n"
            "One could publish tables that another has rebuilt and not yet tested. Look at max_active_runs."
        )
    if report.waiting:
        raise Failure(
            f"After a day on which the task {report.waiting[0]} fails, Airflow never starts it again by itself.\n\n"
            "Each run catches up on what the last one missed, so it need not wait. Look at depends_on_past."
        )


def _ran(trial: Trial) -> str:
    return f"  Airflow ran: {', '.join(trial.steps) or 'none of the steps'}"


def _in_order(trial: Trial) -> None:
    if trial.errors:
        raise Failure(paragraphs("A task stops with an exception.", trial.errors[0]))
    if trial.steps != list(ORDER):
        headline = f"When all goes well, the DAG should run {', '.join(ORDER)}: each once, in that order."
        advice = "Airflow follows the dependencies between tasks, and not the order of the lines in the file."
        raise Failure(paragraphs(headline, _ran(trial), advice))
    if len({task for _, task in trial.calls}) < len(ORDER):
        raise Failure(
            "Several steps share one task.\n\n"
            "With a task each, Airflow shows which one failed, and can retry that one alone."
        )
    if not trial.succeeded:
        raise Failure("All four steps went well, but Airflow marks the run as failed. Look at the DAG's other tasks.")


def _stops(trial: Trial) -> None:
    assert trial.failing
    if later := [step for step in trial.steps if ORDER.index(step) > ORDER.index(trial.failing)]:
        raise Failure(
            paragraphs(
                f"When {trial.failing} fails, {later[-1]} still runs.",
                _ran(trial),
                "A task is held back only by the tasks upstream of it, only if they end in an exception, and only"
                " if its trigger rule asks for their success.",
            )
        )
    if trial.succeeded:
        raise Failure(
            f"When {trial.failing} fails, Airflow still marks the run as a success, so nobody is told.\n\n"
            "A run's state comes from its last tasks. Does one run whatever happens, or is the exception caught?"
        )
