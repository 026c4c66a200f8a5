"""Start-up of the command line"""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from benchmarks.harness import judge, show


def seconds(*command):
    def once():
        began = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        return time.perf_counter() - began

    return median(once() for _ in range(9))


def run(corpus, scratch):
    docmt = Path(sys.executable).with_name("docmt")
    show("python -c pass, seconds", f"{seconds(sys.executable, '-c', 'pass'):.2f}")
    judge("docmt --help, seconds", seconds(docmt, "--help"), most=0.3)
    judge("docmt translate --help, seconds", seconds(docmt, "translate", "--help"), most=0.3)
