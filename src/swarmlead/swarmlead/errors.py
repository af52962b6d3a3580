"""The error that users can put right themselves."""


class InputError(ValueError):
    """A bad file, option or value. The message names the cause and is shown without a traceback."""
