"""Thirty users on one local server. Each is a WebSocket that speaks as Streamlit's page does."""

import asyncio
import json
import random
import statistics
import time

import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import connect

from benchmarks.harness import Server, serving, streamlit_command
from benchmarks.report import report, slow_down
from fdiv_core.divergences.catalogue import DIVERGENCES

USERS, CHANGES_EACH = 30, 45
PAUSE_SECONDS = (2.0, 6.0)


class User:
    """Half of the changes release λ, c or ρ, a quarter pick a divergence, a quarter move α."""

    def __init__(self, seed: int):
        self.random = random.Random(seed)
        self.widgets: dict[str, WidgetState] = {}  # those on screen, by id
        self.query = "clip=50"
        self.errors = 0

    def _widget(self, key: str) -> WidgetState:
        return next(x for x in self.widgets.values() if f"-{key}" in x.id)

    def _change(self) -> None:
        kind = self.random.random()
        if kind < 0.25:
            title = self.random.choice(list(DIVERGENCES.values())).title
            self._widget("Divergence").string_value = title
            return
        if kind < 0.5:
            changes = {"loss.alpha": f"{self.random.randrange(10, 161) / 20:g}"}
        else:
            name, low, high = self.random.choice(
                [("budget", -3, -0.2), ("lam", -1.5, 0), ("c", 0, 2)]
            )
            changes = {name: f"{10 ** self.random.uniform(low, high):.3g}"}
        sent = {"id": time.time_ns() // 1000, "sender": "bound", "changes": changes}
        self._widget("channel").json_value = json.dumps({"messages": [sent]})

    async def _rerun(self, socket) -> float:
        # Like a browser, it reports every widget. One that it left out would be made anew.
        message, earlier, self.widgets = BackMsg(), self.widgets, {}
        message.rerun_script.widget_states.widgets.extend(earlier.values())
        message.rerun_script.query_string = self.query
        start = time.perf_counter()
        await socket.send(message.SerializeToString())
        while not (answer := ForwardMsg.FromString(await socket.recv())).HasField(
            "script_finished"
        ):
            if answer.HasField("page_info_changed"):
                self.query = answer.page_info_changed.query_string
            element = answer.delta.new_element
            kind = element.WhichOneof("type")
            self.errors += kind in ("exception", "alert")
            if kind and (identity := getattr(getattr(element, kind), "id", "")):
                self.widgets[identity] = earlier.get(identity, WidgetState(id=identity))
        return time.perf_counter() - start

    async def work(
        self, server: Server, pause: tuple[float, float], latencies: list[float]
    ) -> None:
        url = f"ws://127.0.0.1:{server.port}/_stcore/stream"
        await asyncio.sleep(self.random.uniform(0, pause[1]))
        async with connect(
            url, subprotocols=["streamlit"], max_size=None, compression=None, proxy=None
        ) as socket:
            await self._rerun(socket)
            first = self.query
            for _ in range(CHANGES_EACH):
                await asyncio.sleep(self.random.uniform(*pause))
                self._change()
                latencies.append(await self._rerun(socket))
            self.errors += self.query == first  # the changes must have reached the app


async def _lesson(
    server: Server, count: int, pause: tuple[float, float]
) -> tuple[float, int, dict[int, float]]:
    users, latencies, memory = [User(seed) for seed in range(count)], [], {}
    lesson = asyncio.gather(*(user.work(server, pause, latencies) for user in users))
    while not lesson.done():
        memory[len(latencies)] = psutil.Process(server.pid).memory_info().rss / 2**20
        await asyncio.wait([lesson], timeout=1)
    await lesson
    return statistics.median(latencies), sum(user.errors for user in users), memory


def a_class() -> None:
    with serving(streamlit_command()) as server:
        alone, _, _ = asyncio.run(asyncio.wait_for(_lesson(server, 1, (0.3, 0.5)), 300))
    with serving(streamlit_command()) as server:
        together, errors, memory = asyncio.run(
            asyncio.wait_for(_lesson(server, USERS, PAUSE_SECONDS), 900)
        )
    slow_down(f"{USERS} users, median latency, beside one", together, alone, 3)
    reruns = USERS * CHANGES_EACH
    report(f"{USERS} users, errors in {reruns:,} reruns", str(errors), "none", errors == 0)
    early, late = (
        statistics.median(size for done, size in memory.items() if start <= done < start + 100)
        for start in (250, 1250)
    )
    figure = f"{early:.0f} MB at rerun 300, {late:.0f} MB at rerun 1,300"
    report(f"{USERS} users, server memory", figure, "level (within 10%)", late <= 1.1 * early)
