"""A real Streamlit server on 127.0.0.1 that a test can kill and restart."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
START_SECONDS = 120


class Server:
    def __init__(self, script, folder, env, options):
        self.home = folder / "home"
        self.log = folder / "server.log"
        self.was_killed = False
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self._env = {
            **os.environ,
            "HOPSCOPE_HOME": str(self.home),
            "OMP_NUM_THREADS": "1",
            "PYTHONPATH": str(ROOT),
            **{name: str(value) for name, value in env.items()},
        }
        self._command = [
            *(sys.executable, "-m", "streamlit", "run", str(ROOT / script)),
            *("--server.address=127.0.0.1", f"--server.port={self.port}", "--server.headless=true"),
            *options,
        ]
        self._process = None

    def start(self):
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(
                self._command,
                cwd=ROOT,
                env=self._env,
                stdout=log,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        deadline = time.monotonic() + START_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port), timeout=1):
                return
            time.sleep(0.1)
        raise RuntimeError(f"The server did not start:\n{self.log.read_text()}")

    def kill(self):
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

    def restart(self):
        """The same address and the same home folder."""
        self.kill()
        self.start()
