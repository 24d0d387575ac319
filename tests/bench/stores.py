"""Loads each engine's database, and keeps it for the later parts of a run."""

import multiprocessing
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from peers import ClickHouse, DuckDB
from server import Henge
from timing import time_load
from workloads import EVENTS, Workload

PEERS = (DuckDB.name, ClickHouse.name)
ENGINES = (Henge.name, *PEERS)

Engine = Henge | DuckDB | ClickHouse
Result = TypeVar("Result")


def in_new_process(function: Callable[..., Result], *arguments: object) -> Result:
    """The peers are libraries, so this is how they restart, and give their memory back."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


@dataclass(frozen=True)
class Store:
    engine: str
    binary: Path
    folder: Path

    def open(self) -> Engine:
        if self.engine == Henge.name:
            return Henge(self.binary, self.folder)
        return DuckDB(self.folder) if self.engine == DuckDB.name else ClickHouse(self.folder)


@dataclass
class Load:
    seconds: float
    stored_bytes: int
    peak_heap_bytes: int
    rows: int


def fill(store: Store, workload: Workload, file: Path, settle: bool) -> Load:
    with closing(store.open()) as engine:
        seconds = time_load(partial(engine.load, workload=workload), file)
        if settle:
            engine.settle(workload)
        [count] = engine.ask({"sql": f"SELECT COUNT(*) AS n FROM {workload.table}"})
        heap_bytes = engine.peak_heap_bytes if isinstance(engine, Henge) else 0
        return Load(seconds, engine.stored_bytes(), heap_bytes, count["n"])


@dataclass
class Bench:
    binary: Path
    # Generated files stay in the first between runs. The second is deleted after this one.
    work: Path
    scratch: Path
    rows: int
    rounds: int
    chart: Path
    kept: dict[tuple[str, str], Store] = field(default_factory=dict)

    def file(self, workload: Workload = EVENTS, suffix: str = "csv") -> Path:
        return workload.file(self.work, self.rows, suffix)

    def load(self, engine: str, workload: Workload, suffix: str) -> Load:
        """Only the first database of an engine and a workload is kept."""
        store = Store(engine, self.binary, Path(tempfile.mkdtemp(dir=self.scratch)))
        keep = self.kept.setdefault((engine, workload.name), store) is store
        load = in_new_process(fill, store, workload, self.file(workload, suffix), keep)
        print(f"{engine} loaded {workload.name}.{suffix} in {load.seconds:.1f} s", file=sys.stderr)
        if load.rows != self.rows:
            raise RuntimeError(f"{engine} has {load.rows} rows of {self.rows}")
        if not keep:
            shutil.rmtree(store.folder)
        return load

    def store(self, engine: str, workload: Workload = EVENTS) -> Store:
        if (engine, workload.name) not in self.kept:
            self.load(engine, workload, "csv")
        return self.kept[engine, workload.name]

    def loaded_server(self, **options: Any) -> closing[Henge]:
        return closing(Henge(self.binary, self.store(Henge.name).folder, **options))

    @contextmanager
    def empty_server(self, **options: Any) -> Iterator[Henge]:
        with (
            tempfile.TemporaryDirectory(dir=self.scratch) as folder,
            closing(Henge(self.binary, Path(folder), **options)) as server,
        ):
            yield server
