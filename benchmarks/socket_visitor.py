"""A visitor who follows links over Streamlit's WebSocket, and so costs no browser."""

import random
import secrets
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect

BRISK_SECONDS = (2, 8)
_PATIENCE_SECONDS = 120


class Tab:
    def __init__(self, socket: ClientConnection) -> None:
        self._socket = socket
        self._page = self._query = ""
        self.errors: list[str] = []

    def follow(self, link: str, *, wait: bool = True) -> float:
        """Open `page?query`, and give the seconds to the first answer.

        With `wait`, refresh the page as a browser would until its jobs end.
        """
        self._page, _, self._query = link.partition("?")
        began = time.monotonic()
        pause, seconds = self._run(), time.monotonic() - began
        while pause and wait:
            if time.monotonic() - began > _PATIENCE_SECONDS:
                raise TimeoutError(f"{link} was still busy after {_PATIENCE_SECONDS} s")
            time.sleep(pause)
            pause = self._run()
        return seconds

    def _run(self) -> float:
        """Gives the seconds after which the page asks to be run again, or 0."""
        request, pause = BackMsg(), 0.0
        request.rerun_script.page_name = self._page
        request.rerun_script.query_string = self._query
        self._socket.send(request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(self._socket.recv(_PATIENCE_SECONDS, decode=False))
            match message.WhichOneof("type"):
                case "new_session":
                    pause = 0.0
                case "auto_rerun":
                    pause = message.auto_rerun.interval
                case "page_info_changed":
                    self._query = message.page_info_changed.query_string
                case "delta" if message.delta.new_element.alert.format == Alert.ERROR:
                    self.errors.append(f"{self._page}: {message.delta.new_element.alert.body}")
                case "script_finished" if ends_a_run(message):
                    return pause


def ends_a_run(message: ForwardMsg) -> bool:
    cut_short = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
    return message.HasField("script_finished") and not cut_short


@contextmanager
def new_visitor(port: int) -> Iterator[Tab]:
    cookie = {"Cookie": f"hopscope_visitor={secrets.token_urlsafe(32)}"}
    address = f"ws://127.0.0.1:{port}/_stcore/stream"
    with connect(address, additional_headers=cookie, proxy=None, max_size=None) as socket:
        yield Tab(socket)


def class_without_browsers(port: int, count: int) -> tuple[list[float], list[str]]:
    """The seconds to each answer, and any errors, when the server has the cores to itself."""
    with ThreadPoolExecutor(count) as threads:
        visits = list(threads.map(partial(_follow_links, port), range(1, count + 1)))
    answers = [seconds for times, _ in visits for seconds in times]
    return answers, [error for _, errors in visits for error in errors]


def _follow_links(port: int, seed: int) -> tuple[list[float], list[str]]:
    chance, answers = random.Random(seed), []
    links = ["graph", "train", f"train?data=karate&model=gcn&seed={seed}"]
    links += [f"{page}?node={chance.randrange(34)}" for page in 2 * ["messages"] + 2 * ["explain"]]
    with new_visitor(port) as tab:
        for link in links:
            time.sleep(chance.uniform(*BRISK_SECONDS))
            answers.append(tab.follow(link))
    return answers, tab.errors
