"""What the capstone runs beyond dbt: the job boards, PostgreSQL and Airflow. See docs/capstone.md."""
