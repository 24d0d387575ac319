"""A network that can fall silent. It needs no privileges: nodes dial through its relays (detour.cpp)."""

import asyncio
import contextlib
import functools
import threading

from processes import BUILD

DETOUR = BUILD / "libdetour.so"
HOST = "127.0.0.1"


class Network:
    """A party is named by the address that it listens on, which for a node is its --listen.

    Silence holds back bytes and hang-ups alike, and they arrive when it ends, as TCP would resend them.
    The test's own connections are direct, so it can still ask a node that is cut off.
    """

    def __init__(self):
        assert DETOUR.exists(), "scripts/test builds it"
        self._silences = ()
        self._relays = []
        self._connections = set()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def environment(self, party):
        """For the process that listens at this address."""
        relay = self._run(asyncio.start_server(functools.partial(self._relay, party), HOST, 0))
        self._relays.append(relay)
        return {"LD_PRELOAD": str(DETOUR), "DETOUR_PORT": str(relay.sockets[0].getsockname()[1])}

    @contextlib.contextmanager
    def silence(self, *parties):
        """Between two parties, or between one and all others."""
        silence = set(parties)
        self._silences += (silence,)
        try:
            yield
        finally:
            self._silences = tuple(other for other in self._silences if other is not silence)

    def close(self):
        self._run(self._end_all())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _run(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _end_all(self):
        for relay in self._relays:
            relay.close()
        for connection in self._connections:
            connection.cancel()
        await asyncio.gather(*self._connections)

    async def _relay(self, caller, from_caller, to_caller):
        self._connections.add(asyncio.current_task())
        with contextlib.closing(to_caller), contextlib.suppress(OSError, EOFError, asyncio.CancelledError):
            port = int.from_bytes(await from_caller.readexactly(2))
            ends = {caller, f"{HOST}:{port}"}
            await self._await_contact(ends)
            from_called, to_called = await asyncio.open_connection(HOST, port)
            await asyncio.gather(
                self._pass_on(ends, from_caller, to_called), self._pass_on(ends, from_called, to_caller)
            )
        self._connections.remove(asyncio.current_task())

    async def _pass_on(self, ends, reader, writer):
        with contextlib.closing(writer):
            with contextlib.suppress(OSError):
                while received := await reader.read(1 << 16):
                    await self._await_contact(ends)
                    writer.write(received)
                    await writer.drain()
            await self._await_contact(ends)

    async def _await_contact(self, ends):
        while any(silence <= ends for silence in self._silences):
            await asyncio.sleep(0.05)
