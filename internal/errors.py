"""Exceptions caused by invalid input. The command line prints them and exits with status 2."""


class InputError(ValueError):
    """Invalid input. The message states the location, the cause and the fix."""


class UserCodeError(InputError):
    """User code raised, timed out or returned an invalid value. The message gives the source location."""


class InputWarning(UserWarning):
    """A warning about invalid input that was skipped because the requested result is independent of it."""
