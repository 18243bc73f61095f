"""A site's map for a caller of the service, whose pages take their turns in the queue like any others."""

from blocks.errors import BlocksiftError
from blocksift.api.failure import PageFailure
from blocksift.jobs.following.map_request import MapRequest, SiteMap
from blocksift.messages import logger
from blocksift.service.error_body import ServiceError, page_error
from blocksift.service.queue import MAX_HOST_PAGES, Caller
from blocksift.service.queued_renderer import host_of
from blocksift.service.shared_extractor import SharedExtractor
from render.sources.targets import url_target

QUEUE_PLACES = MAX_HOST_PAGES // 4  # a map may hold 100,000 addresses, so it counts as many pages


async def map_for_caller(
    extractor: SharedExtractor, url: str, request: MapRequest, timeout_s: float | None = None
) -> SiteMap:
    """Ends within the operator's time limit, or `timeout_s` if that is less. Raises ServiceError."""
    start, caller = url_target(url, listed=False), Caller()
    timeout_s = extractor.time_limit_s(timeout_s)
    try:
        with extractor.queue.admitted([host_of(start)] * QUEUE_PLACES):
            return await extractor.map_target(
                start, request, timeout_s, lambda target: extractor.queue.turn(caller, host_of(target))
            )
    except PageFailure as failure:
        raise page_error(failure) from failure
    except BlocksiftError as error:
        logger.error("%s", error)  # it may name the operator's files
        raise ServiceError("unavailable", "the browser could not be started", start.url) from error
