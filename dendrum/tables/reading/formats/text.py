"""An upload's bytes as text, with \\n for every kind of line end."""

import io
from collections.abc import Callable, Iterator
from typing import IO

from dendrum.errors import InputError

MAX_ROW_CHARACTERS = 64 << 20
_PIECE = 1 << 20
_ADVICE = "Say how it was saved, such as encoding=cp1252 or encoding=utf-16, or save it as UTF-8."


class Text:
    def __init__(self, stream: IO[bytes], encoding: str) -> None:
        self.encoding = encoding
        self._file = io.TextIOWrapper(stream, encoding)
        self._ahead = io.StringIO(self._decoded(self._file.read, 1).removeprefix("\ufeff"), newline="\n")

    def read(self, size: int) -> str:
        return "".join(self.pieces(size))

    def pieces(self, size: int) -> Iterator[str]:
        """`size` characters. The web server and the decoder copy each piece several times, within the cache."""
        yield (piece := self._ahead.read(size))
        while (size := size - len(piece)) and (piece := self._decoded(self._file.read, min(size, _PIECE))):
            yield piece

    def readline(self, most: int) -> str:
        line = self._ahead.readline(most)
        return line if line.endswith("\n") else line + self._decoded(self._file.readline, most - len(line))

    def peek(self, size: int) -> str:
        text = self.read(size)
        self.unread(text)
        return text

    def unread(self, text: str) -> None:
        self._ahead = io.StringIO(text + self._ahead.read(), newline="\n")

    def _decoded(self, read: Callable[[int], str], size: int) -> str:
        try:
            text = read(size)
            if not text.isascii():
                text.encode()  # Some encodings can spell half of a surrogate pair.
        except UnicodeDecodeError as error:
            near = bytes(error.object[max(0, error.start - 20) : error.end + 10])
            raise InputError(f"The file is not {self.encoding} text, near {repr(near)[1:]}. {_ADVICE}") from error
        except UnicodeError as error:
            raise InputError(f"The file is not {self.encoding} text. {_ADVICE}") from error
        if (at := text.find("\0")) >= 0:
            raise InputError(
                f"The file has a NUL character after {text[max(0, at - 20) : at]!r}. Remove it, unless the file is not "
                f"{self.encoding} text. {_ADVICE}"
            )
        return text
