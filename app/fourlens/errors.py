"""What can go wrong, in words for the person who can fix it.

A message names the file or field, the cause and the fix. `kind` is the stable
name that the REST API reports, and `status` its HTTP status.
"""


class FourlensError(Exception):
    """The base of every error that a user can act on."""

    kind, status = "error", 400

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class InvalidOption(FourlensError):
    """An option is missing, out of range or at odds with another."""

    kind, status = "invalid-option", 422


class UnreadableFile(FourlensError):
    """A file is damaged or not of a kind that can be read."""

    kind, status = "unreadable-file", 422


class PasswordNeeded(UnreadableFile):
    """A PDF is locked."""

    kind = "password-needed"


class TooLarge(FourlensError):
    """An input is past a limit."""

    kind, status = "too-large", 413


class UnusableExamples(FourlensError):
    """The labels or examples cannot teach a model."""

    kind, status = "unusable-examples", 422


class Mismatch(FourlensError):
    """Inputs that must fit together do not."""

    kind, status = "mismatch", 422


class NotFound(FourlensError):
    """There is no such model or record."""

    kind, status = "not-found", 404


class DamagedModel(FourlensError):
    """A stored model cannot be opened."""

    kind, status = "damaged-model", 409


class NotInstalled(FourlensError):
    """A method needs a program or package that is missing."""

    kind, status = "not-installed", 409


class StorageFailed(FourlensError):
    """The disk is full or cannot be written."""

    kind, status = "storage-failed", 507


class Conflict(FourlensError):
    """What was asked does not fit the present state of a model or job."""

    kind, status = "conflict", 409


class JobFailed(FourlensError):
    """The result of a job that failed was asked for."""

    kind, status = "job-failed", 422


class TooLong(FourlensError):
    """Work would take too long for a request, and must be a job.

    It is no `TooLarge`, for which one page or photo among others is skipped.
    """

    kind, status = "too-long", 413

    @classmethod
    def of(cls, what: str) -> "TooLong":
        return cls(
            f"{what} would take too long for one request. Send the same request with the header "
            "`Prefer: respond-async` to make it a job.",
            "file",
        )


class Busy(FourlensError):
    """The server has no room for more work just now."""

    kind, status = "busy", 503


class Unreachable(FourlensError):
    """A Dask scheduler, or the server of a download, does not answer as it should."""

    kind, status = "unreachable", 502
