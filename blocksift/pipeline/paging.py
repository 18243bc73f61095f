"""Joins the parts of a paged article into one analysis."""

from msgspec.structs import replace

from blocks.data import Analysis, Part


def join_parts(parts: list[Analysis]) -> Analysis:
    """Stacks each part under the one before. A part that is a wall or an error ends the article."""
    whole = parts[0]
    for part in parts[1:]:
        if part.status != "ok":
            return replace(whole, metadata=replace(whole.metadata, next_page=None))
        whole = _append(whole, part)
    return whole


def _append(whole: Analysis, part: Analysis) -> Analysis:
    count, top = len(whole.nodes), whole.size[1]
    # Lists and quotations are told apart by element index, which starts again in each part.
    apart = len(whole.parts) << 24

    def lowered(box: tuple[int, int, int, int]) -> tuple[int, int, int, int]:
        return box[0], box[1] + top, box[2], box[3]

    nodes = [
        replace(
            node, box=lowered(node.box), nesting=tuple(replace(n, container=n.container + apart) for n in node.nesting)
        )
        for node in part.nodes
    ]
    blocks = [replace(b, start=b.start + count, stop=b.stop + count, box=lowered(b.box)) for b in part.blocks]
    # Each part repeats the standfirst and the sign-off.
    seen = {node.hash for node in whole.nodes if node.kind in ("paragraph", "image")}
    scores = {
        method: earlier
        + [0.0 if node.hash in seen else score for node, score in zip(nodes, part.scores.nodes[method], strict=True)]
        for method, earlier in whole.scores.nodes.items()
    }
    return replace(
        whole,
        metadata=replace(whole.metadata, next_page=part.metadata.next_page),
        size=(max(whole.size[0], part.size[0]), top + part.size[1]),
        nodes=whole.nodes + nodes,
        blocks=whole.blocks + blocks,
        parts=[*whole.parts, Part(count, part.parts[0].base)],
        records=whole.records.followed_by(part.records, count, top),
        scores=replace(
            whole.scores,
            nodes=scores,
            roles=whole.scores.roles + part.scores.roles,
            reasons=whole.scores.reasons + part.scores.reasons,
            confidence=min(whole.scores.confidence, part.scores.confidence),
            comments=whole.scores.comments
            + [(start + count, stop + count) for start, stop in part.scores.comments if nodes[start].hash not in seen],
        ),
    )
