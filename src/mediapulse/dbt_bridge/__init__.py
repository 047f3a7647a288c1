"""The only package that imports dbt. It is loaded in the worker process, or by dbt itself."""
