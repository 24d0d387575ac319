"""Clusters whose workers are processes of their own."""

from client import SUPERVISORS
from processes import Node, ReservedPort
from waiting import wait_for


class Cluster:
    """Starts a node for each of the roles in `apart`, and `head` with those that are left."""

    def __init__(self, closing, folder, apart):
        def start(name, *flags):
            return closing(Node(folder / name, ["--deep-storage", folder / "deep-storage", *flags])).start()

        address = closing(ReservedPort()).address
        roles = {"coordinator", "overlord", "broker", "historical"} - set(apart)
        self.head = start("head", "--roles", ",".join(roles), "--listen", address)
        self.others = [
            start(f"{role}-{n}", "--roles", role, "--join", address) for n, role in enumerate(apart)
        ]
        wait_for(self.head.log, lambda log: log.count("has joined") == len(apart))

    def await_peons(self, *roles):
        """Waits until the supervisor's peons have just these roles, and returns their nodes in that order."""
        nodes = {node.address: node for node in self.others if node.process}

        def peons():
            reply = self.head.get(f"{SUPERVISORS}/events/status")
            tasks = reply.json()["payload"]["activeTasks"] if reply.status == 200 else []
            return [(task["role"], nodes.get(task["worker"])) for task in tasks]

        def are_all_there(found):
            return sorted(role for role, _ in found) == sorted(roles) and all(node for _, node in found)

        return [
            node for _, node in sorted(wait_for(peons, are_all_there), key=lambda peon: roles.index(peon[0]))
        ]
