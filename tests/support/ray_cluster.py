"""A real Ray cluster of two nodes that stays on loopback. Import the fixture `ray_cluster` and pass its `.address`."""

import secrets
import tempfile

import pytest

# The last setting makes Ray give up on a dead node in seconds. A node that is merely slow still has its full timeout.
HEAD = {"include_dashboard": False, "no_monitor": True, "_system_config": {"health_check_period_ms": 300}}
NODE = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "include_log_monitor": False}


@pytest.fixture(scope="module")
def ray_cluster():
    """Two nodes with one core each. Processes that a test starts inherit what they need to connect."""
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory(prefix="ray") as folder:
        patch.setenv("RAY_TMPDIR", folder)  # Not pytest's folder, whose path is too long for a socket.
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
        patch.setenv("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")
        # Keeps Ray on loopback, on Linux too. Otherwise it finds its own address by a route to a public one.
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        patch.setattr("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False)
        # Even with the dashboard and usage statistics off, this server asks the clouds' metadata addresses.
        # It is private to Ray: should its name change, this line fails before anything has started.
        patch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
        from ray.cluster_utils import Cluster

        cluster = Cluster()
        try:
            cluster.add_node(**NODE, **HEAD)
            cluster.add_node(**NODE)
            yield cluster
        finally:
            cluster.shutdown()
