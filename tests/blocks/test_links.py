import pytest

from blocks.links.actions import is_action
from blocks.links.keys import link_key
from blocks.links.link import Link

SAME_PAGES = [
    "/ /index.html /#top /#/ /#/README /?utm_source=a&fbclid=b /#!/",
    "/a /a/ /a/index.htm /a;sid=77 /a?sessionid=1 /a?sid=0123456789abcdef0123",
    "/a?x=1&y=2 /a?y=2&x=1 /a/?x=1&gclid=3&y=2#b",
    "/a?sid=42",
    "/A",
    "/茶 /%E8%8C%B6 /%e8%8c%b6/",
    "/#/guide /#/guide/ /#/guide.md /index.html#!/guide /#/guide#usage",
    "/#/guide?id=2",
]


def test_only_the_spellings_of_one_page_share_a_key():
    keys = [{link_key(f"https://a.test{path}") for path in paths.split()} for paths in SAME_PAGES]
    assert [len(each) for each in keys] == [1] * len(keys) and len(set().union(*keys)) == len(keys)


@pytest.mark.parametrize(
    "link",
    [
        *"/logout /users/sign_out /account/LogOff/ /wp-login.php?action=logout".split(),
        "/member.php?mod=logging&action=logout",
        *"/posts/7/delete/ /delete /account/delete/ /item?do=remove&id=2 /delete_post.php?id=1".split(),
        *"/cart/add/3 /?add-to-cart=9 /addToCart.do /index.php?route=checkout/cart/add /a?_wpnonce=1f".split(),
        *"/a?delete=4 /#/logout".split(),
        *("/x Log out", "/x 退出", "/x?i=1 [删除]", "/x/ Add to basket", "/x/3 Delete this post"),
    ],
)
def test_actions(link):
    assert is_action(Link(*f"https://a.test{link}".split(" ", 1)))


@pytest.mark.parametrize(
    "link",
    [
        *("/sql/delete.html DELETE", "/api/remove/ remove", "/#/commands/delete Delete", "/guide/删除文件/ 删除文件"),
        *"/how-to-delete-a-file /blog/2020/why-we-log-out /docs/delete-files /cart /search?q=delete".split(),
        "/model?id=3",
        "/help/7 How to log out",
    ],
)
def test_pages_about_actions(link):
    assert not is_action(Link(*f"https://a.test{link}".split(" ", 1)))
