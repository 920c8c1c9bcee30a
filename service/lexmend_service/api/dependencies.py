"""What the routes get by dependency injection. All are coroutines, or FastAPI would run them on a thread."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request, Response

from lexmend_service.protocols.body import RequestBody
from lexmend_service.protocols.turns import JsonObject
from lexmend_service.proxy import credentials
from lexmend_service.proxy.connection import ClientConnection
from lexmend_service.proxy.upstream import UpstreamClient
from lexmend_service.scoring.executor import ScoringExecutor
from lexmend_service.scoring.pipeline import ScoringPipeline
from lexmend_service.scoring.policy import SchedulingPolicy
from lexmend_service.scoring.scheduler import SchedulingOptions
from lexmend_service.settings import ServeSettings

SERVICES_KEY, CONNECTION_KEY = "lexmend.services", "lexmend.connection"
"""Keys of the ASGI scope."""


@dataclass(frozen=True, slots=True)
class Services:
    settings: ServeSettings
    executor: ScoringExecutor
    pipeline: ScoringPipeline
    upstream: UpstreamClient | None


@dataclass(frozen=True, slots=True)
class ApiCall:
    """An authenticated request whose body has been read."""

    services: Services
    connection: ClientConnection
    body: RequestBody

    @property
    def scheduling_options(self) -> SchedulingOptions:
        return SchedulingPolicy(self.services.settings, self.connection.context).for_api()

    async def parse_json(self) -> JsonObject:
        return await self.services.executor.run_body_function(
            self.body,
            lambda: self.body.parse_object(self.connection.reservation.resize),
            self.scheduling_options,
        )


class JsonBytesResponse(Response):
    media_type = "application/json"


async def get_services(request: Request) -> Services:
    services: Services = request.scope[SERVICES_KEY]
    return services


async def read_api_call(request: Request) -> ApiCall:
    """FastAPI's own body handling would read before the key check, and knows no decompression limit."""
    services = await get_services(request)
    connection: ClientConnection = request.scope[CONNECTION_KEY]
    credentials.require_api_key(services.settings.api_key, connection.headers, "")
    return ApiCall(services, connection, await connection.read_body(services.settings.max_body_bytes))


ServicesDependency = Annotated[Services, Depends(get_services)]
ApiCallDependency = Annotated[ApiCall, Depends(read_api_call)]
