"""Runs the checks in grader/ under pytest."""
