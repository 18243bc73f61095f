// Whether the content has a place that waits for its text: an empty box with a name, or one that says "Loading".

import { nameOf } from "../dom.js";
import { ownLength } from "./prose.js";

const NAMED = `:is(div, section, p, ul, ol, tbody, pre):is([id], [aria-live], [aria-busy=true], [class*=content i],
  [class*=result i], [class*=loading i], [class*=skeleton i])`;
const FOR_OTHERS = /(^|[\s_-])ads?([\s_\d-]|$)|advert|banner|gpt|sponsor|widget|share|social|modal|popup|anchor|clear/i;

export const hasVacancy = (isInContent) =>
  [...document.querySelectorAll(NAMED)].some(
    (element) =>
      !element.firstElementChild &&
      ownLength(element.textContent.trim()) === 0 &&
      !FOR_OTHERS.test(`${nameOf(element)} ${nameOf(element.parentElement)}`) &&
      element.checkVisibility() &&
      !/absolute|fixed/.test(getComputedStyle(element).position) &&
      isInContent(element),
  );
