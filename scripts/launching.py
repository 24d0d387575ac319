"""What the scripts share that start Henge for a user to try."""

import contextlib
import http.client
import os
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

PATIENCE_SECONDS = 30


class LaunchError(Exception):
    pass


def wait_for(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise LaunchError(f"Gave up waiting for {what}")
        time.sleep(0.05)


def call(address: str, method: str, path: str, body: str | None = None) -> tuple[int, str]:
    with contextlib.closing(http.client.HTTPConnection(address, timeout=PATIENCE_SECONDS)) as link:
        link.request(method, path, body, {"Content-Type": "application/json"})
        response = link.getresponse()
        return response.status, response.read().decode()


def say(text: str) -> None:
    """At once, also into a pipe."""
    print(text, flush=True)


def on_ending_signals(handler: Callable[[int, Any], object] | signal.Handlers) -> None:
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, handler)


def exit_code_of(name: str, run: Callable[[Path], None]) -> int:
    """Calls `run` with the build's folder. A signal ends it as Ctrl-C does, which is no failure."""
    on_ending_signals(signal.default_int_handler)
    try:
        run(Path(os.environ["HENGE_BUILD_DIR"]))
    except KeyboardInterrupt:
        print()
    except (LaunchError, OSError, http.client.HTTPException) as error:
        print(f"The {name} failed: {error}", file=sys.stderr)
        return 1
    return 0
