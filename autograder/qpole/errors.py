"""The error that users are meant to read."""


class Refusal(Exception):
    """Bad input, with its cause in words. The command line shows it without a traceback."""
