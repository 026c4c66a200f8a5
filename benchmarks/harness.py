"""Runs each contestant in a process of its own, and prints the results."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]


def python(*arguments, interpreter=sys.executable, **environment):
    """The JSON on the last line of a module's output, with the process's seconds as `wall`."""
    began = time.perf_counter()
    done = subprocess.run(
        [interpreter, "-m", *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": str(ROOT)} | environment,
        capture_output=True,
        text=True,
    )
    if done.returncode not in (0, 3):
        raise SystemExit(f"{' '.join(map(str, arguments))} failed:\n{done.stderr[-3000:]}")
    return json.loads(done.stdout.splitlines()[-1]) | {"wall": time.perf_counter() - began}


def timed(*arguments, interpreter=sys.executable):
    """A module's seconds from the shell, and its peak memory in MiB."""
    began = time.perf_counter()
    command = [str(interpreter), "-m", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 3):
        raise SystemExit(f"{' '.join(command)} failed")
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def docmt(*arguments, **options):
    """A command's summary. Its `work` is all but start-up: reading and saving count."""
    summary = python("docmt", *arguments, "--json", **options)
    work = sum(seconds for lap, seconds in summary["seconds"].items() if lap != "starting")
    return summary | {"work": work}


def read_documents(path):
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line.strip()]


def write_documents(path, documents):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(document) + "\n" for document in documents)
    return path


def show(name, figure, note=""):
    print(f"  {name:<52}{figure:>22}   {note}", flush=True)


def judge(name, ratio, least=None, most=None):
    met = ratio >= least if most is None else ratio <= most
    goal = f"at least {least}" if most is None else f"at most {most}"
    show(name, f"{ratio:.2f}", f"goal: {goal}; {'met' if met else 'MISSED'}")
