import subprocess
import sys


def test_no_library_loads_while_a_thread_waits_on_standard_input():
    """That hangs on Windows. So the listening thread starts after the imports, and on a descriptor of its own."""
    script = """
import os, stat, sys, threading
import runpy

def start(thread):
    loaded = {"numpy", "scipy.linalg", "sklearn"} <= sys.modules.keys()
    print("loaded", loaded, "piped", stat.S_ISFIFO(os.fstat(0).st_mode), file=sys.stderr, flush=True)
    os._exit(0)

threading.Thread.start = start
runpy.run_module("workbench.jobs.worker", run_name="__main__")
"""
    report = subprocess.run([sys.executable, "-c", script], input="", capture_output=True, text=True, check=True)
    assert report.stderr.splitlines()[-1] == "loaded True piped False"
