"""Hosts as network namespaces that a test makes itself, joined by a switch in one more.

None has a route to anything else. Each host sees its own empty disk at `Lan.disk`.
"""

import os
import shutil
import subprocess
from contextlib import ExitStack, contextmanager

import pytest

from tests.cluster.processes import started, wait_for

SWITCH = "switch"


class Lan:
    def __init__(self, folder, stack):
        self.folder, self.stack, self.addresses = folder, stack, {}
        self.disk = folder / "disk"
        self.disk.mkdir()
        self._add_namespace(SWITCH)
        self._ip(SWITCH, "link add lan type bridge")
        self._ip(SWITCH, f"address add {self.addresses[SWITCH]}/24 dev lan")
        self._ip(SWITCH, "link set lan up")

    def add_host(self, host, delay=None):
        """`delay` is in milliseconds each way, with its jitter, such as "20+5"."""
        self._add_namespace(host)
        self._ip(SWITCH, f"link add {host} type veth peer name eth0 netns {self._name(host)}")
        self._ip(host, f"address add {self.addresses[host]}/24 dev eth0")
        self._ip(host, "link set eth0 up")
        self._ip(SWITCH, f"link set {host} master lan up")
        if delay:
            self._delay(host, delay)

    def start(self, host, *command, **options):
        own_disk = f'mount -t tmpfs tmpfs {self.disk} && cd {self.disk} && exec "$@"'
        inside = ["ip", "netns", "exec", self._name(host), "sh", "-c", own_disk, "sh"]
        return self.stack.enter_context(started(*inside, *command, **options))

    @contextmanager
    def cut_off(self, host):
        """Its packets vanish, and neither side is told."""
        self._ip(SWITCH, f"link set {host} nomaster")
        yield
        self._ip(SWITCH, f"link set {host} master lan")

    def _delay(self, host, delay):
        """Not every kernel has netem, so the link runs through VDE's wirefilter."""
        self._ip(SWITCH, f"link add {host}-br type bridge")
        self._ip(SWITCH, f"link set {host}-br up")
        self._ip(SWITCH, f"link set {host} master {host}-br")
        for tap, bridge in {f"{host}-a": f"{host}-br", f"{host}-b": "lan"}.items():
            self._ip(SWITCH, f"tuntap add {tap} mode tap")
            self._ip(SWITCH, f"link set {tap} master {bridge} up")
        hub, open_input = self.folder / f"{host}-hub", {"stdin": subprocess.PIPE}
        self.start(SWITCH, "vde_switch", "--hub", "--tap", f"{host}-a", "--sock", hub, **open_input)
        wait_for((hub / "ctl").exists)
        self.start(SWITCH, "wirefilter", "-v", f"{hub}:tap://{host}-b", "-d", delay, **open_input)

    def _add_namespace(self, host):
        if subprocess.run(["ip", "netns", "add", self._name(host)]).returncode:
            pytest.skip("making network namespaces needs root")
        self.stack.callback(subprocess.run, ["ip", "netns", "delete", self._name(host)])
        self.addresses[host] = f"10.99.0.{len(self.addresses) + 1}"
        self._ip(host, "link set lo up")

    def _ip(self, host, words):
        subprocess.run(["ip", "-netns", self._name(host), *words.split()], check=True)

    def _name(self, host):
        return f"daskmux-{os.getpid()}-{host}"


@contextmanager
def lan_in(folder):
    for program in ("ip", "vde_switch", "wirefilter"):
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    with ExitStack() as stack:
        yield Lan(folder, stack)
