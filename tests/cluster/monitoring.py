"""Reading a node's metrics and the cluster's audit log."""

import json
import re
from urllib.parse import quote, urlencode

AUDIT = "/henge/v1/audit"
SAMPLE = re.compile(r"(\w+)(?:\{(.*)\})? (\S+)")
LABEL = re.compile(r'(\w+)=("(?:[^"\\]|\\.)*")')


def audit(node, **filters):
    """Latest first."""
    listing = node.get(f"{AUDIT}?{urlencode(filters, quote_via=quote)}").json()
    assert listing["unanswered"] == []
    return listing["records"]


def audit_text(node):
    """All that is in its files."""
    return "".join(file.read_text() for file in (node.data_dir / "audit").iterdir())


class Scrape:
    """The samples of these nodes together."""

    def __init__(self, *nodes):
        self.samples = []
        for node in nodes:
            reply = node.get("/metrics")
            assert reply.status == 200, reply.body
            for line in reply.body.decode().splitlines():
                if not line.startswith("#"):
                    name, labels, value = SAMPLE.fullmatch(line).groups("")
                    labels = {label: json.loads(text) for label, text in LABEL.findall(labels)}
                    self.samples.append((name, labels, float(value)))

    def sum(self, metric, **wanted):
        """None if there is no such series."""
        found = [
            value for name, labels, value in self.samples if name == metric and labels | wanted == labels
        ]
        return sum(found) if found else None

    def values_of(self, metric, label):
        return {labels[label] for name, labels, _ in self.samples if name == metric}
