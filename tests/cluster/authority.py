"""A certificate authority for the links between nodes, made as docs/deployment.md says."""

import subprocess


class Authority:
    def __init__(self, folder):
        folder.mkdir()
        self._folder = folder
        self.certificate = folder / "ca.crt"
        self._issue("ca")

    def _issue(self, name, *more):
        command = (
            f"openssl req -x509 -newkey ec -pkeyopt group:P-256 -noenc -keyout {name}.key -out {name}.crt"
        )
        subject = f"/CN={self._folder.name}-{name}"
        subprocess.run(
            [*command.split(), "-subj", subject, *more], cwd=self._folder, check=True, capture_output=True
        )

    def flags(self, node, trusted=None, extensions=()):
        """Of a node with a new certificate, which trusts this authority unless another is given."""
        added = [word for each in ("basicConstraints=CA:FALSE", *extensions) for word in ("-addext", each)]
        self._issue(node, "-CA", "ca.crt", "-CAkey", "ca.key", *added)
        certificate, key = (self._folder / f"{node}.{ending}" for ending in ("crt", "key"))
        return ["--tls-cert", certificate, "--tls-key", key, "--tls-ca", (trusted or self).certificate]
