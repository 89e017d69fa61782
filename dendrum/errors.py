"""The errors that a user can put right, and the store's. Anything else that is raised is a fault of ours."""


class InputError(ValueError):
    """A table or a spec cannot be used as given. `detail` names the field, column or row, and what to do."""

    def __init__(self, detail: str, pointer: str | None = None) -> None:
        super().__init__(detail)
        self.detail = detail
        #: A JSON pointer to the field of the spec that is at fault, such as "/algorithm/linkage".
        self.pointer = pointer


class TooLargeError(InputError):
    """An input passes a stated limit of size."""


class StoreError(Exception):
    """The store cannot do what was asked. It can interrupt any computation that reads a stored table."""
