"""What the store raises. Each message is fit to show to a client."""

from dendrum.errors import InputError, StoreError


class NotFoundError(StoreError, LookupError):
    def __init__(self, kind: str, identifier: object) -> None:
        super().__init__(f"There is no {kind} {ascii(identifier)[:80]}.")


class ConflictError(StoreError):
    """The resource's present state does not allow this."""


class IdempotencyError(InputError):
    def __init__(self) -> None:
        super().__init__("This Idempotency-Key was used for a different request. Send a new key with a new request.")


class ReadOnlyError(StoreError):
    def __init__(self) -> None:
        super().__init__("This key is read-only. Use a key that was made without --read-only.")


class QuotaError(StoreError):
    """The caller has used up its share of something, for now."""

    def __init__(self, detail: str, retry_seconds: int) -> None:
        super().__init__(detail)
        self.retry_seconds = retry_seconds


class UnavailableError(StoreError):
    """The database cannot be reached, or cannot take the work now. The driver's error is the cause."""


class SchemaError(StoreError):
    """The database is not laid out as this version needs."""


class LostLeaseError(StoreError):
    """The job was cancelled, deleted or given to another attempt, so this attempt may write nothing more."""


def reason_to_log(error: SchemaError | UnavailableError) -> str:
    """The first line of the driver's message, if any. PostgreSQL's further lines can quote a row or a parameter."""
    cause = getattr(error.__cause__, "orig", error.__cause__)
    return str(cause or error).partition("\n")[0]
