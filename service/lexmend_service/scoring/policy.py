"""The priority, admission limit and timeout that each kind of work gets."""

from typing import NamedTuple

from lexmend_service.scoring.scheduler import Priority, SchedulingOptions
from lexmend_service.settings import ServeSettings
from lexmend_service.telemetry.context import RequestContext

MAX_BACKGROUND_WAIT_SECONDS = 10
_WAIT_SHARE = 0.5
"""Of a timeout: the rest is for the work itself and for errors of the estimate."""


class SchedulingPolicy(NamedTuple):
    settings: ServeSettings
    context: RequestContext

    def for_blocking(self, *, fails_open: bool) -> SchedulingOptions:
        """For work that blocks a request, which is refused on a timeout unless it `fails_open`."""
        timeout = self.settings.repair_timeout if fails_open else self.settings.fail_closed_timeout
        return self._create_options(Priority.BLOCKING, _WAIT_SHARE * timeout, timeout)

    def for_completion(self) -> SchedulingOptions:
        """For splicing or serializing results that exist already."""
        return self.for_blocking(fails_open=False)._replace(priority=Priority.COMPLETING)

    def for_api(self) -> SchedulingOptions:
        """For work whose result is the response. It runs until it ends or its caller disconnects."""
        return self.for_blocking(fails_open=False)._replace(timeout=None)

    def for_background(self) -> SchedulingOptions:
        return self._create_options(Priority.BACKGROUND, MAX_BACKGROUND_WAIT_SECONDS, None)

    def _create_options(
        self, priority: Priority, max_wait: float, timeout: float | None
    ) -> SchedulingOptions:
        return SchedulingOptions(priority, self.context.client, max_wait, timeout, self.context.id)
