import pytest

from blocks.links.actions import is_action
from blocks.links.link import Link
from blocks.urls import page_key

SAME_PAGES = [
    "/ /index.html /#top /#/ /#/README /?utm_source=a&fbclid=b /#!/",
    "/a /a/ /a/index.htm /a;sid=77 /a?sessionid=1 /a?sid=0123456789abcdef0123",
    "/a?x=1&y=2 /a?y=2&x=1 /a/?x=1&gclid=3&y=2#b",
    "/a?sid=42",
    "/A",
    *("/M%FChle /M%fchle", "/M%E4hle", "/?q=%B0%D7", "/?q=%B2%CB", "/%EC%E8%F0", "/%E4%EE%EC"),
    "/茶 /%E8%8C%B6 /%e8%8c%b6/",
    "/#/guide /#/guide/ /#/guide.md /index.html#!/guide /#/guide#usage",
    "/#/guide?id=2",
]


def test_only_the_spellings_of_one_page_share_a_key():
    keys = [{page_key(f"https://a.test{path}") for path in paths.split()} for paths in SAME_PAGES]
    assert [len(each) for each in keys] == [1] * len(keys) and len(set().union(*keys)) == len(keys)


def link(written):
    return Link(*f"https://a.test{written}".split(" ", 1))


@pytest.mark.parametrize(
    "written",
    [
        *"/logout /users/sign_out /account/LogOff/ /wp-login.php?action=logout".split(),
        "/index.php?title=Special:UserLogout",
        *"/posts/7/delete/ /notes/x/delete/ /item?do=remove&id=2 /delete_post.php?id=1".split(),
        "/newsletter/unsubscribe/",
        *"/cart/add/3 /?add-to-cart=9 /addToCart.do /index.php?route=checkout/cart/add /a?delete=4 /#/logout".split(),
        *"/orders/12/approve /keys/4/regenerate /notes/x/archive /inbox/mark-all-read /konto/abmelden".split(),
        *"/tilaukset/12/hyvaksy /a/3f2a9c1e-77b0/poista /sivu?action=poista".split(),  # in no list
        *("/x Log out", "/x 退出", "/x?i=1 [删除]", "/x/ Add to basket", "/x/3 Delete this post", "/x Выйти"),
        *("/x Sign out of all devices", "/x Konto löschen", "/x この記事を削除する", "/x 로그아웃", "/x?id=3 Publish"),
    ],
)
def test_a_possible_command_is_an_action_only_with_a_login(written):
    assert is_action(link(written), logged_in=True) and not is_action(link(written), logged_in=False)


@pytest.mark.parametrize(
    "written",
    [
        *"/how-to-delete-a-file /blog/2020/why-we-log-out /cart /search?q=delete /archive/ /delivery".split(),
        *"/orders/12 /orders/12/details /2024/05/hello /archive/2024/05 /t/12/winter-storage /a?action=view".split(),
        *("/help/7 How to log out", "/a Cancel culture and what it has done to the modern university", "/a Archive"),
    ],
)
def test_an_ordinary_page_is_no_action_even_with_a_login(written):
    assert not is_action(link(written), logged_in=True)


def test_markup_and_tokens():
    assert is_action(Link("https://a.test/x", acts=True), False) and is_action(link("/a?_wpnonce=1f"), False)
    assert [is_action(Link("https://a.test/x", is_control=True), each) for each in (True, False)] == [True, False]
