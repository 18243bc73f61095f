// Video, audio and embedded players: what each is, where it leads, and what the page calls it.

import { nameOf } from "../dom.js";
import { isOutOfFlow, isSubstantial } from "./boxes.js";
import { MAX_LINK } from "./elements.js";
import { CHILDREN } from "./rows.js";
import { SENTENCE_CHARACTERS } from "./text.js";

const PLAYER_PATH = /embed|player|video|\/plugins\/(post|video)|codepen|jsfiddle|\/maps\b/i;
const ADVERT =
  /(^|[\s/._-])(ads?|advert\w*|adserver|banner|sponsor\w*)([\s/._-]|$)|doubleclick|googlesyndication|comment|disqus|captcha|subscribe|newsletter|consent/i;
const MAX_EMBED_TITLE = 120;
const MAX_PLAYER_CHARACTERS = 200;

const firstAttribute = (element, ...names) =>
  names
    .map((name) => element.getAttribute(name)?.trim())
    .find((value) => value && !/^(about|blob|data|javascript):/i.test(value));

// Custom elements that a script would turn into a player.
const PLAYER_ELEMENTS = {
  "lite-youtube": (element) => ["video", `https://www.youtube.com/watch?v=${element.getAttribute("videoid")}`],
  "lite-vimeo": (element) => ["video", `https://vimeo.com/${element.getAttribute("videoid")}`],
  "amp-youtube": (element) => ["video", `https://www.youtube.com/watch?v=${element.getAttribute("data-videoid")}`],
  mpvideosnap: (element) => ["video", firstAttribute(element, "data-url")],
  "mp-common-videosnap": (element) => ["video", firstAttribute(element, "data-url")],
  mpvoice: wechatVoice,
  "mp-common-mpaudio": wechatVoice,
  qqmusic: (element) => ["audio", firstAttribute(element, "audiourl")],
  "mp-common-qqmusic": (element) => ["audio", firstAttribute(element, "audiourl")],
};
export const EMBED_TAGS = new Set(["video", "audio", "object", "embed", "iframe", ...Object.keys(PLAYER_ELEMENTS)]);
export const MIN_FRAME_PX = 100;

function wechatVoice(element) {
  const id = firstAttribute(element, "voice_encode_fileid");
  return ["audio", id && `https://res.wx.qq.com/voice/getvoice?mediaid=${id}`];
}

function framedPlayer(frame, box) {
  const link = firstAttribute(frame, "data-src", "data-lazy-src", "src");
  const plays = frame.matches("[allowfullscreen], [allow*=fullscreen], [allow*=autoplay], [allow*=encrypted-media]");
  if (
    !link ||
    box.width < MIN_FRAME_PX ||
    box.height < MIN_FRAME_PX / 2 ||
    ADVERT.test(`${link.split("?")[0]} ${nameOf(frame)}`)
  )
    return [];
  // A frame that has text of its own is read as part of the page.
  const inner =
    frame.foreignSnapshot?.elements.flatMap((row) => row[CHILDREN].filter((child) => child.length)).join("") ??
    frame.contentDocument?.body?.innerText ??
    "";
  const isEmbedded = plays || PLAYER_PATH.test(link) || frame.closest("figure") !== null;
  if (inner.trim().length > (plays ? MAX_PLAYER_CHARACTERS : SENTENCE_CHARACTERS) || !isEmbedded) return [];
  return [/video|youtu|vimeo|bilibili|youku|v\.qq\./i.test(`${link} ${nameOf(frame)}`) ? "video" : "embed", link];
}

function sourceOf(element, tag, css, box) {
  if (tag === "iframe") return framedPlayer(element, box);
  if (Object.hasOwn(PLAYER_ELEMENTS, tag)) return PLAYER_ELEMENTS[tag](element);
  if (!isSubstantial(box) && tag === "video") return [];
  const sources = [element, ...element.querySelectorAll("source, embed")];
  const link = sources.map((source) => firstAttribute(source, "src", "data-src", "data")).find(Boolean);
  if (tag === "video")
    return isOutOfFlow(css.position) && element.autoplay && element.loop && !element.controls ? [] : [tag, link];
  if (tag === "audio") return [tag, link];
  const isImage = /^image\//.test(element.getAttribute("type")) || /\.(svg|png|jpe?g|gif|webp)(\?|#|$)/i.test(link);
  return [isImage ? "image" : "embed", link];
}

// The attributes that stand for the player in the snapshot, or null if it is none or has no address.
export function readEmbed({ element, tag, css, box, frame }) {
  const [kind, link] = sourceOf(element, tag, css, box);
  if (!link || link.length > MAX_LINK) return null;
  const names = ["title", "aria-label", "playlabel", "data-desc", "music_name"];
  if (tag.startsWith("mp")) names.push("name");
  return {
    "blocksift-embed": kind,
    src: frame.resolve(link),
    title: firstAttribute(element, ...names)?.slice(0, MAX_EMBED_TITLE) ?? "",
  };
}
