"""Two replicas behind nginx under load, scraped by Prometheus. They use the files in deploy/."""

import asyncio
import json
import os
import shutil
import subprocess
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from tests.support.load import SERVED, generate_prompts, send_chats
from tests.support.mock_responses import get_events, open_stream, respond_by_path
from tests.support.mock_upstream import MockUpstream
from tests.support.server_process import (
    CHAT,
    REAL_COMMAND,
    ROOT,
    TIMEOUT_SECONDS,
    Server,
    Service,
    free_port,
    wait_until,
)

pytestmark = pytest.mark.integration

REQUEST_COUNT = 4000
DEPLOY = ROOT / "deploy"


def start_nginx(directory, replicas):
    port = free_port()
    site = (DEPLOY / "nginx.conf").read_text()
    for shipped, used in zip(
        (8080, 8081, 8082), (port, *(replica.port for replica in replicas)), strict=True
    ):
        site = site.replace(f":{shipped};", f":{used};")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = "".join(f"{kind}_temp_path {directory}/{kind};" for kind in kinds)
    config = directory / "nginx.conf"
    process = f"daemon off; master_process off; pid {directory}/pid; events {{}}"
    config.write_text(f"{process} http {{ access_log off; {temporary}\n{site} }}")
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    return Server([program, "-e", "stderr", "-c", config], port, "/guard/v1/openapi.json")


def start_prometheus(directory, replicas):
    targets = [replica.admin_url.removeprefix("http://") for replica in replicas]
    config = {
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "rule_files": [str(DEPLOY / "prometheus/alerts.yml")],
        "scrape_configs": [{"job_name": "lexmend", "static_configs": [{"targets": targets}]}],
    }
    (directory / "prometheus.yml").write_text(json.dumps(config))
    port = free_port()
    flags = [f"--config.file={directory}/prometheus.yml", f"--storage.tsdb.path={directory}/data"]
    return Server(["prometheus", *flags, f"--web.listen-address=127.0.0.1:{port}"], port, "/-/ready")


def run_query(server, expression):
    """The values that are numbers."""
    response = server.http.get("/api/v1/query", params={"query": expression}).raise_for_status()
    return [float(row["value"][1]) for row in response.json()["data"]["result"] if row["value"][1] != "NaN"]


def read_dashboard_queries():
    panels = json.loads((DEPLOY / "grafana/dashboard.json").read_text())["panels"]
    return [
        target["expr"].replace("$__rate_interval", "5m") for panel in panels for target in panel["targets"]
    ]


async def respond_slowly(request, body):
    """One stream in twenty takes three seconds, so that some are open at SIGTERM."""
    if not json.loads(body)["stream"]:
        return await respond_by_path(request, body)
    response = await open_stream(request)
    pause = 1 if zlib.crc32(body) % 20 == 0 else 0.01
    for event in get_events(CHAT):
        await asyncio.sleep(pause)
        await response.write(event)
    return response


@pytest.fixture
def cluster(tmp_path):
    with ExitStack() as stack:
        upstream = stack.enter_context(MockUpstream(record=False))
        upstream.respond = respond_slowly
        flags = ("--upstream", upstream.url, "--mode", "repair", "--scrape-grace", "3")
        replicas = [
            stack.enter_context(
                Service(*flags, "--workers", count, command=REAL_COMMAND, admin_port=free_port())
            )
            for count in (2, 1)
        ]
        balancer = stack.enter_context(start_nginx(tmp_path, replicas))
        monitor = stack.enter_context(start_prometheus(tmp_path, replicas))
        wait_until(lambda: run_query(monitor, "sum(up)") == [2])
        yield SimpleNamespace(upstream=upstream, replicas=replicas, url=balancer.url, monitor=monitor)


def wait_for_request_count(monitor, expected):
    """The count includes the last value of a replica that has exited."""
    wait_until(lambda: sum(run_query(monitor, "max_over_time(lexmend_requests_total[1h])")) == expected)


def test_prometheus_counts_every_request_and_every_dashboard_query_has_data(cluster):
    assert set(send_chats(cluster.url, generate_prompts(REQUEST_COUNT), clients=32)) <= SERVED
    wait_for_request_count(cluster.monitor, REQUEST_COUNT)
    assert [query for query in read_dashboard_queries() if not run_query(cluster.monitor, query)] == []
    for replica in cluster.replicas:
        subprocess.run(["promtool", "check", "metrics"], input=replica.scrape(), text=True, check=True)


def test_sigterm_of_one_replica_under_load_loses_no_request(cluster):
    upstream, stopped_replica = cluster.upstream, cluster.replicas[0]

    def stop_replica():
        wait_until(lambda: upstream.count > REQUEST_COUNT // 3, 10 * TIMEOUT_SECONDS)
        wait_until(lambda: stopped_replica.get_metric("open_streams"))
        stopped_replica.process.terminate()
        return upstream.count

    with ThreadPoolExecutor() as pool:
        count_at_stop = pool.submit(stop_replica)
        assert set(send_chats(cluster.url, generate_prompts(REQUEST_COUNT), clients=32)) <= SERVED
        assert count_at_stop.result() < REQUEST_COUNT
    assert stopped_replica.process.wait(TIMEOUT_SECONDS) == 0
    wait_for_request_count(cluster.monitor, REQUEST_COUNT)
    outcomes = [entry.get("outcome") for replica in cluster.replicas for entry in replica.read_log_entries()]
    assert outcomes.count("ok") == upstream.count == REQUEST_COUNT
