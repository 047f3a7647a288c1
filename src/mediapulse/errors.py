"""The ways in which work stops with a message rather than a traceback."""


class Refusal(Exception):
    """A command cannot do what was asked. The message names the cause and the way out."""


class Failure(Exception):
    """The trainee's work is wrong. The first line says what; the rest teaches."""


class Skipped(Exception):
    """A step cannot be graded here. The message says how to get what is missing."""
