"""From what went wrong to one line and an exit code."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from dendrum.errors import InputError
from dendrum_cli.terminal import plain

FAILED, REFUSED, UNREACHABLE, INTERRUPTED = 1, 2, 3, 130


class Failure(click.ClickException):
    def __init__(self, message: str, code: int) -> None:
        super().__init__(plain(message))
        self.exit_code = code  # type: ignore[misc]


@contextmanager
def exit_codes() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise click.exceptions.Exit(INTERRUPTED) from None
    except InputError as error:
        raise refusal(error.detail) from None
    except MemoryError:
        advice = "On a server (--url), -a birch streams the rows. Here the whole table is held."
        raise Failure(f"There is not enough memory. {advice}", FAILED) from None
    except BrokenPipeError:
        raise  # Click ends quietly, as `| head` expects.
    except OSError as error:
        raise Failure(f"{error.filename}: {error.strerror}." if error.filename else str(error), FAILED) from None


def refusal(detail: str) -> Failure:
    from dendrum_cli.options import in_flags

    return Failure(in_flags(detail), REFUSED)
