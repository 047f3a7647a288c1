"""The Careers pipeline, as Airflow runs it."""

from datetime import datetime

from airflow.sdk import dag, task

from mediapulse.capstone import steps


@dag(schedule="0 12 * * *", start_date=datetime(2026, 3, 1), catchup=False, max_active_runs=1)
def careers():
    @task
    def ingest():
        steps.ingest()

    @task
    def build():
        steps.build()

    @task
    def test():
        steps.test()

    @task
    def publish():
        steps.publish()

    ingest() >> build() >> test() >> publish()


careers()
