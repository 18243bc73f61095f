"""The routes under /v2."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace
from starlette.datastructures import URL
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from blocksift.jobs.following.map_request import MapRequest
from blocksift.messages import counted
from blocksift.service.error_body import ServiceError
from blocksift.service.firecrawl.job_board import JobBoard
from blocksift.service.firecrawl.job_folder import JobFolder
from blocksift.service.firecrawl.path_scope import PathPatterns
from blocksift.service.firecrawl.request_bodies import (
    BatchBody,
    Count,
    CrawlBody,
    MapBody,
    Positive,
    ScrapeBody,
    ScrapeOptions,
    read_body,
    unsupported,
)
from blocksift.service.firecrawl.scraped_page import PageFormatter
from blocksift.service.payloads import as_invalid_request
from blocksift.service.responses import json_response, refusal_for
from blocksift.service.shared_extractor import Order, SharedExtractor, timed_out
from blocksift.service.site_map import map_for_caller
from render.network.pace import host_key
from render.sources.targets import url_target

CREDITS = 1_000_000_000  # nothing is billed, and a client may stop when it sees few left

Answer = dict[str, Any]


class _Paging(msgspec.Struct, frozen=True):
    skip: Count = 0
    limit: Positive | None = None


class FirecrawlApi:
    def __init__(self, extractor: SharedExtractor, jobs_folder: Path) -> None:
        self._extractor, self._jobs = extractor, JobBoard(extractor, jobs_folder)

    def start(self) -> None:
        self._jobs.start()

    async def aclose(self) -> None:
        await self._jobs.close()

    def routes(self) -> list[Route]:
        answers: list[tuple[str, str, Callable[[Request], Awaitable[Answer]]]] = [
            ("POST", "scrape", self._scrape),
            ("POST", "map", self._map),
            ("POST", "crawl", self._start_crawl),
            ("POST", "batch/scrape", self._start_batch),
            ("GET", "team/credit-usage", self._credits),
        ]
        for job in ("crawl/{id}", "batch/scrape/{id}"):
            answers += [
                ("GET", job, self._status),
                ("DELETE", job, self._cancel),
                ("GET", f"{job}/errors", self._errors),
            ]
        return [Route(f"/v2/{path}", partial(_respond, answer), methods=[verb]) for verb, path, answer in answers]

    async def _scrape(self, http: Request) -> Answer:
        body = await asyncio.to_thread(read_body, await http.body(), ScrapeBody)
        await self._check(body)
        timeout_s = self._extractor.time_limit_s(body.timeout_s)
        workers = self._extractor.workers_for(body.include_tags + body.exclude_tags)
        formatter = PageFormatter(body, await self._extractor.choices(), self._extractor.impurities, workers)
        try:
            async with asyncio.timeout(timeout_s):
                [page] = await self._extractor.fetch(Order([body.url], timeout_s=timeout_s, extras=body.extras()))
                if isinstance(page, ServiceError):
                    raise page
                with self._extractor.queue.admitted([host_key(page.capture.url)]):  # it is still in hand
                    return {"data": await formatter.data(page, body.url)}
        except TimeoutError:
            raise timed_out(body.url, timeout_s) from None

    async def _map(self, http: Request) -> Answer:
        body = await asyncio.to_thread(read_body, await http.body(), MapBody)
        request = MapRequest(
            body.search or None, body.limit, body.sitemap, body.include_subdomains, body.ignore_query_parameters
        )
        found = await map_for_caller(self._extractor, body.url, request, body.timeout and body.timeout / 1000)
        links = [_present({"url": page.url, "title": page.title}) for page in found.pages]
        return _present({"links": links, "warning": found.incomplete})

    async def _start_crawl(self, http: Request) -> Answer:
        body = await asyncio.to_thread(read_body, await http.body(), CrawlBody)
        _check_retention(body, body.scrape_options)
        if problem := url_target(body.url, listed=False).invalid:
            raise ServiceError("invalid_url", problem)
        await self._check(body.scrape_options)
        await asyncio.to_thread(PathPatterns, body)
        return _started(self._jobs.add(body), http)

    async def _start_batch(self, http: Request) -> Answer:
        body = await asyncio.to_thread(read_body, await http.body(), BatchBody)
        _check_retention(body)
        await self._check(body)
        invalid = await asyncio.to_thread(lambda: {url: why for url in body.urls if (why := url_target(url).invalid)})
        valid = tuple(url for url in body.urls if url not in invalid)
        if invalid and not (valid and body.ignore_invalid_urls):
            raise ServiceError("invalid_url", "{!r:.200}: {}".format(*next(iter(invalid.items()))))
        return _started(self._jobs.add(replace(body, urls=valid)), http) | {"invalidURLs": list(invalid)}

    async def _check(self, options: ScrapeOptions) -> None:
        await asyncio.to_thread(options.check, self._extractor.time_limit_s(options.timeout_s))

    async def _credits(self, http: Request) -> Answer:
        period = {"billingPeriodStart": None, "billingPeriodEnd": None}
        return {"data": {"remainingCredits": CREDITS, "planCredits": CREDITS, **period}}

    def _job(self, http: Request) -> JobFolder:
        return self._jobs.find(http.path_params["id"], is_crawl=http.url.path.startswith("/v2/crawl/"))

    async def _status(self, http: Request) -> Answer:
        job = self._job(http)
        with as_invalid_request():
            paging = msgspec.convert(dict(http.query_params), _Paging, strict=False)
        await self._jobs.await_ending(job)
        record, names = replace(job.record), list(job.documents)
        completed, total = len(names), record.listed or len(names)
        if record.crawl and not record.ended_at:
            completed, total = job.fetched, max(job.found, 1)
        data = await asyncio.to_thread(job.read_documents, names[paging.skip :][: paging.limit])
        rest = paging.skip + len(data)
        unread = f"{counted(len(job.errors), 'page')} could not be read: see the job's /errors" if job.errors else None
        return _present(
            {
                # A client reads the data for the last time when it sees that a job has failed.
                "status": "scraping" if record.status == "failed" and not record.ended_at else record.status,
                "completed": completed,
                "total": total,
                "creditsUsed": 0,
                "expiresAt": job.expires_at,
                "next": str(_public_url(http).include_query_params(skip=rest)) if rest < len(names) else None,
                "error": record.error,
                "warning": "; ".join(filter(None, (record.error, record.warning, unread))) or None,
                "data": data,
            }
        )

    async def _errors(self, http: Request) -> Answer:
        job = self._job(http)
        await self._jobs.await_ending(job)
        errors = await asyncio.to_thread(job.read_errors)
        barred = [error["url"] for error in errors if error["code"] == "ROBOTS"]
        return {"errors": [error for error in errors if error["code"] != "ROBOTS"], "robotsBlocked": barred}

    async def _cancel(self, http: Request) -> Answer:
        job = self._job(http)
        job.stop("cancelled")
        if job.record.status != "cancelled":
            too_late = ServiceError("invalid_request", f"the job has already {job.record.status}")
            too_late.http_code = 409
            raise too_late
        return {"status": "cancelled"}


async def _respond(answer: Callable[[Request], Awaitable[Answer]], http: Request) -> Response:
    try:
        return json_response({"success": True, **await answer(http)})
    except ServiceError as error:
        return refusal_for(http.url.path, error)


def _check_retention(*bodies: CrawlBody | ScrapeOptions) -> None:
    if any(body.zero_data_retention for body in bodies):
        raise unsupported("zeroDataRetention for a job, which is kept on disk")


def _started(job: JobFolder, http: Request) -> Answer:
    return {"id": job.id, "url": str(_public_url(http).replace(path=f"{http.url.path}/{job.id}", query=""))}


def _public_url(http: Request) -> URL:
    """Behind a proxy for TLS, a link with plain http would have the caller send its token in the clear."""
    return http.url.replace(scheme="https") if http.headers.get("x-forwarded-proto") == "https" else http.url


def _present(fields: Answer) -> Answer:
    return {name: value for name, value in fields.items() if value is not None}
