"""The only package that imports dbt. It is loaded in the worker process, or by dbt itself."""

import sys

# JupyterLab installs this, and jsonschema then takes over a second to import it, for a format that dbt never uses.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
