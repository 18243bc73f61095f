"""Decides whether a tab may show another person's page, when the pages of several people share one browser.

Cookies and storage can be cleared, but a tab also remembers HTTP logins, and caches what it fetched as a logged-in
visitor. A new tab costs about as much as a page. So a tab is kept only if everything in it was fetched anonymously.
"""

from blocks.urls import without_login
from render.browser.cdp import Message, response_fields

# A script can put credentials in its own requests.
WATCHED = [{"resourceType": kind} for kind in ("XHR", "Fetch")]
_ALWAYS_ABORTED = ("Media", "Ping")


class Traces:
    """What the pages of one tab have asked for."""

    def __init__(self) -> None:
        self.personal = False  # whether the tab may hold something that only its last visitor could fetch
        self._pages: set[str] = set()

    def note_url(self, url: str) -> None:
        self.personal |= without_login(url) != url

    def note_request(self, paused: Message, main_frame_id: str) -> bool:
        """Says whether it asks for a page that the tab has shown before, which must not come from its cache."""
        if paused["resourceType"] != "Document" or paused.get("frameId") != main_frame_id:
            self.personal |= paused["resourceType"] not in _ALWAYS_ABORTED  # a frame has storage of its own
            return False
        if "responseStatusCode" in paused or "responseErrorReason" in paused:
            for name, value in response_fields(paused):
                self.personal |= name == "set-cookie"
                if name == "location":
                    self.note_url(value)
            return False
        url = paused["request"]["url"]
        self.note_url(url)
        self.personal |= paused["request"]["method"] != "GET"
        is_repeat = url in self._pages
        self._pages.add(url)
        return is_repeat
