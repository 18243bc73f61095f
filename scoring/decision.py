"""The one keep-or-drop decision."""

from collections import Counter
from collections.abc import Mapping, Sequence

from blocks.impurities import ENCLOSED
from blocks.stages import Analysis, BlockVerdict, Method, Role, Verdict

THRESHOLD = 0.5
_BARRED: dict[Role, str] = {"title": "the headline, which goes to `title`", "dialog": "in a dialog"}


def judge_nodes(
    analysis: Analysis,
    method: Method,
    forced: Mapping[int, bool],
    removals: Mapping[int, int],
    second_look: Mapping[int, float],
) -> list[Verdict]:
    """The user's selectors (`forced`) outrank impurities, and impurities outrank the method's scores.

    `second_look` holds the scores of nodes that the method chose only once the impurities were out of its way.
    """
    by_method = {True: f"chosen by the {method} method", False: f"passed over by the {method} method"}
    reasons = analysis.scores.reasons if method == "model" else []
    verdicts = []
    for index, (score, role) in enumerate(zip(analysis.scores.nodes[method], analysis.scores.roles, strict=True)):
        chosen = score > THRESHOLD
        if index in forced:
            kept = forced[index]
            reason = "matched by --keep" if kept else "matched by --drop"
            verdict = Verdict(score, role, kept, kept, reason, thrown_out=not kept)
        elif removals.get(index) == ENCLOSED:
            verdict = Verdict(score, role, chosen, False, "inside a header or footer of impurities", thrown_out=True)
        elif index in removals:
            verdict = Verdict(score, role, chosen, False, "an impurity of the site", removals[index], thrown_out=True)
        elif not chosen and index in second_look:
            verdict = Verdict(second_look[index], "content", False, True, "chosen once the impurities were set aside")
        else:
            reason = reasons[index] if reasons else by_method[chosen]
            if role in _BARRED and not score:
                reason = _BARRED[role]
            verdict = Verdict(score, role, chosen, chosen, reason)
        verdicts.append(verdict)
    return verdicts


def judge_blocks(analysis: Analysis, verdicts: Sequence[Verdict]) -> list[BlockVerdict]:
    """A block takes the verdict, role and reason of the greater part of its text."""
    judged = []
    for block in analysis.blocks:
        if block.stop - block.start == 1:
            only = verdicts[block.start]
            judged.append(BlockVerdict(only.score, only.role, only.kept, only.reason))
            continue
        votes: Counter[tuple[Role, bool, str]] = Counter()
        score = kept = 0.0
        for node, verdict in zip(
            analysis.nodes[block.start : block.stop], verdicts[block.start : block.stop], strict=True
        ):
            weight = len(node.text) + 1
            votes[verdict.role, verdict.kept, verdict.reason] += weight
            score += verdict.score * weight
            kept += verdict.kept * weight
        total = votes.total()
        winner = max((vote for vote in votes if vote[1] == (2 * kept > total)), key=votes.__getitem__)
        judged.append(BlockVerdict(round(score / total, 3), *winner))
    return judged
