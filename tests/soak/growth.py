"""What a process holds, and whether that has grown."""

import re
import statistics
from pathlib import Path

MIB = 1 << 20
MEMORY = "memory, MiB"
# How much higher a figure may be at the end than after the warm-up. A pool keeps the threads of its busiest
# moment, so a late burst adds a few.
ALLOWED_GROWTH = {MEMORY: 4, "threads": 6, "descriptors": 4, "mapped files": 16}
# Its block cache and write buffer take longer to fill than the warm-up.
ROCKSDB_MIB = 8 + 4
# Freed memory goes back at once, so that what is resident is in use.
EXACT_ALLOCATOR = "tcache:false,dirty_decay_ms:0"


def usage_of(node):
    process = Path(f"/proc/{node.process.pid}")
    mapped = re.findall(r" (/.*)", (process / "maps").read_text())
    return {
        MEMORY: node.heap_bytes() / MIB,
        "threads": len(list((process / "task").iterdir())),
        "descriptors": len(list((process / "fd").iterdir())),
        "mapped files": len(set(mapped)),
    }


def levels(samples):
    """For each figure, its medians over the second and the last quarter of the samples."""
    quarter = max(1, len(samples) // 4)
    windows = samples[quarter : 2 * quarter], samples[-quarter:]
    return {
        figure: tuple(statistics.median(sample[figure] for sample in window) for window in windows)
        for figure in ALLOWED_GROWTH
    }


def growth_in(samples, role):
    """The figures that grew by more than is allowed."""
    allowed = ALLOWED_GROWTH | ({MEMORY: ROCKSDB_MIB} if role == "coordinator" else {})
    return [figure for figure, (early, late) in levels(samples).items() if late - early > allowed[figure]]
