"""A site's map as a list for a model to read."""

from blocksift.jobs.following.map_request import SiteMap
from blocksift.messages import counted
from blocksift.service.readings import link_line

MAX_CHARACTERS = 24_000  # mostly addresses, which take fewer tokens than Chinese


def map_text(found: SiteMap, search: str | None) -> str:
    lines, room = [], MAX_CHARACTERS
    for page in found.pages:
        line = link_line(page.url, page.title or "")
        if (room := room - len(line) - 1) < 0:
            break
        lines.append(line)
    facts = [f"Found {counted(found.found, 'page')}" + (" for these words, the best first." if search else ".")]
    if len(lines) < found.found:
        facts.append(f"These are the first {len(lines):,}: to see others, search by words or map a folder's URL.")
    if search and not found.found:
        facts.append("Only titles and addresses are searched, so try fewer words, or the site's own language.")
    if found.incomplete:
        facts.append(f"The site may have more ({found.incomplete}).")
    return "\n\n".join(filter(None, (" ".join(facts), "\n".join(lines))))
