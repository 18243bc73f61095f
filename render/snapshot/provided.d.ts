// The modules whose values `scripts.py` provides. A script is sent only the values that it imports.

declare module "blocksift:settings" {
  /** Chinese and Japanese characters, as the inside of a character class. */
  export const CJK: string;
  /** How many Latin letters one of them is worth. */
  export const CJK_CHARACTER_LENGTH: number;
  /** What only a shared host can tell. See `blocks.hosts.PAGE_RULES`. */
  export const HOST_RULES: { when: string; reveal?: string; variables: Record<string, string> }[];
  export const MAX_ELEMENTS: number;
}

/** The lists of `blocks/phrases/en/page_scripts.toml`, in all languages. Each is a group for a regular expression. */
declare module "blocksift:phrases" {
  /** From `actions.toml`. */
  export const ACTIONS_COMMANDS: string;
  export const AFTER_MORE: string;
  export const AGREEMENT: string;
  export const BEFORE_MORE: string;
  export const CONSENT: string;
  export const COPY: string;
  export const COPYRIGHT: string;
  export const GATE: string;
  export const ICON: string;
  export const LOADING: string;
  export const MORE: string;
  export const MORE_HINT: string;
  export const NEXT_VIEW: string;
  /** These two are from `paging.toml`. */
  export const PAGING_NEXT: string;
  export const PAGING_PAGE: string;
  export const PASSING_ON: string;
  export const PICTURE_NAME: string;
  export const PREVIOUS: string;
  export const REQUIREMENT: string;
}
