import pytest

from blocks.layout import lay_out
from blocks.snapshot import unpack
from blocks.walls import diagnose
from tests.blocks.plain_pages import plain_snapshot

PROSE = "<p>The harbour office posts its tide tables each Monday, and the ferry crews plan their week around them.</p>"
MENU = "<nav>" + "".join(f'<a href="/{n}">Section number {n}</a><br>' for n in range(60)) + "</nav>"
FOOTER = "<p>© Harbour Press. This site keeps a cookie so that it can remember which edition you like to read.</p>"
PASSWORD = '<form><input type="password"></form>'

PAGES = {
    "blocked": [
        "<title>Just a moment...</title><h1>example.test</h1><p>Enable JavaScript and cookies to continue</p>",
        "<h1>example.test</h1><p>Verifying you are human. This may take a few seconds.</p>",
        '<title>Security check</title><p>Tick the box.</p><script src="https://guard.test/captcha.js"></script>',
        f"<h1>Sorry, you have been blocked</h1>{PROSE * 4}",
        '<iframe src="https://geo.captcha-delivery.com/captcha/"></iframe>',
        "<h2>安全验证</h2><p>请完成下方验证后继续访问</p>",
        "<p>您的访问过于频繁，请稍后再试。</p>",
        f"<title>Sign in | Harbour</title>{MENU}{PASSWORD}{FOOTER}",
        "<p>You must be logged in to view this page.</p>",
        f"<h1>请登录后查看</h1>{PASSWORD}",
    ],
    "gone": [
        f"<title>Page not found - Harbour</title>{MENU}<p>Try the search.</p>{FOOTER}",
        f"{MENU}<h1>Oops! That page can’t be found.</h1>{PROSE}{FOOTER}",
        "<h1>404</h1><a href='/'>Home</a>",
        "<p>This post has been removed by its author.</p>",
        "<p>抱歉，您访问的页面不存在或已被删除</p>",
        "<h2>該文章已被刪除</h2>",
        "<title>harbour.test</title><h1>harbour.test</h1><p>This domain may be for sale. Ask our brokers.</p>",
        f"<h1>harbour.test is for sale!</h1>{PROSE * 3}",
        f"{MENU}<p>This web page is parked free, courtesy of a registrar.</p>{FOOTER}",
        "<h2>您访问的域名正在出售中！</h2><p>请联系经纪人询价。</p>",
        "<p>该域名已过期，请尽快续费。</p>",
    ],
    "http_error": [
        "<title>403 Forbidden</title><center><h1>403 Forbidden</h1></center><hr><center>nginx</center>",
        "<h1>Forbidden</h1><p>You don't have permission to access this resource.</p>",
        "<h1>Server Error</h1><h2>403 - Forbidden: Access is denied.</h2>",
        "Service Unavailable",
        f"<title>502 Bad Gateway</title>{PROSE}",
        "<h1>Error establishing a database connection</h1>",
        "<h1>服务器内部错误</h1><p>请稍后再试</p>",
        "<p>Briefly unavailable for scheduled maintenance. Check back in a minute.</p>",
        "<h1>We’ll be back soon!</h1><p>Thanks for bearing with us while the crew finishes some maintenance.</p>",
        f"{MENU}<h1>Harbour</h1><p>Our website is currently undergoing scheduled maintenance.</p>{FOOTER}",
        "<h1>网站维护中</h1><p>给您带来不便，敬请谅解。</p>",
        "<p>尊敬的用户，系统正在升级维护，请稍后再访问。</p>",
    ],
    None: [
        "<p>Closed today.</p>",
        "",
        f"<h1>Maintenance</h1>{PROSE}",
        "<h1>Pool closed</h1><p>The pool is closed for maintenance. Check back on Friday.</p>",
        "<h1>系统维护通知</h1><p>图书馆的借阅系统将于周六维护两小时，届时请到服务台办理。</p>",
        f"<h1>403 Forbidden</h1>{PROSE * 4}",
        "<h1>502 Bad Gateway</h1><p>Raise this limit:</p><pre>proxy_read_timeout 120s;</pre>",
        f"<h1>Forbidden</h1>{PROSE}",
        f"<h1>What to do when your domain has expired</h1>{PROSE}",
        "<h1>Our old dinghy is for sale</h1><p>Ask at the quay.</p>",
        "<h1>Just a moment</h1><p>The tide turns, and the gulls fall quiet.</p>",
        "<h1>验证码</h1><p>验证码用来区分人和程序。</p>",
        f"<h1>Verify you are human</h1>{PROSE * 9}",
        f"<h1>404 Not Found</h1>{PROSE * 4}",
        f"<h1>Page not found: how to design a kind error</h1>{PROSE}",
        f"<h1>页面不存在怎么办</h1>{PROSE}",
        f"<h1>Errors</h1><pre>404 Not Found</pre><blockquote>Page not found</blockquote>{PROSE}",
        f"<h1>Ferry times</h1>{PROSE}<p>This post was deleted.</p>{PROSE}",
        f'<h1>Write to us</h1>{PASSWORD}<p>Log in to comment.</p><script src="/recaptcha/api.js"></script>',
        f"<h1>Ferry times</h1><p>Boats leave hourly.</p><h2>Log in</h2>{PASSWORD}",
    ],
}


def status_of(page, http_status=200):
    snapshot = plain_snapshot(page)
    found = diagnose(snapshot, lay_out(snapshot).nodes, http_status)
    return found and found[0]


def test_the_browser_sees_these_pages_alike(capture_html):
    def seen(snapshot):
        return snapshot.title, snapshot.widgets, [(node.text, node.level) for node in lay_out(snapshot).nodes]

    for page in PAGES["blocked"]:
        assert seen(unpack(capture_html(f"<!doctype html>{page}").snapshots[0])) == seen(plain_snapshot(page))


@pytest.mark.parametrize(
    ("page", "status"),
    [pytest.param(page, status, id=f"{status}-{n}") for status, pages in PAGES.items() for n, page in enumerate(pages)],
)
def test_status_needs_positive_evidence(page, status):
    assert status_of(page) == status


def test_a_refusal_is_the_second_sign_of_a_wall():
    assert status_of("<h1>Access denied</h1>", 403) == "blocked"
    assert status_of("<h1>Access denied</h1>", 200) == "http_error"
    assert status_of("<h1>Down for maintenance</h1>", 503) is None
