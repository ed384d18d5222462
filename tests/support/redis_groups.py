"""Real Redis servers in the arrangements that companies run. `new_redis(*options)` starts one."""

import redis

from tests.support.scripted import free_port, until

SLOTS = 16384
SERVICE = "tables"
_QUICK_REPLICATION = ("--repl-diskless-sync-delay", "0")


def client_of(server):
    return redis.Redis(port=server.port, protocol=2)


def start_cluster(new_redis, size=3):
    """Each server is a primary, with an equal share of the slots."""
    buses = [str(free_port()) for _ in range(size)]
    servers = [new_redis("--cluster-enabled", "yes", "--cluster-port", bus) for bus in buses]
    nodes = list(map(client_of, servers))
    for place, (node, server, bus) in enumerate(zip(nodes, servers, buses, strict=True)):
        node.execute_command("CLUSTER ADDSLOTS", *range(place * SLOTS // size, (place + 1) * SLOTS // size))
        nodes[0].execute_command("CLUSTER MEET", "127.0.0.1", server.port, bus)
    until(lambda: all(node.execute_command("CLUSTER INFO")["cluster_state"] == "ok" for node in nodes))
    return servers


class Watched:
    """A primary, its replica and a Sentinel, each with a password."""

    def __init__(self, new_redis, folder):
        login = ("--requirepass", "data-word", "--masterauth", "data-word", *_QUICK_REPLICATION)
        self.primary = new_redis(*login)
        self.replica = new_redis(*login, "--replicaof", "127.0.0.1", str(self.primary.port))
        copy = redis.Redis(port=self.replica.port, password="data-word")
        until(lambda: copy.info("replication")["master_link_status"] == "up")
        (config := folder / "sentinel.conf").write_text(
            f"sentinel monitor {SERVICE} 127.0.0.1 {self.primary.port} 1\n"
            f"sentinel auth-pass {SERVICE} data-word\n"
            f"sentinel down-after-milliseconds {SERVICE} 500\n"
            f"sentinel failover-timeout {SERVICE} 2000\n"
            "requirepass sentinel-word\n"
        )
        sentinel = new_redis(config, "--sentinel")
        watcher = redis.Redis(port=sentinel.port, password="sentinel-word", protocol=2)
        until(lambda: [known["master-link-status"] for known in watcher.sentinel_slaves(SERVICE)] == ["ok"])
        # The first Sentinel of the URL is down.
        hosts = f"127.0.0.1:{free_port()},127.0.0.1:{sentinel.port}"
        self.url = f"redis+sentinel://:data-word@{hosts}/{SERVICE}/1?sentinel_password=sentinel-word"

    def wait_for_the_replica(self):
        primary = redis.Redis(port=self.primary.port, password="data-word")
        with primary.pipeline(transaction=False) as one_connection:
            assert one_connection.set("marker", "").wait(1, 10_000).execute() == [True, 1]
