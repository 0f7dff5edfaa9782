"""Messages through files, which no platform makes the reader or the writer wait for."""

from __future__ import annotations

import pickle
from pathlib import Path
from typing import Any

HEADER = 8  # bytes, for a message's length
CANNOT_REPLY = 74  # the status with which a worker ends if it has no room for a message


class Mailbox:
    """One process appends, and another reads what has wholly arrived."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._offset = 0

    def send(self, message: Any) -> None:
        body = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
        with self.path.open("ab") as file:
            file.write(len(body).to_bytes(HEADER))
            file.write(body)

    def receive(self) -> list[Any]:
        messages = []
        with self.path.open("rb") as file:
            file.seek(self._offset)
            while len(header := file.read(HEADER)) == HEADER:
                size = int.from_bytes(header)
                if len(body := file.read(size)) < size:
                    break
                messages.append(pickle.loads(body))
                self._offset += HEADER + size
        return messages
