"""Connection files, which hold a cluster's address and credentials, and connecting with them."""

import asyncio
import json
import os
import stat
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from distributed import Client, comm

from daskmux.cluster.tls import Security
from daskmux.errors import InputError, describe, without_secrets


@dataclass(frozen=True)
class Connection:
    """A cluster's address and credentials. Whoever has them can run code on the cluster."""

    address: str
    certificate: str = field(repr=False)
    key: str = field(repr=False)

    @staticmethod
    def create(address: str = "") -> Connection:
        """With new credentials, which hold for a year."""
        made = Security.temporary()
        return Connection(address, made.tls_client_cert, made.tls_client_key)

    @staticmethod
    def read(file: str | os.PathLike[str]) -> Connection:
        path = Path(file).expanduser()
        try:
            connection = Connection(**json.loads(path.read_bytes()))
            connection.security.get_connection_args("client")
        except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
            raise InputError(f"Cannot read the connection file {path}: {error.strerror}.") from None
        except ValueError, TypeError, OSError:
            # The cause is dropped, since a decoding error carries the file's text.
            raise InputError(f"{path} is not a connection file from `daskmux serve`.") from None
        if _has_mode(path, stat.S_IRWXO):
            raise InputError(
                f"Other users can read or change {path}, and it lets them run code as you. "
                "Restrict it with `chmod 600`; if they may have seen it, start a new cluster."
            )
        return connection

    def write(self, file: str | os.PathLike[str]) -> None:
        """Write it whole or not at all, so that only its owner can read it."""
        path = Path(file).expanduser()
        try:
            with tempfile.TemporaryDirectory(dir=path.parent) as folder:
                draft = Path(folder, path.name)
                draft.touch(0o600)
                if _has_mode(draft, stat.S_IRWXG | stat.S_IRWXO):
                    raise InputError(f"The disk of {path} cannot keep a file private.")
                draft.write_text(json.dumps(asdict(self), indent=1))
                draft.replace(path)
        except OSError as error:
            raise InputError(
                f"Cannot write the connection file {path}: {error.strerror}."
            ) from None

    def at(self, address: str | None) -> Connection:
        """The same cluster at another address, such as the near end of a tunnel."""
        return replace(self, address=f"tls://{address.rpartition('://')[2]}") if address else self

    @property
    def security(self) -> Security:
        """Mutual TLS for every role, as Dask and its launchers take it."""
        roles = ("client", "scheduler", "worker")
        return Security(
            require_encryption=True,
            tls_ca_file=self.certificate,
            **{f"tls_{role}_cert": self.certificate for role in roles},
            **{f"tls_{role}_key": self.key for role in roles},
        )


def connect(
    cluster: str | os.PathLike[str], *, address: str | None = None, timeout: float = 10
) -> Client:
    """Connect to a Dask cluster. The client becomes the current one, so analyses run on it.

    Parameters
    ----------
    cluster : str or path
        The connection file that `daskmux serve` wrote, or a scheduler's address.
    address : str, optional
        Replaces the address in the file, for a tunnel or a forwarded port.
    timeout : float, default 10
        The seconds to wait for the scheduler.

    Returns
    -------
    distributed.Client
        Close it, or use it in a ``with`` block, to run analyses in this process again.

    Examples
    --------
    >>> import daskmux as dm
    >>> from distributed import LocalCluster
    >>> options = {"protocol": "tcp", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    >>> cluster = LocalCluster(processes=False, **options)
    >>> with cluster, dm.connect(cluster.scheduler_address):
    ...     dm.entropy(dm.planted_multiplex()).sizes["layer"]
    12
    """
    target, security = os.fspath(cluster), Security()
    if not _is_address(target):
        connection = Connection.read(target).at(address)
        target, security = connection.address, connection.security
    try:
        # A Client that fails to connect stays the current one, and can hang when it is collected.
        with ThreadPoolExecutor(1) as thread:  # a notebook's own thread already runs a loop
            thread.submit(asyncio.run, _try_connection(target, security, timeout)).result()
        return Client(target, security=security, timeout=timeout)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            f"Cannot connect to the cluster at {without_secrets(target)} ({describe(error)}). "
            "Is it running, and in reach? One from `daskmux serve` needs its connection file."
        ) from None


async def _try_connection(address: str, security: Security, timeout: float) -> None:
    opened = await comm.core.connect(address, timeout, **security.get_connection_args("client"))
    await opened.close()


def _is_address(text: str) -> bool:
    return "://" in text or (":" in text and text.rpartition(":")[2].isdecimal())


def _has_mode(path: Path, bits: int) -> bool:
    return os.name == "posix" and bool(path.stat().st_mode & bits)
