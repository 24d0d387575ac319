"""Files that nothing refers to, in a fleet that has published all that it was sent."""

import io
import os
from pathlib import Path

from fleet import CHECKPOINT_RECORDS
from journal import read_varint
from retention import COORDINATOR, used_segments

STORED_HEADER_BYTES = 8
KEPT_CHECKPOINTS = 2


def files_in(folder):
    """Unlike Path.rglob, this gets over a folder that goes while it is listed."""
    return {Path(parent, name) for parent, _, names in os.walk(folder) for name in names}


def catalog_keys(node):
    segments = used_segments(node)
    for name in node.get(f"{COORDINATOR}/metadata/datasources?includeUnused").json():
        unused = node.get(f"{COORDINATOR}/metadata/datasources/{name}/unusedSegments").json()
        segments += [entry["dataSegment"] for entry in unused]
    return {segment["loadSpec"]["key"] for segment in segments}


def receipts_in(file):
    return read_varint(io.BytesIO(file.read_bytes()[STORED_HEADER_BYTES:]))


def in_deep_storage(fleet, keys, pushes):
    deep = fleet.deep_storage
    files = files_in(deep)

    def among(pattern):
        return {file for file in files if file.match(pattern)}

    receipts, records, manifests = among("*.receipts"), among("journal/*.record"), among("*.manifest")
    needed = {deep / "storage-id", *(deep / key for key in keys), *among("*.kept-from")}
    needed |= {piece for name in manifests for piece in among(f"{name.stem}/*.piece")}
    marks = among("nodes/*") - among("*.partial")
    found = [str(file) for file in files - needed - receipts - records - manifests - marks]
    empty = [parent for parent, *entries in os.walk(deep / "segments") if not any(entries)]
    # The checkpoints lie a few records further apart than asked, since commits go on while one is begun.
    counts = {
        "idempotency keys": (sum(map(receipts_in, receipts)), pushes),
        "journal records": (len(records), (KEPT_CHECKPOINTS + 0.5) * CHECKPOINT_RECORDS),
        "checkpoints": (len(manifests), KEPT_CHECKPOINTS),
        # A stream's folder stays for as long as its peon may write to it.
        "empty folders": (len(empty), len(fleet.streams)),
        "marks of nodes": (len(marks), len(fleet.nodes)),
    }
    return found + [f"{count} {what}, not {most}" for what, (count, most) in counts.items() if count > most]


def on_disk_of(node, keys):
    folder = node.data_dir
    needed = {folder / "segment-cache" / key.replace("/", "+") for key in keys}
    needed.add(folder / "push-log" / "disk-id")
    files = {file for name in ("segment-cache", "spill", "push-log") for file in files_in(folder / name)}
    # These have no name, and take room until they are unmapped.
    maps = Path(f"/proc/{node.process.pid}/maps").read_text().splitlines()
    nameless = [line.split(maxsplit=5)[5] for line in maps if line.endswith("(deleted)")]
    return [str(file) for file in files - needed] + [f"{node.name} maps {file}" for file in nameless]


def orphans_in(fleet, pushes):
    """`pushes` is how many were acknowledged, each of which leaves its idempotency key."""
    keys = catalog_keys(fleet.front)
    on_nodes = [orphan for node in fleet.nodes for orphan in on_disk_of(node, keys)]
    return sorted(in_deep_storage(fleet, keys, pushes) + on_nodes)
