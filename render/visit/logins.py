"""A tab holds one site's login or none, so a redirect to a site with another login goes on in another tab."""

from collections.abc import Awaitable, Callable

from render.browser.cdp import Message
from render.network.identity import Login
from render.target import PageError

MAX_LOGIN_CHANGES = 8

# Opens a URL in a tab that has the login of a site, or none, and these further cookies.
OpenWithLogin = Callable[[str, str | None, list[Message]], Awaitable[None]]


class OtherLoginError(PageError):
    """The page leads to a site for which its tab has the wrong login, or none."""

    def __init__(self, url: str, cookies: list[Message]) -> None:
        super().__init__("network_error", "the page needs another login")
        self.url = url
        self.cookies = cookies  # as they stand in this tab, for a sign-on that comes back to its site


async def across_logins(url: str, login: Login, open_page: OpenWithLogin) -> None:
    cookies: dict[str | None, list[Message]] = {}
    for _ in range(MAX_LOGIN_CHANGES):
        site = login.site_for(url)
        try:
            return await open_page(url, site, cookies.get(site, []))
        except OtherLoginError as change:
            url, cookies[site] = change.url, change.cookies
    raise PageError("network_error", "the page keeps redirecting between sites")
