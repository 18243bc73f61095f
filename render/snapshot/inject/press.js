// Presses the "load more" buttons inside the content. It never presses one that consents, submits or leaves the page.

const MAX_PRESSES = 20;
const MAX_LABEL_LENGTH = 50;
const MORE_WORDS = new RegExp(
  "(?:load|show|read|see|view) (?:\\d+ )?(?:more|all|the rest|(?:the )?(?:full|whole|entire))|continue reading|keep reading|"
  + "(?:展开|展開|阅读|閱讀|查看|显示|顯示|加载|載入)(?:阅读|閱讀)?(?:剩余|余下)?的?(?:全文|全部|更多|\\d+%)|继续阅读|繼續閱讀|"
  + "mehr (?:laden|anzeigen)|weiterlesen|(?:voir|afficher|charger) plus|lire la suite|(?:ver|cargar|mostrar|leer) más|leggi tutto|pokaż więcej|"
  + "показать (?:ещё|еще|полностью)|もっと見る|続きを読む|더 ?보기", "iu");
const MORE_LABEL = new RegExp(
  `^[^\\p{L}]*(?:点击|點擊)?(?:${MORE_WORDS.source})`
  + "(?: (?:of (?:the|this) )?(?:article|story|text|content|post|posts|replies|answers|entries|items|results|rows|products|steps|updates|details|description)|内容|內容)?"
  + "[^\\p{L}]*$", "iu");
const CONSENT = /cookie|consent|gdpr|(?:you|I) (?:agree|accept|confirm)|by (?:clicking|continuing|pressing)|terms of (?:use|service)|同意|协议|條款|条款/i;
const CONTROLS = "button, a, [role=button], [onclick], input[type=button]";

function staysOnPage(control) {
  const link = control.closest("a[href]")?.getAttribute("href").trim();
  if (link !== undefined && !/^(#(?![/!])|javascript:)/i.test(link)) return false;
  return !(control.form && control.type !== "button");
}

// The words beside a button, or the name of a box around it, may make pressing it an agreement.
function mayConsent(control) {
  for (let at = control; at && at !== document.body; at = at.parentElement) {
    if (CONSENT.test(`${at.getAttribute("class")} ${at.id}`) || getComputedStyle(at).position === "fixed") return true;
    const beside = [at, at.previousElementSibling, at.nextElementSibling].filter((other) => other && other.textContent.length < CONTAINER_LENGTH);
    if (beside.some((other) => CONSENT.test(other.textContent))) return true;
  }
  return false;
}

function* moreButtons() {
  yield* [...document.querySelectorAll("input[type=button]")].filter((input) => MORE_LABEL.test(input.value));
  if (!MORE_WORDS.test(document.body?.textContent ?? "")) return;
  for (const node of textNodes(document.body)) {
    if (node.data.trim().length > MAX_LABEL_LENGTH || !MORE_WORDS.test(node.data)) continue;
    const control = node.parentElement.closest(CONTROLS) ?? node.parentElement;
    if (MORE_LABEL.test(words(control))) yield control;
  }
}

// Returns whether it pressed anything.
async function pressMore(page) {
  const spent = new Set();
  const isWanted = (control) => !spent.has(control) && control instanceof HTMLElement && !control.disabled && control.ariaExpanded !== "true"
    && !control.closest("summary, label") && staysOnPage(control) && isShown(control) && page.isInContent(control) && !mayConsent(control);
  let presses = 0;
  for (; !page.hasSequel(); presses++) {
    const control = moreButtons().find(isWanted);
    if (!control) break;
    if (presses === MAX_PRESSES || page.isOutOfTime()) {
      page.missed("bound", `"${words(control) || control.value}" was still there after ${presses} presses`);
      break;
    }
    const extent = () => `${page.largest} ${control.parentElement?.scrollHeight}`, before = extent();
    ask("press");
    await page.wait(page.act(() => control.click()));
    if (extent() === before) spent.add(control);
  }
  return presses > 0;
}
