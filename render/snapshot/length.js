// The length of a text, fair to Chinese and Japanese. It agrees with `blocks.text.length`.

import { CJK, CJK_CHARACTER_LENGTH } from "blocksift:settings";

const CJK_CHARACTERS = new RegExp(`[${CJK}]`, "gu");

export const weigh = (text) => text.length + (CJK_CHARACTER_LENGTH - 1) * (text.match(CJK_CHARACTERS)?.length ?? 0);

// As `weigh(text) >= least`, but it searches only a text whose characters leave that open.
export const reaches = (text, least) =>
  text.length >= least || (CJK_CHARACTER_LENGTH * text.length >= least && weigh(text) >= least);
