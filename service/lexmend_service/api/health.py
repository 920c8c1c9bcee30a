"""Liveness, readiness and metrics."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse

from lexmend_service.api.dependencies import ServicesDependency
from lexmend_service.proxy.credentials import require_api_key
from lexmend_service.server.local_model import HEALTH_PATH
from lexmend_service.settings import LOCAL
from lexmend_service.telemetry import metrics

PATHS = frozenset({"/healthz", "/readyz", "/metrics"})

router = APIRouter(include_in_schema=False)


@router.api_route("/healthz", methods=["GET", "HEAD"])
async def check_liveness() -> Response:
    return JSONResponse({"status": "ok"})


@router.api_route("/readyz", methods=["GET", "HEAD"])
async def check_readiness(request: Request, services: ServicesDependency) -> Response:
    """A worker accepts no connection until its models are loaded.

    A remote upstream is not checked: its outage would take every replica out at once, guard API included.
    """
    if request.scope.get("state", {}).get("stopping"):
        return JSONResponse({"status": "stopping"}, status_code=503)
    upstream = services.upstream
    if services.settings.upstream == LOCAL and upstream and not await upstream.is_healthy(HEALTH_PATH):
        return JSONResponse({"status": "the local model does not respond"}, status_code=503)
    return JSONResponse({"status": "ready"})


@router.get("/metrics")
def get_metrics(request: Request, services: ServicesDependency) -> Response:
    """Not a coroutine, so that FastAPI reads the workers' files on a thread."""
    if not services.settings.admin_port:
        require_api_key(services.settings.api_key, request.headers, "")
    return Response(metrics.render_metrics(), media_type="text/plain; version=0.0.4; charset=utf-8")
