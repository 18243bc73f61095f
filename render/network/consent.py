"""What listing a URL consents to: reaching its host though it is private, and sending it the user's headers."""

from collections.abc import Mapping

from blocks import urls
from render.network.address import Permit, opens_private
from render.options import RenderOptions


class Consent:
    """Remembers the listed sites, since a sitemap or a page may name more of their pages later."""

    def __init__(self, options: RenderOptions) -> None:
        self._options = options
        self._private_hosts: set[str] = set()
        self._origins: set[str] = set()

    def note_listed(self, url: str, listed_with: set[str]) -> None:
        """Records a URL that the user gave, and adds its host, if private, to those of its list."""
        if self._options.headers:
            self._origins.add(urls.origin(url))
        host = urls.host(url)
        if opens_private(host):
            self._private_hosts.add(host)
            listed_with.add(host)

    def permit(self, url: str, listed_with: set[str]) -> Permit:
        """A private page may reach the private hosts that were listed with it. A public page may reach none."""
        host = urls.host(url)
        if host not in self._private_hosts:
            return Permit(everything=self._options.allow_private)
        return Permit(listed_with if host in listed_with else listed_with | {host}, self._options.allow_private)

    def permit_alone(self, url: str, listed: bool) -> Permit:
        """For a file that belongs to no list of pages."""
        private_hosts: set[str] = set()
        if listed:
            self.note_listed(url, private_hosts)
        return self.permit(url, private_hosts)

    def headers(self, page_url: str, request_url: str) -> Mapping[str, str]:
        """The user's headers go to a listed page's own origin, and to that origin's upgrade to https."""
        if not self._origins:
            return {}
        home = urls.origin(page_url)
        listed = home in self._origins or home.replace("https:", "http:", 1) in self._origins
        at_home = urls.origin(request_url) in (home, home.replace("http:", "https:", 1))
        return self._options.headers if listed and at_home else {}
