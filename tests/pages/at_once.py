from concurrent.futures import Future
from types import SimpleNamespace

from engine.errors import UserError
from engine.workspace.workers import Job


class AtOnce:
    """Stands in for the workers, and runs each job before it returns."""

    count = 1

    def submit(self, function, *arguments, **named):
        future = Future()
        try:
            future.set_result(function(*arguments, **named))
        except UserError as error:
            future.set_exception(error)
        return future

    def start(self, function, *arguments):
        future = self.submit(function, *arguments, report=lambda share: None)
        return Job(future, SimpleNamespace(read=lambda: None))
