"""Tries things as each role, and lets PostgreSQL say what is allowed."""

import psycopg

from mediapulse.capstone.backend import App
from mediapulse.checks.lesson import paragraphs
from mediapulse.errors import Failure


class Grants:
    def __init__(self, app: App) -> None:
        self.app = app

    def _refusal(self, role: str, statement: str) -> psycopg.Error | None:
        try:
            with self.app.limited(self.app.session(role)):  # the script may have left a trigger or a view
                self.app.run(role, statement)
        except psycopg.Error as error:
            return error
        return None

    def can(self, role: str, *statements: str, why: str) -> None:
        """What the statements do stays done, for the ones that follow."""
        for statement in statements:
            if error := self._refusal(role, statement):
                said = f"  {statement};\n  PostgreSQL says: {self.app.said(error)}"
                raise Failure(paragraphs(f"The role {role} is refused something that it needs.", said, why))

    def cannot(self, role: str, *statements: str, why: str) -> None:
        for statement in statements:
            error = self._refusal(role, statement)
            if not error:
                raise Failure(paragraphs(f"The role {role} is allowed too much. This works:", f"  {statement};", why))
            if not isinstance(error, psycopg.errors.InsufficientPrivilege):
                said = f"  {statement};\n  PostgreSQL says: {self.app.said(error)}"
                raise Failure(paragraphs("The script has changed more than who may do what.", said))
