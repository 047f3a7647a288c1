"""Runs the checks in grader/ against one dbt project and returns a result for each step."""
