"""Event loops on a background thread, for servers that a synchronous test calls."""

import asyncio
import threading

from tests.support.server_process import TIMEOUT_SECONDS

_SETTLE_ITERATIONS = 20


class LoopThread:
    def __init__(self, loop):
        self.loop = loop
        self._thread = threading.Thread(target=loop.run_forever, daemon=True)
        self._thread.start()

    def run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop).result(TIMEOUT_SECONDS)

    def close(self):
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._thread.join()
        self.loop.close()


class ManualClockLoop(asyncio.SelectorEventLoop):
    """Its timers expire only in `advance_clock`, so no timeout depends on the machine's load."""

    _seconds = 0

    def time(self):
        return self._seconds

    async def advance_clock(self, seconds):
        """The loop handles the data that has arrived before the clock moves, and expired timers after."""
        for increment in (seconds, 0):
            for _ in range(_SETTLE_ITERATIONS):
                await asyncio.sleep(0)
            self._seconds += increment
