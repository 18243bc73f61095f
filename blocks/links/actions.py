"""Recognises links that do something, such as logging out, deleting or adding to a cart.

A manual has pages about all of these. So a verb counts only where it is a whole part of the address, and for most verbs
only where the address or the link's text also looks like a request.
"""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

from blocks.links.link import Link

_ALWAYS = r"(?:(?:do|user|account)-?)?(?:log|sign)-?(?:out|off)|add-?(?:to-?)?(?:cart|basket|bag|wishlist)|cart-?add"
_VERBS = r"delete|del|remove|destroy|trash|erase|purge|unsubscribe|deactivate|revoke|cancel|(?:up|down)?vote|buy-?now"
_ALWAYS_WORD = re.compile(_ALWAYS)
_VERB_WORD = re.compile(rf"(?:do-?)?(?:{_VERBS})")
_VERB_PHRASE = re.compile(rf"(?:{_VERBS})-[a-z]+|[a-z]+-(?:{_VERBS})|(?:delete|remove)[a-z]+")
_CART_STEP = re.compile(r"/(?:shopping-?)?(?:cart|basket|bag|wishlist)(?:/\w+)?/(?:add|update|clear|empty|change)\b")
_COMMAND_PARAMETER = re.compile(r"a|ac|act|action|cmd|command|do|func|method|mod|mode|op|operation|r|route|task")
_PRIVATE_AREA = re.compile(r"accounts?|admin|users?|profile|me|my|settings|cart|basket|\d+|[0-9a-f-]{24,}")
_FORM_TOKEN = re.compile(r"redacted|-?wpnonce|nonce|formhash|sesskey|csrf-?(?:token)?")
_EXTENSION = re.compile(r"\.(?:php|aspx?|jsp|do|action|cgi|s?html?)$")
_SEPARATOR = re.compile(r"(?<=[a-z])(?=[A-Z])|[_ :]")

_ALWAYS_TEXT = re.compile(
    r"(?:log|sign) ?-?(?:me )?(?:out|off)(?: \(.+\))?|add to (?:my |shopping )?(?:cart|basket|bag|wish ?list)"
    r"|abmelden|in den warenkorb|(?:se )?déconnecter|déconnexion|ajouter au panier|cerrar sesión|añadir al carrito"
    r"|(?:安全)?退出(?:登[录錄陆入])?|注销(?:登录)?|登出|(?:加入|添加到|放入)(?:购物车|購物車)|ログアウト|カートに(?:入れる|追加)"
)
_VERB_TEXT = re.compile(
    r"(?:delete|remove|unsubscribe)(?: (?:this|my|all) \w+| \w+)?|buy now|löschen|supprimer|eliminar"
    r"|(?:删除|刪除|移除|清空)\w{0,4}|退订|立即购买|削除"
)


def is_action(link: Link) -> bool:
    text = link.text.casefold().strip(" []()<>«»·|×✕→!.")
    path, query = _path_and_query(link.target)
    # A generated manual's pages end so. An application's requests seldom do.
    is_static = not query and path.endswith(("/", ".html", ".htm"))
    if link.acts or _ALWAYS_TEXT.fullmatch(text) or (_VERB_TEXT.fullmatch(text) and not is_static):
        return True
    if any(_is_command(_words(name), _words(value)) for name, value in query):
        return True
    segments = [_EXTENSION.sub("", _words(segment)) for segment in path.split("/") if segment]
    if any(map(_ALWAYS_WORD.fullmatch, segments)) or _CART_STEP.search(_words(path)):
        return True
    names_a_record = bool(query) or any(map(_PRIVATE_AREA.fullmatch, segments))
    if any(map(_VERB_WORD.fullmatch, segments)):
        return names_a_record or not is_static
    return names_a_record and not is_static and any(map(_VERB_PHRASE.fullmatch, segments))


def _is_command(name: str, value: str) -> bool:
    if _ALWAYS_WORD.fullmatch(name) or _VERB_WORD.fullmatch(name) or _FORM_TOKEN.fullmatch(name):
        return True
    if _COMMAND_PARAMETER.fullmatch(name):
        verbs = (_ALWAYS_WORD, _VERB_WORD, _VERB_PHRASE)
        return value == "add" or "cart/add" in value or any(verb.fullmatch(value.rpartition("/")[2]) for verb in verbs)
    return value == "special-user-logout"  # MediaWiki's


def _path_and_query(url: str) -> tuple[str, list[tuple[str, str]]]:
    """A hash route counts as more of the path. It sends the server nothing, so it is read as a static page's."""
    parts = urlsplit(url)
    route, _, route_query = parts.fragment.partition("?")
    query = parse_qsl(f"{parts.query}&{route_query}", keep_blank_values=True)
    return unquote(parts.path + (f"/{route}/" if route else "")), query


def _words(text: str) -> str:
    return _SEPARATOR.sub("-", text).lower()
