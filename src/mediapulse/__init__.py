"""A dbt hackathon that runs on a laptop, offline, and grades itself."""
