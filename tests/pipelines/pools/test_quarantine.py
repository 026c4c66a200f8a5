"""A pool's replica is killed by some documents, again and again, as Ray would have it."""

import asyncio

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from docmt.pipelines.pools.mailbox import Mailbox
from docmt.pipelines.pools.quarantine import GUILTY
from docmt.pipelines.pools.replicas.base import Replica


class Fragile(Replica):
    stage = "the test"

    def __init__(self, mailbox, turns, poisons):
        super().__init__(mailbox)
        self.turns, self.poisons, self.dead = turns, poisons, asyncio.Event()

    async def work(self, table, drafts):
        keys = table["key"].to_pylist()
        for _ in range(max(map(self.turns.get, keys))):
            await asyncio.sleep(0)
        if self.poisons.intersection(keys):
            self.dead.set()
        if self.dead.is_set():
            await asyncio.Future()
        return table.append_column("given_up", [[False] * len(keys)])

    def give_up(self, row, drafts):
        return row.append_column("given_up", [[True]])

    async def post(self, everything=False):
        pass


async def run(blocks, turns, poisons):
    mailbox, finished, crashes = Mailbox(None), [], 0
    while blocks:
        replica = Fragile(mailbox, turns, poisons)
        tasks = [asyncio.create_task(replica(pa.table({"key": block}))) for block in blocks]
        all_done = asyncio.create_task(asyncio.wait(tasks))
        died = asyncio.create_task(replica.dead.wait())
        await asyncio.wait([all_done, died], return_when=asyncio.FIRST_COMPLETED)
        crashes += replica.dead.is_set()
        finished += [row for task in tasks if task.done() for row in task.result().to_pylist()]
        blocks = [block for block, task in zip(blocks, tasks, strict=True) if not task.done()]
        for task in (*tasks, all_done, died):
            task.cancel()
        await replica.close()
    return finished, crashes


@pytest.mark.filterwarnings("error")
@given(st.lists(st.integers(1, 20), min_size=1, max_size=100), st.integers(1, 9), st.data())
def test_just_the_guilty_are_given_up_and_each_comes_out_once(lengths, size, data):
    turns = {str(number): length for number, length in enumerate(lengths)}
    keys = list(turns)
    poisons = data.draw(st.sets(st.sampled_from(keys), max_size=4))
    blocks = [keys[at : at + size] for at in range(0, len(keys), size)]

    finished, crashes = asyncio.run(run(blocks, turns, poisons))

    assert sorted(row["key"] for row in finished) == sorted(keys)
    assert {row["key"] for row in finished if row["given_up"]} == poisons
    assert crashes <= GUILTY * len(poisons)
