"""A classifier of single glyphs, with the scikit-learn estimator interface."""

import inspect
from collections.abc import Iterable, Iterator
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
lazy from sklearn import utils as sklearn_utils

from .. import model_file
from ..elements import Page
from ..files import StrPath
from ..images import ImageLike
from ..lexicon import Lexicon, load_english_lexicon
from ..result import Result
from .arrays import Doubles, validate_size
from .boxes import validate_boxes
from .crops import Crops
from .estimator_inputs import (
    accept_keyword_aliases,
    import_exception_type,
    infer_image_shape,
    parse_samples,
    validate_labels,
    validate_weights,
)
from .features import Features
from .grayscale import load_gray_page
from .matcher import Framing
from .parameters import Selection
from .rules import Rule
from .store import GlyphStore
from .vector_store import VectorStore
from .words import assemble_page

MAX_CLASS_COUNT = 50_000

type Samples = Iterable[Any] | ArrayLike


class GlyphClassifier:
    """A nearest-neighbor classifier of glyph crops, which may have any size and polarity.

    features: "pixels"; "fft", the magnitude spectrum; "pca"; "lda"; "gradient", stroke directions;
        or "auto": "lda" with framing "box" and "gradient" with framing "ink".
    n_features: the number of components for "pca" and "lda".
    pool: for "pca", select the components of highest divergence among this many leading ones.
    rule: "vote" of the neighbors; "nearest", the minimum mean squared error; "average", the lowest
        class mean of that error; or "matches", the most equal binarized pixels ("pixels" only).
    k: the number of unweighted votes. By default, votes are weighted by distance, with weights
        calibrated for the noise.
    max_per_class: the maximum number of stored glyphs per class.
    selection: how those are selected: "random", or "condense" for k-means clustering.
    framing: "box" preserves the size of a crop and the glyph's position in it, which suits print;
        "ink" centers and scales the foreground, which suits handwriting. "auto" uses "box" if the
        labels explain the heights of the crops.
    adapt: whether to estimate the noise of each batch of crops and refit the matching for it.
    random_state: the seed for `selection`; with None, each `fit` selects anew.
    """

    def __init__(
        self,
        features: Features | Literal["auto"] = "auto",
        n_features: int = 40,
        *,
        pool: int | None = None,
        rule: Rule = "vote",
        k: int | None = None,
        max_per_class: int | None = None,
        selection: Selection = "random",
        framing: Framing | Literal["auto"] = "auto",
        adapt: bool = True,
        random_state: int | None = 0,
    ) -> None:
        self.features, self.n_features, self.pool = features, n_features, pool
        self.rule, self.k = rule, k
        self.max_per_class, self.selection = max_per_class, selection
        self.framing, self.adapt, self.random_state = framing, adapt, random_state

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **parameters: Any) -> Self:
        """New values take effect at the next `fit`."""
        if unknown := parameters.keys() - self.get_params():
            raise ValueError(f"GlyphClassifier has no parameter {min(unknown)!r}")
        vars(self).update(parameters)
        return self

    @accept_keyword_aliases
    def fit(self, X: Samples, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Stores the samples X with their labels y.

        X holds images or 2-D arrays, or is an array of (count, height, width) or (count, values).
        A flat row is a square image if its length is a square of at least 64, such as 784, and a
        feature vector otherwise. `sample_weight` scales each sample's vote; 0 omits the sample.
        """
        parameters, (samples, is_flat) = self.get_params(), parse_samples(X)
        row_length = samples.shape[1] if is_flat else None
        if row_length and (shape := infer_image_shape(row_length)):
            samples, is_flat = samples.reshape(-1, *shape), False
        if not is_flat:
            samples = Crops.from_images(samples)
        if not len(samples):
            raise ValueError("X is empty")
        labels = validate_labels(y, len(samples))
        weights = validate_weights(sample_weight, len(samples))
        if weights is not None and not weights.all():
            kept = np.flatnonzero(weights)
            samples = samples[kept] if is_flat else samples.take(kept)
            labels, weights = labels[kept], weights[kept]
        classes, class_indices = np.unique(labels, return_inverse=True)
        validate_size("y", len(classes), MAX_CLASS_COUNT, "classes")
        store: GlyphStore | VectorStore
        if is_flat:
            store = VectorStore(parameters, samples, class_indices, weights)
        else:
            crops = Crops(samples.pixels.copy(), samples.sizes)
            store = GlyphStore(parameters, crops, class_indices, weights)
        if self.max_per_class is not None:
            store = store.subsample()
        self._set_fitted_state(store, classes, row_length)
        return self

    @accept_keyword_aliases
    def predict_proba(self, X: Samples) -> Doubles:
        """Returns one row per sample, with one column per element of `classes_`.

        A blank crop gets nearly equal probabilities, unless blank crops were among those fitted.
        """
        count, parts = self._classify_samples(X)
        validate_size("the result, one value per sample and class,", count * len(self.classes_))
        return np.concatenate([np.zeros((0, len(self.classes_))), *parts])

    @accept_keyword_aliases
    def predict(self, X: Samples) -> NDArray[Any]:
        best = [part.argmax(axis=1) for part in self._classify_samples(X)[1]]
        return np.asarray(self.classes_[np.concatenate([np.zeros(0, np.intp), *best])])

    @accept_keyword_aliases
    def score(self, X: Samples, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Returns the accuracy of `predict` on X, from 0 to 1."""
        predicted = self.predict(X)
        if not len(predicted):
            raise ValueError("X is empty")
        is_correct = predicted == validate_labels(y, len(predicted))
        return float(
            np.average(is_correct, weights=validate_weights(sample_weight, len(predicted)))
        )

    def read(
        self,
        page: ImageLike,
        boxes: ArrayLike,
        correct: bool = True,
        lexicon: Lexicon | None = None,
    ) -> Result:
        """Labels each box of a page, and returns a Result with one character for each.

        `boxes` are rows of (left, top, right, bottom) in reading order; words are found from the
        gaps between them. With `correct`, ambiguous labels are replaced by alternatives that form a
        word of `lexicon`, by default the English one. An empty box gets a low confidence.
        """
        self._get_store()
        pixels, box_array = load_gray_page(page), validate_boxes(boxes)
        labels = [str(label) for label in self.classes_.tolist()]
        if invalid := [label for label in labels if len(label) != 1]:
            raise ValueError(f"read requires labels of one character, not {invalid[0]!r}")
        crops = [
            pixels[top:bottom, left:right]
            for left, top, right, bottom in box_array.clip(0).tolist()
        ]
        if not correct:
            lexicon = None
        elif lexicon is None:
            lexicon = load_english_lexicon()
        has_pixels = [crop.size > 0 for crop in crops]
        native = assemble_page(box_array, has_pixels, self.predict_proba(crops), labels, lexicon)
        return Result([Page(native, 0, pixels.shape[::-1])], pixels)

    def save(self, path: StrPath) -> None:
        store = self._get_store()
        header = {"parameters": store.parameters, "classes": self.classes_.tolist()}
        if hasattr(self, "n_features_in_"):
            header["row_length"] = self.n_features_in_
        arrays: model_file.Arrays = {"labels": store.labels.astype(np.int32)}
        if isinstance(store, VectorStore):
            arrays["vectors"] = store.rows
        else:
            arrays |= {"pixels": store.crops.pixels, "sizes": store.crops.sizes}
        if store.weights is not None:
            arrays["weights"] = store.weights
        model_file.save_file(path, "GlyphClassifier", header, arrays)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        with model_file.open_file(path, "GlyphClassifier") as (header, arrays):
            parameters, classes = header["parameters"], np.array(header["classes"])
            labels, rows = arrays["labels"], arrays["vectors" if "vectors" in arrays else "sizes"]
            if (rows.ndim, rows.shape[:1]) != (2, labels.shape) or not np.array_equal(
                np.unique(labels), np.arange(len(classes))
            ):
                raise ValueError(
                    f"labels (shape {labels.shape}) must have one element per row of sizes or "
                    f"vectors (shape {rows.shape}) and use each of the {len(classes)} classes"
                )
            labels = labels.astype(np.intp)
            weights = validate_weights(arrays.get("weights"), len(labels))
            store: GlyphStore | VectorStore
            if "vectors" in arrays:
                store = VectorStore(parameters, rows, labels, weights)
            else:
                store = GlyphStore(parameters, Crops(arrays["pixels"], rows), labels, weights)
            loaded = cls(**parameters)
            loaded._set_fitted_state(store, classes, header.get("row_length"))
        return loaded

    def __repr__(self) -> str:
        defaults = GlyphClassifier().get_params()
        changed = (f"{n}={v!r}" for n, v in self.get_params().items() if v != defaults[n])
        return f"GlyphClassifier({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        """Only scikit-learn calls this method, so the lazy import of sklearn cannot fail."""
        return sklearn_utils.Tags(
            estimator_type="classifier",
            target_tags=sklearn_utils.TargetTags(required=True),
            classifier_tags=sklearn_utils.ClassifierTags(),
            input_tags=sklearn_utils.InputTags(two_d_array=True, three_d_array=True),
        )

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_store")

    def _get_store(self) -> GlyphStore | VectorStore:
        if not hasattr(self, "_store"):
            error_type = import_exception_type("NotFittedError", "ValueError")
            raise error_type("this GlyphClassifier is not fitted yet: call fit first")
        return self._store

    def _set_fitted_state(
        self, store: GlyphStore | VectorStore, classes: NDArray[Any], row_length: int | None
    ) -> None:
        if isinstance(store, GlyphStore):
            store.get_default_matcher()  # Builds it now, so that the first `predict` is fast.
        self._store, self.classes_ = store, classes
        vars(self).pop("n_features_in_", None)
        if row_length is not None:
            self.n_features_in_ = row_length

    def _classify_samples(self, samples: Any) -> tuple[int, Iterator[Doubles]]:
        """Returns the number of samples, and their class probabilities in chunks of rows."""
        store, (samples, is_flat) = self._get_store(), parse_samples(samples)
        if isinstance(store, VectorStore):
            if not is_flat:
                raise ValueError(
                    f"X must have the shape (count, {store.rows.shape[1]}), because the classifier "
                    "was fitted on feature vectors, not on images"
                )
            _validate_row_length(samples, store.rows.shape[1])
            return len(samples), store.iter_probabilities(samples)
        if is_flat:
            if np.ptp(store.crops.sizes, axis=0).any():
                raise ValueError(
                    f"X must be a sequence of images, not an array of the shape {samples.shape}: "
                    "flat rows require fitted images of one size. For one image, pass [image]"
                )
            height, width = store.crops.sizes[0].tolist()
            _validate_row_length(samples, height * width)
            samples = samples.reshape(-1, height, width)
        crops = Crops.from_images(samples)
        return len(crops), store.iter_probabilities(crops)


def _validate_row_length(rows: NDArray[Any], expected: int) -> None:
    if rows.shape[1] != expected:
        raise ValueError(
            f"X has {rows.shape[1]} features, but GlyphClassifier is expecting {expected} features "
            f"as input (X has the shape {rows.shape}; for one image, pass [image])"
        )
