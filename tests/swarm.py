"""HTTP for hundreds of simulated raters at once. It is bare, so that it leaves the cores to the servers."""

import asyncio
import json


class Line:
    """One rater's connection to a port on loopback. It is opened again whenever the server has closed it."""

    def __init__(self, port):
        self.port = port
        self.headers = {}
        self._streams = None

    async def ask(self, method, path, body=b""):
        """Returns the status, the headers and the body. It raises `OSError` or `EOFError` if the server has gone."""
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Host": "127.0.0.1", "Content-Type": "application/json", "Content-Length": len(data)} | self.headers
        head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        try:
            self._streams = self._streams or await asyncio.open_connection("127.0.0.1", self.port)
            reader, writer = self._streams
            writer.write(f"{method} {path} HTTP/1.1\r\n{head}\r\n".encode() + data)
            first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
            got = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
            content = await reader.readexactly(int(got["content-length"]))
        except (OSError, EOFError):
            self.close()
            raise
        if got.get("connection") == "close":
            self.close()
        return int(first.split()[1]), got, content

    def close(self):
        if self._streams:
            self._streams[1].close()
        self._streams = None
