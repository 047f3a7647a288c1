"""The Careers pipeline, as Airflow runs it."""

from datetime import datetime

from airflow.sdk import dag, task

from mediapulse.capstone import steps


@dag(schedule="* 12 * * *", start_date=datetime(2026, 3, 1), catchup=True)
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

    @task(trigger_rule="all_done")
    def publish():
        steps.publish()

    ingest() >> build() >> test() >> publish()


careers()
