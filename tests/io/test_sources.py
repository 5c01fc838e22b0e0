import bz2
import functools
import gzip
import http.server
import lzma
import subprocess
import sys
import threading
import traceback
import zipfile

import fsspec
import numpy as np
import pytest

import daskmux as dm
from daskmux.io import limits
from daskmux.io.sources import shown
from tests.io.reference import edges

FILES = {
    "t_multiplex.edges": b"1 1 2 5\n",
    "t_nodes.txt": b"nodeID nodeLabel\n1 a\n2 b\n",
    "t_layers.txt": b"layerID layerLabel\n1 x\n",
}
EXPECTED = {("x", "a", "b"): 5}


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize(("suffix", "library"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_files(save, suffix, library):
    for name, content in reversed(FILES.items()):
        path = save(library.compress(content), f"{name}.{suffix}")
    assert edges(dm.read(path)) == EXPECTED
    with pytest.raises(dm.InputError, match="damaged or cut off"):
        dm.read(save(path.read_bytes()[:-9], path.name))


def test_a_zip_as_published(tmp_path):
    files = {f"Trade/Dataset/{name}": content for name, content in FILES.items()}
    files |= {"Trade/README.md": "", "Trade/LICENSE_odbl.txt": "", "__MACOSX/Trade/._x": "\0"}
    assert edges(dm.read(zipped(tmp_path / "a.zip", files))) == EXPECTED
    two = zipped(tmp_path / "b.zip", files | {"Trade/Dataset/u_multiplex.edges": "1 1 2\n"})
    with pytest.raises(
        dm.InputError, match=r"'t_multiplex\.edges', 'u_multiplex\.edges'.*--member"
    ):
        dm.read(two)
    assert edges(dm.read(two, member="t_multiplex.edges")) == EXPECTED


def test_any_fsspec_url(tmp_path):
    url = f"memory://{tmp_path.name}"
    fsspec.filesystem("memory").pipe({f"{url}/{name}": content for name, content in FILES.items()})
    net = dm.read(url)
    assert edges(net) == EXPECTED
    dm.write(net, f"{url}/copy/c.edges")
    assert dm.read(f"{url}/copy/c.edges") == net
    with pytest.raises(dm.InputError, match="exists"):
        dm.write(net, f"{url}/copy/c.edges")


def test_a_path_is_no_pattern(save):
    assert edges(dm.read(str(save("1 1 2 1\n", "a [1]*?::b/n.edges")))) == {(1, 1, 2): 1}


@pytest.fixture
def site(tmp_path):
    class Handler(http.server.SimpleHTTPRequestHandler):
        def send_head(self):
            return self.send_error(403) if "closed" in self.path else super().send_head()

        def log_message(self, *args):
            pass

    handler = functools.partial(Handler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://ann:SECRET@127.0.0.1:{server.server_port}/{{}}?token=SECRET"
        server.shutdown()


def test_the_web(site, save, tmp_path, cli):
    for name, content in FILES.items():
        save(content, name)
    zipped(tmp_path / "t.zip", FILES)
    for name in ("t_multiplex.edges", "t.zip"):
        assert edges(dm.read(site.format(name))) == EXPECTED
    shown_by_info = cli("info", site.format("t_multiplex.edges"))
    assert shown_by_info.stdout.startswith("t_multiplex: 1 layer")
    assert "SECRET" not in shown_by_info.output


@pytest.mark.parametrize(
    ("name", "message"),
    [("gone.edges", "no such file"), ("closed.edges", "answered 403"), ("bad.edges", "line 1"),
     ("bad.zip", "zip archive"), ("bad.parquet", "Parquet"), ("file_list", "no file 'gone")],
)  # fmt: skip
def test_a_urls_secrets_reach_no_message(site, save, name, message):
    for bad in ("bad.edges", "bad.zip", "bad.parquet"):
        save("1 2 3 -1\n", bad)
    save("gone.txt\n", "file_list")
    with pytest.raises(dm.InputError, match=f"127.0.0.1.*{name}.*{message}") as caught:
        dm.read(site.format(name))
    assert "SECRET" not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("s3://key:se/cr+et@bucket/a.csv", "s3://bucket/a.csv"),
        ("ftp://me:p@ss@host:21/a.csv", "ftp://host:21/a.csv"),
        ("zip://a.csv::https://me:x@host/b.zip?sig=1", "zip://a.csv::https://host/b.zip"),
        ("https://host:8080/a@b.csv#key", "https://host:8080/a@b.csv"),
        ("https://host?mail=a@b&token=1", "https://host"),
        ("https://me:x@host/a?mail=a@b&token=1", "https://host/a"),
        ("what?#1.csv", "what?#1.csv"),
    ],
)
def test_how_a_url_is_shown(url, expected):
    assert shown(url) == expected


@pytest.mark.parametrize("url", ["memory://out/n.csv?token=SECRET", "memory://ann:SECRET@out"])
def test_a_url_that_names_no_file_is_refused_without_its_secrets(save, url):
    with pytest.raises(dm.InputError, match="not the name of a file") as caught:
        dm.write(dm.read(save("1 2\n")), url)
    assert "SECRET" not in str(caught.value)


def test_limits(save, tmp_path, monkeypatch):
    with (huge := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.STREAMED_BYTES + 1)
    with (promise := tmp_path / "promise.npy").open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**6,) * 3}
        np.lib.format.write_array_header_1_0(file, header)
    refused = {
        huge: "32,000,000,000 bytes",
        promise: "8,000,000,000 bytes",
        save("1 " * 10**6, "line.txt"): "1,000,000 bytes in one line",
        save("*Vertices 99999999999\n*Intra\n1 1 2\n", "many.net"): "20,000,000 nodes",
        save(gzip.compress(b"a,b,x\n" * 10**5), "packed.mpx.gz"): "100,000 bytes",
        save("1 1 2\n" * 2000, "long.edges"): "1,000 rows",
    }
    monkeypatch.setattr(limits, "WHOLE_BYTES", 10**5)
    monkeypatch.setattr(limits, "ROWS", 1000)
    for path, limit in refused.items():
        with pytest.raises(dm.InputError, match=f"too large: the limit is {limit}"):
            dm.read(path)
    huge.unlink()


def test_a_small_edge_list_needs_few_libraries(save):
    script = f"import sys, daskmux; daskmux.read({str(save('1 2'))!r}); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "pyarrow" in loaded
    assert not loaded & {"numba", "scipy", "dask", "xarray", "zarr", "networkx", "openpyxl"}
