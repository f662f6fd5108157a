"""The two ways in which a request can fail before it has a result."""


class InputError(ValueError):
    """A parameter or a file cannot be used. The message is one line: the cause, then the cure."""


class ToolError(RuntimeError):
    """A simulator, compiler or synthesis tool is missing or has failed."""
