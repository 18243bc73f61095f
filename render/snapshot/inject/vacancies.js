// The places in the content that wait for their text: empty boxes with a name, and those that say "Loading".

import { LOADING } from "blocksift:phrases";
import { nameOf } from "../dom.js";
import { ownLength } from "./prose.js";

const NAMED = `:is(div, section, p, ul, ol, tbody, pre):is([id], [aria-live], [aria-busy=true], [class*=content i],
  [class*=result i], [class*=loading i], [class*=skeleton i])`;
const FOR_OTHERS = /(^|[\s_-])ads?([\s_\d-]|$)|advert|banner|gpt|sponsor|widget|share|social|modal|popup|anchor|clear/i;

const LOADING_WORDS = new RegExp(LOADING, "iu");

export const saysLoading = (element) => element.ariaBusy === "true" || LOADING_WORDS.test(element.textContent);

export const vacancies = (isInContent) =>
  [...document.querySelectorAll(NAMED)].filter(
    (element) =>
      !element.firstElementChild &&
      ownLength(element.textContent.trim()) === 0 &&
      !FOR_OTHERS.test(`${nameOf(element)} ${nameOf(element.parentElement)}`) &&
      element.checkVisibility() &&
      !/absolute|fixed/.test(getComputedStyle(element).position) &&
      isInContent(element),
  );
