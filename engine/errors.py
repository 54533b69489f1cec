"""The one kind of error that users see."""


class UserError(Exception):
    """A problem that the user can mend. The message names the cause and the next step.

    The message is plain text, and may quote the user's own names: never render it as markup.
    """
