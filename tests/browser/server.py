"""A real Streamlit server on 127.0.0.1 that a test can kill and restart."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

ROOT = Path(__file__).resolve().parents[2]
START_SECONDS = 120


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return int(free.getsockname()[1])


def listens(process: subprocess.Popen[bytes], port: int) -> bool:
    """Waits until the process does, or has ended."""
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
            return True
        time.sleep(0.1)
    return False


class Server:
    def __init__(
        self,
        script: str | None,
        folder: Path,
        env: Mapping[str, object],
        options: Sequence[str] = (),
    ) -> None:
        """With no script it is the `hopscope` command, and `options` are that command's."""
        self.home = folder / "home"
        self.log = folder / "server.log"
        self.was_killed = False
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._env = {
            **os.environ,
            "HOPSCOPE_HOME": str(self.home),
            "PYTHONPATH": str(ROOT),
            **{name: str(value) for name, value in env.items()},
        }
        command = ["engine.cli.main", "--host=127.0.0.1", f"--port={self.port}", "--no-browser"]
        if script is not None:
            command = ["streamlit", "run", str(ROOT / script), "--server.headless=true"]
            command += ["--server.address=127.0.0.1", f"--server.port={self.port}"]
        self._command = [sys.executable, "-m", *command, *options]
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    @property
    def pid(self) -> int:
        assert self._process is not None
        return self._process.pid

    def start(self) -> None:
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(
                self._command,
                cwd=ROOT,
                env=self._env,
                stdout=log,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        if not listens(self._process, self.port):
            self.kill()
            raise RuntimeError(f"The server did not start:\n{self.log.read_text()}")

    def kill(self) -> None:
        """Ends the server and its workers at once, as a power cut would."""
        if self._process is None:
            return
        self.was_killed = True
        if os.name == "nt":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(self._process.pid)], check=False)
        else:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._process = None

    def restart(self) -> None:
        """The same address and the same home folder."""
        self.kill()
        self.start()
