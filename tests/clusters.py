"""A Ray cluster of several nodes on this machine, with pretended GPUs. It keeps to loopback."""

import os
import secrets
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

ROOT = Path(__file__).parents[1]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


class Cluster:
    """A command joins it with its `variables`. The head has no cores and no GPUs."""

    def __init__(self, process, variables):
        self._process = process
        address, self.dashboard = self._answer()
        self.variables = variables | {"RAY_ADDRESS": address}

    def _answer(self):
        return next(line.split()[1:] for line in self._process.stdout if line.startswith("done"))

    def _ask(self, *words):
        print(*words, file=self._process.stdin, flush=True)
        self._answer()

    def add_node(self, gpus=1):
        self._ask("add", gpus)

    def kill_node(self, number):
        self._ask("kill", number)


@contextmanager
def cluster(nodes, gpus=1, dashboard=False, **variables):
    """The variables are those of the nodes."""
    quiet = {
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9/",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(16),
    }
    with TemporaryDirectory() as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")  # Ray then looks for no cloud
        cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
        environment = {"HF_HOME": str(cache / "huggingface")}
        environment |= {name: it for name, it in os.environ.items() if not name.startswith("RAY_")}
        environment |= quiet | {"HOME": home, "PYTHONPATH": str(ROOT)}
        environment["PATH"] = f"{Path(sys.executable).parent}:{environment['PATH']}"
        with subprocess.Popen(
            [sys.executable, "-m", __name__, str(free_port() if dashboard else 0)],
            env=environment | {name: str(value) for name, value in variables.items()},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=home,
        ) as process:
            own = Cluster(process, quiet)
            for _ in range(nodes):
                own.add_node(gpus)
            yield own
            process.communicate(timeout=120)


def _obey(dashboard):
    from ray import cluster_utils

    def minimal():
        return mock.patch("ray._private.utils.get_dashboard_dependency_error", return_value=True)

    head = {"num_cpus": 0, "include_dashboard": bool(dashboard), "dashboard_port": dashboard}
    if not dashboard:
        mock.patch("ray._private.node.Node.start_api_server").start()
        minimal().start()
    head["dashboard_agent_listen_port"] = free_port()
    own, nodes = cluster_utils.Cluster(initialize_head=True, head_node_args=head), []
    print("done", own.address, f"http://127.0.0.1:{dashboard}", flush=True)
    for order, number in map(str.split, sys.stdin):
        if order == "add":
            with minimal():
                nodes.append(own.add_node(num_cpus=1, num_gpus=int(number)))
        else:
            own.remove_node(nodes.pop(int(number)), allow_graceful=False)
        print("done", flush=True)
    own.shutdown()


if __name__ == "__main__":
    _obey(int(sys.argv[1]))
