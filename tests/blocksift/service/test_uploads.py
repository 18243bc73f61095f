"""The service reads a file that is named or sent."""

from tests.made_files import SCAN, line, pdf

REPORT = pdf(line("每小时记录一次水位。", 200))


def test_a_file_is_fetched_or_posted(service, server):
    fetched = service.get(server.page(REPORT, content_type="application/pdf"), chunk_size=200).json
    posted = service.call("POST", "/extract", REPORT, {"Content-Type": "application/pdf; charset=utf-8"}).json
    assert fetched["text"] == posted["text"] == "每小时记录一次水位。"
    assert fetched["media_type"] == "application/pdf" and fetched["chunks"][0]["link"].endswith("#page=1")


def test_a_scan_is_an_error(service):
    assert service.call("POST", "/extract", pdf(SCAN), {"Content-Type": "application/pdf"}).problem == (422, "scanned")
