"""An image or an embed goes with the text around it. Reference texts say nothing about them, so this is a rule."""

import numpy as np

from blocks.layout import Floats
from scoring.features.page_features import Features
from scoring.features.text_features import KINDS

_CONTEXT_LENGTH = 150
_ICON_PX = 100


def with_media(features: Features, scores: Floats) -> Floats:
    """The scores of the text nodes, with those of the images and embeds filled in."""
    structure, media = features.structure, features.units.media
    kept = np.flatnonzero((scores > 0.5) & ~media)
    if not media.any() or not len(kept):
        return np.where(media, 0, scores)
    lengths = structure.lengths * (features["tags.kind"] != KINDS["caption"]) * ~media
    held, right = structure.below(lengths), structure.below(lengths * (scores > 0.5))
    linked = structure.below(np.maximum(lengths - structure.unlinked, 0))
    around = structure.nearest((held >= _CONTEXT_LENGTH) | (right > 0) | (linked > 0.5 * held + 10))
    share = right[around] / np.maximum(held[around], 1)

    # Beyond the kept text, an image must follow the headline or share the text's own container.
    index = np.arange(len(scores))
    container = int(np.flatnonzero(right >= right[0] - 1e-6)[-1])
    if held[container] <= structure.lengths[kept].max():
        container = int(structure.parents[container])
    first = features.title if 0 <= features.title < kept[0] else kept[0]
    placed = ((index > first) & (index < kept[-1])) | structure.within(container)
    # A name such as `share` counts only against an image that is also a link or as small as an icon.
    named = structure.has("share", "advert", "signature", under=0.1)
    slight = (features["links.count"] > 0) | (features["position.height"] <= _ICON_PX)
    framing = structure.has("<nav>", "<button>", "<dialog>", under=0.1) | (named & slight)
    return np.where(media, share * placed * ~framing, scores)
