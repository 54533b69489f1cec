from hypothesis import given
from hypothesis import strategies as st

from engine.workspace.batch import Batch
from engine.workspace.queueing import MOST_WAITING_EACH, FairQueue, place_of


class Bench:
    """A queue whose jobs end when the test says so."""

    def __init__(self, count):
        self.queue, self.count, self.started = FairQueue(count), count, []

    def add(self, owner, in_batch=False):
        return self.queue.add(owner, self.started.append, in_batch=in_batch)

    def submit(self, function, *arguments):
        return self.add("batch owner", in_batch=True)

    @property
    def running(self):
        return [ticket for ticket in self.started if not ticket.done()]


def test_sixty_trials_hold_up_neither_another_visitor_nor_their_own_owner():
    bench = Bench(2)
    Batch(bench, abs, [(number,) for number in range(60)])
    training, own_click = bench.add("another"), bench.add("batch owner")
    assert bench.running[2:] == [training, own_click]


def test_two_batches_take_turns():
    bench = Bench(1)
    for owner in "aaaabbbb":
        bench.add(owner, in_batch=True)
    while bench.running:
        bench.running[0].set_result(0)
    assert "".join(ticket.owner for ticket in bench.started) == "aabababb"


def test_a_cancelled_job_gives_up_its_place():
    bench = Bench(1)
    *_, first, second = (bench.add(owner) for owner in "abcde")
    assert [place_of(one) for one in (bench.running[0], first, second)] == [None, 1, 2]
    first.cancel()
    assert place_of(second) == 1


def test_a_full_line_refuses_its_owner_alone():
    bench = Bench(1)
    *_, refused = (bench.add("a", in_batch=True) for _ in range(MOST_WAITING_EACH + 2))
    assert "jobs waiting" in str(refused.exception(0))
    assert bench.add("b") in bench.running


@given(st.lists(st.sampled_from("abcd"), min_size=2, max_size=20))
def test_places_foretell_the_order_of_starting(owners):
    bench = Bench(1)
    tickets = [bench.add(owner, in_batch=True) for owner in owners]
    foretold = sorted(tickets[1:], key=place_of)
    assert [place_of(one) for one in foretold] == list(range(1, len(tickets)))
    while bench.running:
        bench.running[0].set_result(0)
    assert bench.started[1:] == foretold


@given(st.lists(st.tuples(st.sampled_from("abcdef"), st.booleans(), st.booleans()), max_size=40))
def test_every_job_runs_once_and_never_too_many_at_a_time(steps):
    bench, tickets = Bench(2), []
    for owner, in_batch, one_ends in steps:
        tickets.append(bench.add(owner, in_batch))
        assert len(bench.running) <= bench.queue.processes
        assert sum(ticket.in_batch for ticket in bench.running) <= bench.count
        if one_ends:
            bench.running[0].set_result(0)
    while bench.running:
        bench.running[0].set_result(0)
    assert sorted(map(id, bench.started)) == sorted(map(id, tickets))
