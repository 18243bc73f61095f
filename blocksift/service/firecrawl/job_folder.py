"""One job on disk: what was asked, how it stands, and a file for each page's result."""

import asyncio
import shutil
from collections.abc import Coroutine
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from blocksift.service.error_body import ServiceError
from blocksift.service.firecrawl.request_bodies import BatchBody, CrawlBody
from store.location import VISIBLE
from store.renaming import move

RECORD_FILE = "job.json"
MAX_RUN_HOURS = 24  # from a job's start
LIFETIME = timedelta(hours=24)  # from a job's end
MAX_JOB_BYTES = 1 << 30
BLOCK_BYTES = 4096  # the least that a file takes
ANSWER_BYTES = 10 << 20

JobStatus = Literal["scraping", "completed", "failed", "cancelled"]


class JobRecord(Struct, kw_only=True):
    """What was asked is forgotten at the end: it may be large, and its URLs may hold secrets."""

    listed: int | None = None  # the number of a batch's URLs; None for a crawl
    crawl: CrawlBody | None = None
    batch: BatchBody | None = None
    created_at: datetime
    ended_at: datetime | None = None  # a job that has been stopped still finishes the pages that it has
    status: JobStatus = "scraping"
    error: str | None = None
    warning: str | None = None


class JobFolder:
    """A result's file is named by its place in the order of arrival, and by the key of its page."""

    def __init__(self, path: Path, record: JobRecord) -> None:
        self.path, self.record = path, record
        self.id = path.name
        self.work = path / "work"  # deleted at the end
        self.documents, self.errors = (
            sorted(file.name for file in path.glob(f"{VISIBLE}.{kind}")) for kind in ("page", "error")
        )
        self.size_bytes = _size_bytes(path)
        self.fetched = self.found = 0  # the pages of a crawl so far
        self._stopped = asyncio.Event()

    @classmethod
    def create(cls, path: Path, body: CrawlBody | BatchBody) -> "JobFolder":
        path.mkdir(mode=0o700)
        crawl, batch = (body, None) if isinstance(body, CrawlBody) else (None, body)
        job = cls(
            path,
            JobRecord(
                listed=len(batch.urls) if batch else None, crawl=crawl, batch=batch, created_at=datetime.now(UTC)
            ),
        )
        job.save()
        return job

    @classmethod
    def load(cls, path: Path) -> "JobFolder":
        return cls(path, msgspec.json.decode((path / RECORD_FILE).read_bytes(), type=JobRecord))

    @property
    def deadline(self) -> datetime:
        return self.record.created_at + timedelta(hours=MAX_RUN_HOURS)

    @property
    def expires_at(self) -> datetime:
        return (self.record.ended_at or self.deadline) + LIFETIME

    def save(self) -> None:
        self.write(self.path / RECORD_FILE, msgspec.json.encode(self.record))

    def write(self, file: Path, content: bytes) -> None:
        """Whole or not at all, even if the service is killed."""
        draft = file.with_name("draft")
        draft.write_bytes(content)
        move(draft, file)
        self.size_bytes += max(len(content), BLOCK_BYTES)

    def check_size(self, share: float = 1) -> bool:
        """Whether the job is within this share of its disk space. If not, it is stopped."""
        if self.size_bytes <= MAX_JOB_BYTES * share:
            return True
        self.stop(
            "failed", f"a job has {MAX_JOB_BYTES >> 20} MB of disk, and this one ended early: ask for fewer pages"
        )
        return False

    def stop(self, status: JobStatus, error: str | None = None) -> None:
        """The first reason stands."""
        if self.record.status == "scraping":
            self.record.status, self.record.error = status, error
            self._stopped.set()
            self.save()

    async def unless_stopped(self, work: Coroutine[Any, Any, object]) -> bool:
        """Whether the work was done to its end."""
        if self.record.status != "scraping":
            work.close()
            return False
        tasks = asyncio.ensure_future(work), asyncio.ensure_future(self._stopped.wait())
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        if tasks[0].cancelled():
            return False
        tasks[0].result()
        return True

    async def end(self) -> None:
        await asyncio.to_thread(shutil.rmtree, self.work, ignore_errors=True)
        size_bytes = await asyncio.to_thread(_size_bytes, self.path)
        self.record.ended_at, self.record.crawl, self.record.batch = datetime.now(UTC), None, None
        self.stop("completed")
        self.save()
        self.size_bytes = size_bytes

    def finished_keys(self) -> set[int]:
        return {int(name.split(".")[1]) for name in (*self.documents, *self.errors)}

    def add_document(self, key: int, data: dict[str, Any]) -> None:
        self._add(self.documents, f"{key}.page", data)

    def add_error(self, key: int, url: str, error: ServiceError) -> None:
        problem = error.failure.error
        entry = {"id": str(key), "timestamp": datetime.now(UTC), "url": url}
        self._add(self.errors, f"{key}.error", entry | {"code": problem.status.upper(), "error": problem.message})

    def read_documents(self, names: list[str]) -> list[msgspec.Raw]:
        """As many of them as fit in one answer, and at least one."""
        documents: list[msgspec.Raw] = []
        size_bytes = 0
        for name in names:
            size_bytes += (self.path / name).stat().st_size
            if documents and size_bytes > ANSWER_BYTES:
                break
            documents.append(msgspec.Raw((self.path / name).read_bytes()))
        return documents

    def read_errors(self) -> list[dict[str, str]]:
        return [msgspec.json.decode((self.path / name).read_bytes()) for name in list(self.errors)]

    def _add(self, names: list[str], ending: str, content: object) -> None:
        name = f"{len(names):06}.{ending}"
        self.write(self.path / name, msgspec.json.encode(content))
        names.append(name)


def _size_bytes(folder: Path) -> int:
    return sum(max(file.stat().st_size, BLOCK_BYTES) for file in folder.rglob("*") if file.is_file())
