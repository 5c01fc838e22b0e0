"""A full disk, and an output stream that is not UTF-8."""

import errno
import os
import subprocess
import sys

from numba.core.caching import IndexDataCacheFile

from daskmux.kernels.jit import kernel


def test_a_kernel_runs_although_its_cache_cannot_be_written(monkeypatch):
    attempts = []

    def full_disk(self, path):
        attempts.append(path)
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(IndexDataCacheFile, "_open_for_write", full_disk)

    @kernel
    def double(x):
        return 2 * x

    assert double(21) == 42
    assert attempts


def test_redirected_output_in_a_windows_code_page(save):
    path = save("layer,source,target\nŁódź → Gdańsk,a,b\n")
    command = [sys.executable, "-m", "daskmux", "info", path]
    shown = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "Łódź → Gdańsk" in shown.decode()
