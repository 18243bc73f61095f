"""The OpenAPI description, made from the records that the service reads and writes."""

from typing import Any

import msgspec

from blocks.stages import Document
from blocks.writers.chunk_record import Chunk
from blocksift import __version__
from blocksift.service.error_body import HTTP_CODES, Failure
from blocksift.service.firecrawl.request_bodies import BatchBody, CrawlBody, MapBody, ScrapeBody
from blocksift.service.payloads import ExtractRequest, Query
from blocksift.service.responses import INCOMPLETE_HEADER, MEDIA_TYPES
from render.files.file_formats import FILE_TYPES

Json = dict[str, Any]

_REFERENCE = "#/components/schemas/{name}"
_STRING = {"type": "string"}
_UPLOADS = (MEDIA_TYPES["html"], *sorted(FILE_TYPES))
_FIRECRAWL_POSTS = {
    "scrape": (ScrapeBody, "A page in the formats that are asked for"),
    "map": (MapBody, "A site's pages with their titles"),
    "crawl": (CrawlBody, "Starts a job that crawls a site"),
    "batch/scrape": (BatchBody, "Starts a job that scrapes several pages"),
}


def description(needs_token: bool) -> Json:
    (request, document, chunks, failure, *_), schemas = msgspec.json.schema_components(
        [ExtractRequest, Document, list[Chunk], Failure, *(body for body, _ in _FIRECRAWL_POSTS.values())],
        ref_template=_REFERENCE,
    )
    del schemas["Document"]["properties"]["tree"]
    schemas["Document"]["properties"]["chunks"] = chunks | {"description": "Only with `chunk_size`."}
    schemas["Results"] = _object(results={"type": "array", "items": {"oneOf": [document, failure]}})
    fields = schemas["ExtractRequest"]["properties"]
    query = [{"name": name, "in": "query", "schema": fields[name]} for name in Query.__struct_fields__]
    get = {
        "operationId": "extract_url",
        "summary": "The main content of a page",
        "parameters": [parameter | {"required": parameter["name"] == "url"} for parameter in query],
        "responses": _responses(document, failure),
    }
    post = {
        "operationId": "extract",
        "summary": "The main content of a page, of several pages, or of the HTML or file that is sent",
        "parameters": query,
        "requestBody": {"content": _content(request) | {kind: {"schema": _STRING} for kind in _UPLOADS}},
        "responses": _responses({"oneOf": [document, {"$ref": _REFERENCE.format(name="Results")}]}, failure),
    }
    state = _object(status=_STRING, version=_STRING, pages={"type": "integer"})
    health = {
        "operationId": "health",
        "summary": "Whether the service is up, and how many pages it has in hand",
        "security": [],
        "responses": {"200": {"description": "It is up.", "content": _content(state)}},
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "blocksift", "version": __version__},
        "paths": {"/extract": {"get": get, "post": post}, "/health": {"get": health}} | _firecrawl_paths(),
        "components": {"schemas": schemas, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        "security": [{"token": []}] if needs_token else [],
    }


def _firecrawl_paths() -> Json:
    answer = {"description": "As in Firecrawl's v2 API.", "content": _content(_object(success={"type": "boolean"}))}

    def operation(summary: str, **more: object) -> Json:
        return {"tags": ["Firecrawl"], "summary": summary, "responses": {"default": answer}, **more}

    paths: Json = {"/v2/team/credit-usage": {"get": operation("A number that never falls, since nothing is billed")}}
    for path, (body, summary) in _FIRECRAWL_POSTS.items():
        content = _content({"$ref": _REFERENCE.format(name=body.__name__)})
        paths[f"/v2/{path}"] = {"post": operation(summary, requestBody={"required": True, "content": content})}
    job_id = [{"name": "id", "in": "path", "required": True, "schema": _STRING}]
    paging = [{"name": name, "in": "query", "schema": {"type": "integer"}} for name in ("skip", "limit")]
    for job in ("/v2/crawl/{id}", "/v2/batch/scrape/{id}"):
        status = operation("How the job stands, and its pages", parameters=paging)
        paths[job] = {"parameters": job_id, "get": status, "delete": operation("Cancels the job")}
        paths[f"{job}/errors"] = {"parameters": job_id, "get": operation("The job's pages that could not be read")}
    return paths


def _responses(success: Json, failure: Json) -> Json:
    texts = {media_type: {"schema": _STRING} for media_type in MEDIA_TYPES.values()}
    incomplete = {"description": "Why some of the page's text may be missing.", "schema": _STRING}
    responses: Json = {
        "200": {
            "description": "The result.",
            "headers": {INCOMPLETE_HEADER: incomplete},
            "content": texts | _content(success),
        }
    }
    for code in sorted(set(HTTP_CODES.values())):
        statuses = ", ".join(status for status, each in HTTP_CODES.items() if each == code)
        responses[str(code)] = {"description": statuses, "content": _content(failure)}
    return responses


def _content(schema: Json) -> Json:
    return {MEDIA_TYPES["json"]: {"schema": schema}}


def _object(**properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties)}
