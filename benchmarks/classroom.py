"""A class on one server: many browsers at once, each with a seed of its own."""

import asyncio
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil
from playwright.async_api import Browser, async_playwright

from benchmarks.page import table
from benchmarks.socket_visitor import BRISK_SECONDS, class_without_browsers
from benchmarks.student import STEP, THINKING_SECONDS, TRAINED, Click, Student
from engine.training.run import Run
from engine.workspace.archive import load
from engine.workspace.limits import CLASSROOM_VARIABLE
from tests.browser.chromium import LAPTOP, launch_options
from tests.browser.server import Server

_TARGET_SECONDS = 1
_FIRST_SEED = 1001
_ARRIVING_AT_ONCE = 3


@dataclass(frozen=True)
class _Lesson:
    students: list[Student]
    seconds: float
    cores: dict[str, float]
    """How many each side kept busy, on average."""


def section(students: int = 30, patience_seconds: float = 360) -> str:
    with tempfile.TemporaryDirectory() as folder:
        with Server("app.py", Path(folder), {CLASSROOM_VARIABLE: 1}) as server:
            lesson = asyncio.run(_hold_class(server, students, patience_seconds))
            answers, errors = class_without_browsers(server.port, students)
        errors += [error for student in lesson.students for error in student.errors]
        errors += ["a traceback in the log"] * server.log.read_text().count("Traceback")
        saved = [load(path) for path in server.home.glob("visitors/*/*.hopscope")]
    runs = {run.settings.seed: run for run in saved if isinstance(run, Run)}
    same = sum(_got_what_the_seed_gives_alone(one, runs.get(one.seed)) for one in lesson.students)
    return _report(lesson, answers, errors, same)


async def _hold_class(server: Server, count: int, patience_seconds: float) -> _Lesson:
    door = asyncio.Semaphore(_ARRIVING_AT_ONCE)

    async def arrive(browser: Browser, seed: int) -> Student:
        async with door, asyncio.timeout(patience_seconds):
            page = await browser.new_page(viewport=LAPTOP, reduced_motion="reduce")
            page.set_default_timeout(0)
            student = Student(page, seed)
            await student.arrive(server.url)
        return student

    async def work(student: Student) -> None:
        try:
            await asyncio.wait_for(student.work(), patience_seconds)
        except TimeoutError:
            student.errors.append(f"after {patience_seconds:g} s, still awaited {student.awaited}")

    async with async_playwright() as playwright:
        # Emulating a GPU would take still more of the cores that the server needs.
        browser = await playwright.chromium.launch(**launch_options("--disable-gpu"))
        seeds = range(_FIRST_SEED, _FIRST_SEED + count)
        students = await asyncio.gather(*(arrive(browser, seed) for seed in seeds))
        began, before = time.monotonic(), _cpu_seconds(server)
        await asyncio.gather(*map(work, students))
        seconds, after = time.monotonic() - began, _cpu_seconds(server)
        await browser.close()
    return _Lesson(students, seconds, {one: (after[one] - before[one]) / seconds for one in after})


def _cpu_seconds(server: Server) -> dict[str, float]:
    def spent(process: psutil.Process) -> float:
        return sum(sum(one.cpu_times()[:4]) for one in [process, *process.children(recursive=True)])

    serving = psutil.Process(server.pid)
    alone, with_workers = sum(serving.cpu_times()[:2]), spent(serving)
    browsers = spent(psutil.Process()) - with_workers
    return {"server": alone, "workers": with_workers - alone, "browsers": browsers}


def _got_what_the_seed_gives_alone(student: Student, saved: Run | None) -> bool:
    """Every saved prediction, the result on the Train page, and the last explanation's scores."""
    from engine.explain.explain import explain
    from engine.explain.result import Question
    from engine.figures.explanations.scenes import Picture
    from engine.figures.explanations.tables import parts_with_scores, score_frame
    from engine.graphs.datasets import load_dataset
    from engine.training.predictor import Predictor
    from engine.training.target import Target
    from engine.workspace.jobs import TrainingRequest, train_job

    alone = train_job(load_dataset("karate"), TrainingRequest(seed=student.seed), lambda _: None)
    question = Question(Target(student.nodes[-1]), "integrated-gradients")
    explanation = explain(Predictor(alone), question)
    picture = Picture(alone.graph, alone.objective, explanation)
    scores = score_frame(picture, parts_with_scores(explanation)[0], 500)["Score"].tolist()
    return (
        saved is not None
        and np.array_equal(saved.predictions, alone.predictions)
        and f"Kept epoch {alone.best_epoch} of {len(alone.history)};" in student.train_page
        and student.scores == scores
    )


def _row(title: str, clicks: Sequence[Click]) -> list[str]:
    def spread(seconds: list[float]) -> list[str]:
        return [f"{np.percentile(seconds, one):.2f}" if seconds else "–" for one in (50, 95)]

    served = [click.server_seconds for click in clicks if click.server_seconds is not None]
    return [title, str(len(clicks)), *spread([click.seconds for click in clicks]), *spread(served)]


def _report(lesson: _Lesson, answers: list[float], errors: list[str], same: int) -> str:
    students = lesson.students
    clicks = [click for student in students for click in student.clicks]
    asking = [click for click in clicks if click.server_seconds is not None]
    actions = dict.fromkeys([*(click.action for click in asking), STEP, TRAINED])
    rows = [_row(one, [click for click in clicks if click.action == one]) for one in actions]
    rows.insert(-2, _row("**All clicks that ask the server**", asking))
    times = np.array([(click.seconds, click.server_seconds) for click in asking])
    in_page, at_server = (times <= _TARGET_SECONDS).mean(axis=0)
    strangers = sum(bool(student.seeds_seen - {0, student.seed}) for student in students)
    cores = ", ".join(f"{side} {busy:.2f}" for side, busy in lesson.cores.items())
    header = (
        "Seconds to",
        "Clicks",
        "In the page, median",
        "95%",
        "From the server, median",
        "95%",
    )
    return "\n\n".join(
        [
            f"## A class of {len(students)}",
            f"{len(students)} Chromium sessions open the app on loopback, with reduced motion. "
            "All at once, each trains a GCN on the karate club with its own seed, steps through "
            "two nodes' messages, explains two nodes and lists its saved work, pausing "
            f"{THINKING_SECONDS[0]} to {THINKING_SECONDS[1]} s before each click "
            f"({len(asking) / lesson.seconds:.1f} clicks a second in all). **The browsers share "
            f"the server's cores.** Cores kept busy: {cores}. The server's time is to its first "
            "answer, which may be a progress bar.",
            table(header, rows),
            f"The target is 95% of clicks within {_TARGET_SECONDS} s. Of those that ask the "
            f"server, it had answered {at_server:.0%} by then, and the page showed {in_page:.0%}. "
            f"{same} of {len(students)} got exactly the predictions and the explanation that their "
            f"seed gives alone; {strangers} were sent another's seed. Errors: {len(errors)}."
            + "".join(f" `{error}`" for error in sorted(set(errors))),
            f"With no browser on its cores, the server answered {len(students)} clients of "
            f"Streamlit's protocol, which follow links through the same work with pauses of "
            f"{BRISK_SECONDS[0]} to {BRISK_SECONDS[1]} s, in a median of "
            f"{np.median(answers):.2f} s, and 95% of their {len(answers)} requests within "
            f"{np.percentile(answers, 95):.2f} s. A progress bar counts as an answer.",
        ]
    )
