"""Starts a Ray cluster on loopback, runs a command against it, and kills a node when told to.

Usage: ray_nodes.py KILL COMMAND... The command gets the cluster's address in `CLUSTER`. The head
and one more node have a CPU each, and their name in `NODE`. Once the file KILL exists, every
process of the node `doomed` gets SIGKILL.
"""

import contextlib
import os
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import psutil

outer = dict(os.environ)
os.environ |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}

from ray.cluster_utils import Cluster  # noqa: E402

# Each of Ray's helper processes costs half a second to start.
QUIET = {
    "resources": {"TPU": 0},
    "include_dashboard": False,
    "include_log_monitor": False,
    "no_monitor": True,
}
# By default the head takes about 20 s to give a node up.
IMPATIENT = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 250}


def kill_node(name):
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            if process.environ().get("NODE") == name:
                process.kill()


cluster = Cluster()
with (
    mock.patch("ray._private.node.Node.start_api_server"),
    mock.patch.dict(os.environ, NODE="head"),
):
    cluster.add_node(num_cpus=1, _system_config=IMPATIENT, **QUIET)
with mock.patch.dict(os.environ, NODE="doomed"):
    cluster.add_node(num_cpus=1, **QUIET)
command = subprocess.Popen(sys.argv[2:], env=outer | {"CLUSTER": cluster.address})
while command.poll() is None and not Path(sys.argv[1]).exists():
    time.sleep(0.05)
kill_node("doomed")
command.wait()
cluster.shutdown()
sys.exit(command.returncode)
