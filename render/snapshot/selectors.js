// The parts of a page and its controls, as their markup declares them.

const CHROME = "nav, body > header, footer, dialog, [role=navigation], [role=dialog], [role=alertdialog]";
// Nothing in these is waited for, scrolled or pressed.
export const AROUND_CONTENT = `${CHROME}, aside, [role=status]`;
// Nothing that these hide is opened for the snapshot. An aside may be a note within the text.
export const NOT_CONTENT = `${CHROME}, [role=banner], [role=menu]`;

const BUTTON = "button, input[type=button], [role=button], [onclick]";
const IN_PAGE_LINK = 'a[href^="#"], a[href^="javascript:" i]';
export const BUTTON_OR_LINK = `${BUTTON}, a`;
// A press on one of these stays in the page.
export const IN_PAGE_BUTTON = `${BUTTON}, ${IN_PAGE_LINK}, a:not([href])`;
// What may open a hidden panel. No press puts that to the test, so a bare anchor does not count.
export const OPENER = `${BUTTON}, ${IN_PAGE_LINK}, a[class]:not([href]), summary, label[for], [role=tab], [aria-expanded],
  [aria-controls], [data-toggle], [data-bs-toggle]`;
