"""An event loop on a thread of its own, so that blocking calls work whether or not the caller is inside a loop."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

Result = TypeVar("Result")


def _windows_loop_type() -> type[asyncio.AbstractEventLoop] | None:
    """There only this kind of loop can start a process. Jupyter, among others, makes another kind the default."""
    return getattr(asyncio, "ProactorEventLoop", None)


def can_start_processes(loop: asyncio.AbstractEventLoop) -> bool:
    return isinstance(loop, _windows_loop_type() or object)


class LoopThread:
    def __init__(self) -> None:
        self._loop = (_windows_loop_type() or asyncio.new_event_loop)()
        self._calls: set[asyncio.Task[Any]] = set()
        self._thread = threading.Thread(target=self._serve, name="blocksift-loop", daemon=True)
        self._thread.start()

    def submit(self, coroutine: Coroutine[Any, Any, Result]) -> Future[Result]:
        return asyncio.run_coroutine_threadsafe(self._tracked(coroutine), self._loop)

    def run(self, coroutine: Coroutine[Any, Any, Result]) -> Result:
        future = self.submit(coroutine)
        try:
            return future.result()
        finally:
            future.cancel()

    def cancel(self) -> None:
        """Cancels the calls in progress, and waits until they have cleaned up."""
        asyncio.run_coroutine_threadsafe(self._cancel(), self._loop).result()

    def close(self) -> None:
        self.cancel()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop):
            self._loop.run_forever()

    async def _tracked(self, coroutine: Coroutine[Any, Any, Result]) -> Result:
        task = asyncio.current_task()
        assert task
        self._calls.add(task)
        task.add_done_callback(self._calls.discard)
        return await coroutine

    async def _cancel(self) -> None:
        for task in self._calls:
            if not task.cancelling():
                task.cancel()
        await asyncio.gather(*self._calls, return_exceptions=True)
