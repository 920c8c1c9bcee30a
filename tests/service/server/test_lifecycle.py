"""Workers that die, and graceful shutdown."""

import signal
import socket
import sys

import httpx
import pytest

from tests.support.mock_upstream import PausedStream
from tests.support.server_process import (
    CHAT,
    REAL_COMMAND,
    TIMEOUT_SECONDS,
    Service,
    build_chat_body,
    create_http_client,
    free_port,
    wait_until,
)

pytestmark = pytest.mark.slow


def is_refusing_connections(service):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", service.port)) != 0


def request_from_worker(service, worker, path, **request):
    """The others are suspended meanwhile, so that only `worker` can accept the new connection."""
    others = [other for other in service.children() if other != worker]
    for other in others:
        other.suspend()
    try:
        with create_http_client(service.url) as client:
            return client.request("POST" if request else "GET", path, **request)
    finally:
        for other in others:
            other.resume()


def replace_worker(service):
    initial_workers = wait_until(lambda: len(workers := service.children()) == 2 and workers)
    initial_workers[0].kill()
    return wait_until(
        lambda: len(workers := service.children()) == 2 and initial_workers[0] not in workers and workers
    )


def test_every_worker_and_a_replaced_one_has_a_working_model_and_no_torch():
    with Service("--workers", 2, command=REAL_COMMAND, start_seconds=600) as service:
        for worker in replace_worker(service):
            response = request_from_worker(
                service, worker, "/guard/v1/repair", json={"text": "Waht is teh time?"}
            )
            assert response.json()["text"] == "What is the time?"
            if sys.platform == "linux":
                libraries = " ".join(mapped.path for mapped in worker.memory_maps())
                assert "onnxruntime" in libraries
                assert "libtorch" not in libraries
                assert "onnxruntime" not in " ".join(mapped.path for mapped in worker.parent().memory_maps())


def test_counters_are_summed_over_workers_and_outlive_them(upstream):
    with Service("--upstream", upstream.url, "--workers", "2") as service, Service() as second_instance:
        workers = wait_until(lambda: len(workers := service.children()) == 2 and workers)
        for worker in workers:
            for _ in range(5):
                assert request_from_worker(service, worker, CHAT, content=build_chat_body("hi")).is_success
        wait_until(lambda: service.get_metric("requests_total") == 10)
        service.http.close()
        service.http = create_http_client(service.url)

        for worker in replace_worker(service):
            scrape = request_from_worker(service, worker, "/metrics").text
            assert 'cohort="none",mode="score",outcome="ok",route="openai_chat"} 10.0' in scrape
        assert second_instance.get_metric("requests_total") == 0
        assert second_instance.get_metric("build_info") == 1
        assert all(sample.name.startswith("lexmend_") for sample in service.get_samples())


def test_killed_workers_streams_break_and_leave_the_gauge(upstream):
    upstream.respond = PausedStream()
    with Service("--upstream", upstream.url) as service:
        with service.http.stream("POST", CHAT, content=build_chat_body("hi")) as stream:
            assert service.get_metric("open_streams") == 1
            service.children()[0].kill()
            with pytest.raises(httpx.TransportError):
                stream.read()
        assert httpx.get(service.ready_url, timeout=TIMEOUT_SECONDS).is_success
        assert service.get_metric("open_streams") == 0

        service.process.kill()  # nor does a worker outlive its master
        wait_until(lambda: is_refusing_connections(service))


def test_sigterm_lets_open_streams_and_accepted_connections_finish(upstream):
    upstream.respond = paused = PausedStream()
    with (
        Service("--upstream", upstream.url) as service,
        service.http.stream("POST", CHAT, content=build_chat_body("hi")) as stream,
        service.connect() as idle_client,
    ):
        service.process.terminate()
        wait_until(lambda: is_refusing_connections(service))
        idle_client.sendall(b"GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n")
        assert idle_client.recv(9999).startswith(b"HTTP/1.1 200")

        assert service.process.poll() is None
        paused.resume_event.set()
        assert stream.read() == paused.FIRST + paused.LAST
        assert service.process.wait(TIMEOUT_SECONDS) == 0
        assert "Error" not in service.output()


def test_admin_port_outlasts_the_last_request(upstream):
    upstream.respond = paused = PausedStream()
    with Service("--upstream", upstream.url, "--scrape-grace", "300", admin_port=free_port()) as service:
        with service.http.stream("POST", CHAT, content=build_chat_body("hi")) as stream:
            service.process.terminate()
            wait_until(lambda: is_refusing_connections(service))
            assert httpx.get(service.ready_url).status_code == 503
            paused.resume_event.set()
            stream.read()
        wait_until(lambda: service.get_metric("requests_total", outcome="ok") == 1)
        assert httpx.get(f"{service.admin_url}/healthz").status_code == 200


@pytest.mark.parametrize(("signal_number", "grace"), [(signal.SIGTERM, 1), (signal.SIGINT, 600)])
def test_stream_breaks_after_shutdown_grace_or_on_sigint(upstream, signal_number, grace):
    upstream.respond = PausedStream()
    with (
        Service("--upstream", upstream.url, "--shutdown-grace", grace) as service,
        service.http.stream("POST", CHAT, content=build_chat_body("hi")) as stream,
    ):
        service.process.send_signal(signal_number)
        assert service.process.wait(TIMEOUT_SECONDS / 2) == 0
        with pytest.raises(httpx.RemoteProtocolError):
            stream.read()
