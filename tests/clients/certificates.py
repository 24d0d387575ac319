"""A small certificate authority, and its keys in each form that Kafka's users keep them in."""

import subprocess

STORE_PASSWORD = "störe-secret"
KEY_PASSWORD = "key-secret"


class Certificates:
    """`root` signed `middle`, which signed `broker`, `elsewhere` and `client`. `stranger` signed itself."""

    def __init__(self, folder):
        self.folder = folder
        self._issue("root")
        self._issue("stranger")
        self._issue("middle", "root")
        self._issue("broker", "middle", "IP:127.0.0.1")
        self._issue("elsewhere", "middle", "DNS:elsewhere.invalid")
        self._issue("client", "middle", "DNS:client.invalid")
        for name in ("broker", "elsewhere", "client"):
            self.write(f"{name}.chain", self.text(f"{name}.crt") + self.text("middle.crt"))
            self.write(f"{name}.pem", self.text(f"{name}.key") + self.text(f"{name}.chain"))
        self.write("stranger.pem", self.text("stranger.key") + self.text("stranger.crt"))
        self._make_stores()

    def path(self, name):
        return str(self.folder / name)

    def text(self, name):
        return (self.folder / name).read_text()

    def write(self, name, text):
        (self.folder / name).write_bytes(text.encode())
        return self.path(name)

    def _run(self, command):
        subprocess.run(command.split(), cwd=self.folder, check=True, capture_output=True)

    def _issue(self, name, issuer=None, host=None):
        command = f"openssl req -x509 -newkey ec -pkeyopt group:P-256 -noenc -subj /CN={name}"
        command += f" -keyout {name}.key -out {name}.crt"
        if issuer:
            command += f" -CA {issuer}.crt -CAkey {issuer}.key"
        if host:
            command += f" -addext subjectAltName={host} -addext basicConstraints=CA:FALSE"
        self._run(command)

    def _make_stores(self):
        self._run(f"openssl pkcs8 -topk8 -in client.key -out locked.key -passout pass:{KEY_PASSWORD}")
        export = f"openssl pkcs12 -export -in client.pem -name client -passout pass:{KEY_PASSWORD}"
        self._run(f"{export} -out client.p12")
        self._run(f"{export} -out old.p12 -legacy")
        keytool = "env LC_ALL=C.UTF-8 keytool -J-XX:TieredStopAtLevel=1 -noprompt"
        trust = f"{keytool} -importcert -file root.crt"
        self._run(f"{trust} -keystore trust.jks -storetype JKS -storepass {STORE_PASSWORD}")
        self._run(f"{trust} -keystore trust.p12 -storetype PKCS12 -storepass {KEY_PASSWORD}")
        self._run(
            f"{keytool} -importkeystore -srckeystore client.p12 -srcstorepass {KEY_PASSWORD} -srcalias client"
            f" -destkeystore client.jks -deststoretype JKS -deststorepass {STORE_PASSWORD}"
            f" -destkeypass {KEY_PASSWORD}"
        )
