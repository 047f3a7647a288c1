"""Grades a whole class: submissions → graders → one record a team → reports and exports."""
