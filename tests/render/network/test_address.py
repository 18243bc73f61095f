"""The address rule and what listing a URL consents to, as pure functions."""

from ipaddress import ip_address

import pytest

from render.network.address import Permit, canonical, opens_private
from render.network.consent import Consent
from render.options import RenderOptions

PUBLIC = ["93.184.216.34", "2606:4700::1111", "::ffff:93.184.216.34", "64:ff9b::5db8:d822", "2002:5db8:d822::"]
PRIVATE = [
    *["127.0.0.1", "127.9.9.9", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "100.64.0.1", "169.254.169.254"],
    *["192.0.0.192", "224.0.0.1", "255.255.255.255", "::", "::1", "fe80::1", "fd00::1", "fec0::1", "ff02::1"],
    *["::ffff:127.0.0.1", "::127.0.0.1", "64:ff9b::a00:1", "64:ff9b:1::1", "2002:a00:1::", "2001::1"],
]


@pytest.mark.parametrize("address", PUBLIC + PRIVATE)
def test_a_name_may_lead_only_to_a_public_address(address):
    assert Permit().allows("example.test", ip_address(address)) == (address in PUBLIC)
    assert Permit(everything=True).allows("example.test", ip_address(address))


def test_a_listed_address_does_not_open_names_that_resolve_to_it():
    permit = Permit({"10.0.0.1"})
    assert permit.allows("10.0.0.1", ip_address("10.0.0.1"))
    assert not permit.allows("example.test", ip_address("10.0.0.1"))


def test_a_desktop_proxys_stand_in_addresses_pass_only_as_answers():
    assert Permit().allows("example.test", ip_address("198.18.0.7"))
    assert not Permit().allows("198.18.0.7", ip_address("198.18.0.7"))


@pytest.mark.parametrize(
    ("answers", "direct", "through_proxy"),
    [
        ("198.18.0.7 fdfe:dcba:9876::7", "198.18.0.7", "198.18.0.7"),
        ("93.184.216.34 2606:4700::1111", "93.184.216.34 2606:4700::1111", "93.184.216.34 2606:4700::1111"),
        ("10.0.0.1 93.184.216.34 fd00::1", "93.184.216.34", ""),
        ("198.18.0.7 127.0.0.1 ::1", "198.18.0.7", ""),
        ("10.0.0.1 fd00::1", "", ""),
    ],
)
def test_only_the_allowed_addresses_of_a_name_are_connected_to(answers, direct, through_proxy):
    addresses = [ip_address(answer) for answer in answers.split()]
    assert list(map(str, Permit().allowed("example.test", addresses))) == direct.split()
    assert list(map(str, Permit().allowed("example.test", addresses, through_proxy=True))) == through_proxy.split()


@pytest.mark.parametrize("spelling", ["127.0.0.1", "127.1", "0x7f.0.0.1", "2130706433", "0177.0.0.1"])
def test_every_spelling_of_an_address_is_one_host(spelling):
    assert canonical(spelling) == "127.0.0.1"


def test_listing_opens_loopback_and_private_hosts_only():
    assert all(map(opens_private, ["localhost", "127.0.0.2", "::1", "192.168.0.5"]))
    assert not any(map(opens_private, ["169.254.169.254", "fe80::1", "intranet.test", "93.184.216.34"]))


def test_a_public_page_reaches_no_private_host_that_was_listed_beside_it():
    consent, listed = Consent(RenderOptions()), set()
    for url in ("http://10.0.0.1/", "http://10.0.0.2/", "http://example.test/"):
        consent.note_listed(url, listed)
    assert consent.permit("http://10.0.0.1/", listed).allows("10.0.0.2", ip_address("10.0.0.2"))
    assert not consent.permit("http://example.test/", listed).allows("10.0.0.2", ip_address("10.0.0.2"))


@pytest.mark.parametrize(
    ("page", "request_url", "sent"),
    [
        ("http://a.test/x", "http://a.test:80/y", True),
        ("http://a.test/x", "https://a.test/y", True),
        ("https://b.test/x", "http://b.test/y", False),
        ("http://a.test/x", "http://a.test:8080/y", False),
        ("http://a.test/x", "http://cdn.a.test/y", False),
        ("http://a.test/x", "https://b.test/y", False),
        ("http://unlisted.test/", "http://unlisted.test/", False),
    ],
)
def test_headers_go_to_a_listed_pages_own_origin(page, request_url, sent):
    consent = Consent(RenderOptions(headers={"X-Key": "k"}))
    for url in ("http://a.test/", "https://b.test/"):
        consent.note_listed(url, set())
    assert bool(consent.headers(page, request_url)) == sent
