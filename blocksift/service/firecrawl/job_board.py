"""Admits jobs up to a bound, runs a few at a time, resumes them after a restart, and deletes them when they expire."""

import asyncio
import shutil
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

import msgspec
from filelock import FileLock, Timeout

from blocksift.messages import logger
from blocksift.pipeline.workers import Workers
from blocksift.service.error_body import ServiceError
from blocksift.service.firecrawl.job_folder import MAX_RUN_HOURS, RECORD_FILE, JobFolder
from blocksift.service.firecrawl.job_pages import run_batch
from blocksift.service.firecrawl.request_bodies import BatchBody, CrawlBody
from blocksift.service.firecrawl.site_job import run_site_job
from blocksift.service.shared_extractor import SharedExtractor
from store.renaming import InUseError

MAX_RUNNING = 4
MAX_UNFINISHED = 32
MAX_KEPT = 1000
MAX_TOTAL_BYTES = 8 << 30  # past this no job is admitted or started
SWEEP_EVERY_S = 60
ENDING_S = 20  # for which a caller waits for the last pages of a job that has been stopped
JOB_FOLDERS = "????????-????-????-????-????????????"


class JobBoard:
    """The folder is made with the first job, and belongs to one service at a time."""

    def __init__(self, extractor: SharedExtractor, folder: Path) -> None:
        self._extractor, self._folder = extractor, folder
        self._lock = FileLock(folder / "lock", blocking=False)
        self._jobs: dict[str, JobFolder] = {}
        self._tasks: dict[str, asyncio.Task[None]] = {}  # of the unfinished jobs
        self._sweeping: asyncio.Task[None] | None = None
        self._places = asyncio.Semaphore(MAX_RUNNING)
        self._workers = Workers()  # apart from those of single pages, which then never wait behind a job

    def start(self) -> None:
        if self._folder.exists():
            with suppress(ServiceError):  # single pages can still be served
                self._open()

    async def close(self) -> None:
        """Unfinished jobs stay on disk as they are."""
        tasks = [*self._tasks.values(), *filter(None, [self._sweeping])]
        for task in tasks:
            task.cancel()
        self._workers.close()
        await asyncio.gather(*tasks, return_exceptions=True)
        self._lock.release()

    def add(self, body: CrawlBody | BatchBody) -> JobFolder:
        self._open()
        if len(self._tasks) >= MAX_UNFINISHED:
            raise ServiceError("busy", f"at most {MAX_UNFINISHED} jobs can be unfinished: try again later")
        if len(self._jobs) >= MAX_KEPT or self._is_full():
            limits = f"{MAX_KEPT:,} jobs and {MAX_TOTAL_BYTES >> 30} GB"
            raise ServiceError("busy", f"the service keeps at most {limits}: try again when some have expired")
        job = JobFolder.create(self._folder / str(uuid4()), body)
        self._admit(job)
        return job

    def find(self, job_id: str, is_crawl: bool) -> JobFolder:
        if self._folder.exists():
            self._open()  # at this service's start, the one that it replaces may still have had the folder
        job = self._jobs.get(job_id)
        if not job or job.expires_at <= datetime.now(UTC) or (job.record.listed is None) != is_crawl:
            raise ServiceError("not_found", "no job has this id, or it has expired")
        return job

    async def await_ending(self, job: JobFolder) -> None:
        if job.record.status != "scraping" and (task := self._tasks.get(job.id)):
            await asyncio.wait([task], timeout=ENDING_S)

    def _open(self) -> None:
        if self._lock.is_locked:
            return
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock.acquire()
        except OSError as error:
            cause = "another service is using it" if isinstance(error, Timeout) else error.strerror
            logger.warning("jobs cannot be kept in %s (%s): name another folder with --jobs", self._folder, cause)
            raise ServiceError("unavailable", "the service cannot keep jobs; its standard error says why") from error
        found = []
        for record in self._folder.glob(f"{JOB_FOLDERS}/{RECORD_FILE}"):
            try:
                found.append(JobFolder.load(record.parent))
            except (OSError, msgspec.DecodeError) as error:
                logger.warning("%s cannot be read, and is left alone: %s", record, error)
        for job in sorted(found, key=lambda job: job.record.created_at):
            self._admit(job)
        self._sweeping = asyncio.create_task(self._sweep())

    def _admit(self, job: JobFolder) -> None:
        self._jobs[job.id] = job
        if not job.record.ended_at and job.expires_at > datetime.now(UTC):
            self._tasks[job.id] = asyncio.create_task(self._run(job))
            self._tasks[job.id].add_done_callback(lambda _: self._tasks.pop(job.id))

    def _is_full(self) -> bool:
        return sum(job.size_bytes for job in self._jobs.values()) >= MAX_TOTAL_BYTES

    async def _run(self, job: JobFolder) -> None:
        left_s = (job.deadline - datetime.now(UTC)).total_seconds()
        too_long = f"a job has {MAX_RUN_HOURS} hours, and this one ended early: ask for fewer pages"
        time_limit = asyncio.get_running_loop().call_later(left_s, job.stop, "failed", too_long)
        has_place = await job.unless_stopped(self._places.acquire())
        try:
            if self._is_full():
                job.stop("failed", "the service's disk space for jobs is used up")
            await (run_site_job if job.record.crawl else run_batch)(job, self._extractor, self._workers)
        except Exception:  # noqa: BLE001 - the boundary of one job
            logger.exception("a job failed")
            with suppress(OSError, InUseError):  # the disk may be full
                job.stop("failed", "the job failed; the service's standard error says why")
        finally:
            time_limit.cancel()
            self._extractor.close_tabs_of(job.id)
            if has_place:
                self._places.release()
        await job.end()

    async def _sweep(self) -> None:
        while True:
            for job in [job for job in self._jobs.values() if job.expires_at <= datetime.now(UTC)]:
                del self._jobs[job.id]
                if task := self._tasks.get(job.id):
                    task.cancel()
                    await asyncio.wait([task])
                await asyncio.to_thread(shutil.rmtree, job.path, ignore_errors=True)
            await asyncio.sleep(SWEEP_EVERY_S)
