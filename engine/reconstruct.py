"""Photo to 3D: the whole pipeline."""

from __future__ import annotations

from dataclasses import replace

from .hand.model import bundled_hand
from .photo.alternatives import build_alternatives
from .photo.fit.classifier import classify
from .photo.held_object import observe
from .photo.image_file import Source, read_photo
from .photo.mano_fit import refitted
from .photo.mask.weights import find_classifier
from .photo.observation import Photo
from .photo.reconstruction import Reconstruction
from .photo.request import PhotoRequest
from .photo.shape import CLOUDS, sample_clouds
from .photo.solid.scale import at_scale
from .request import Progress
from .runtime.offload import runs_networks

NO_CLASSIFIER = "The classifier's weights are missing, so download them (`handful fetch`) for a better shape."


def reconstruct(source: Source | Photo, request: PhotoRequest, progress: Progress | None = None) -> Reconstruction:
    """Return the hand in a photo and what it holds. The same photo and request always give the same result."""
    if progress:
        progress(0.0, "Reading the photo")
    # Read here, since a PIL image would lose some of its tags on the way to the worker.
    return _reconstruct(source if isinstance(source, Photo) else read_photo(source), request, progress)


@runs_networks
def _reconstruct(photo: Photo, request: PhotoRequest, progress: Progress | None) -> Reconstruction:
    report = progress or (lambda share, words: None)
    report(0.05, "Finding the hand and the object")
    seen = observe(photo, request)

    report(0.3, "Drawing shapes")
    clouds = sample_clouds(seen, CLOUDS, request.seed, request.models)
    seen = replace(seen, hand=replace(seen.hand, posture=clouds.posture))
    classifier = find_classifier(request.weights)
    classes = classify(photo.pixels, seen.mask, classifier) if classifier else None
    if classifier is None and request.mask is None and photo.alpha is None:
        seen = replace(seen, notes=(*seen.notes, NO_CLASSIFIER))

    report(0.5, "Fitting the shapes to the hand")
    alternatives = []
    for solid in build_alternatives(photo, seen, clouds.points, request.alternatives, request.seed, classes):
        alternatives.append(solid)
        report(0.8 + 0.2 * len(alternatives) / request.alternatives, "Fitting the shapes to the hand")

    hand = bundled_hand(seen.hand.side)
    result = Reconstruction(
        photo, seen.mask, hand, tuple(alternatives), request.seed, len(seen.hands), seen.hand_number, seen.notes
    )
    return refitted(at_scale(result, request.hand_length, request.object_length), request)
