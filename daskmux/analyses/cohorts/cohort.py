"""A batch of trees of layers, as the input of a cohort's analyses."""

import json
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from scipy.spatial.distance import squareform

from daskmux.analyses.custom.alignment import position_name
from daskmux.analyses.results import ResultOrStore, as_result, kind_of
from daskmux.errors import InputError
from daskmux.kernels.arrays import Floats
from daskmux.kernels.trees import TIE
from daskmux.network.labels import label_array, listed

_INHERITED_ATTRS = ("empty_layers", "direction", "probes", "distances")
_SLICED = (
    "This batch has been sliced or reordered along its layers, so its trees no longer fit them. "
    "Take the consensus of all layers, and a part of that with dm.subtree."
)


class Cohort:
    """Subjects that all have the same layers, and a distance between every two of those."""

    def __init__(self, step: str, given: ResultOrStore) -> None:
        self.batch = batch = _checked_batch(step, as_result(given))
        self.dim: str = batch.attrs["dim"]
        self.subjects: list[Any] = batch[self.dim].values.tolist()
        common = json.loads(batch.attrs["common_attrs"])
        self.parameters: dict[str, Any] = json.loads(common["parameters"])
        """Of each subject's own analysis."""
        self.attrs = {name: common[name] for name in _INHERITED_ATTRS if name in common}
        distance = self.values("distance")
        has_layer = ~np.isnan(distance.diagonal(axis1=1, axis2=2))
        # A selection of subjects keeps the layers that only the others had.
        self._kept = np.flatnonzero(has_layer.any(axis=0))
        self.layers = label_array(batch["layer"].values[self._kept].tolist())
        self._check_layers(has_layer[:, self._kept])
        first, second = np.triu_indices(len(self.layers), 1)
        self.distances: Floats = distance[:, self._kept[first], self._kept[second]]
        """A row for each subject, with the pairs of layers in SciPy's condensed order."""
        if self.attrs.get("distances") == "given":
            raise InputError(
                f"This batch was given one matrix of distances for all subjects, so {step} has "
                "nothing to compare. Use a batch that measured each subject's own."
            )

    def values(self, name: str) -> NDArray[Any]:
        return np.asarray(self.batch[name].transpose(self.dim, ...).values)

    def by_layer(self, name: str) -> NDArray[Any]:
        return self.values(name)[:, self._kept]

    def trees(self) -> Floats:
        """Each subject's own tree, with its leaves numbered as the cohort's layers are."""
        n_layers = len(self.layers)
        trees = np.array(self.values("linkage")[:, : n_layers - 1])
        if (trees[:, -1, 3] != n_layers).any():
            raise InputError(_SLICED)
        if position_name("layer") in self.batch:
            for tree, positions in zip(trees, self.by_layer(position_name("layer")), strict=True):
                numbers = np.concatenate([np.argsort(positions), n_layers + np.arange(n_layers)])
                tree[:, :2] = numbers[tree[:, :2].astype(int)]
        for tree, distances in zip(trees, self.distances, strict=True):
            # Two single layers merge at the height of their distance.
            left, right, height, _ = tree[tree[:, 3] == 2].T
            apart = squareform(distances)[left.astype(int), right.astype(int)]
            if not np.allclose(apart**2, height**2, atol=TIE):
                raise InputError(_SLICED)
        return trees

    def _check_layers(self, has_layer: NDArray[np.bool_]) -> None:
        if len(self.layers) < 2:
            raise InputError(f"A cohort needs at least two layers; this has {len(self.layers)}.")
        kinds, counts = np.unique(has_layer, axis=0, return_counts=True)
        usual = kinds[counts.argmax()]
        if len(unusual := np.flatnonzero((has_layer != usual).any(axis=1))):
            layers = self.layers[has_layer[unusual[0]] != usual].tolist()
            raise InputError(
                "All subjects need the same layers, each with an edge, but "
                f"{self.subjects[unusual[0]]!r} differs from the others in {listed(layers)}. Run "
                "the batch on the layers that all have (net.select, --layers), or leave out "
                f"{listed(self.subjects[row] for row in unusual)} with "
                f"cohort.drop_sel({self.dim}=[...])."
            )


def _checked_batch(step: str, batch: Any) -> xr.Dataset:
    if not isinstance(batch, xr.Dataset) or kind_of(batch) != "batch":
        raise InputError(
            f"{step} takes the result of dm.batch(dm.reduce, subjects), or the store of "
            f"`daskmux batch reduce`; got {kind_of(batch)}."
        )
    if "linkage" not in batch or "distance" not in batch:
        raise InputError(
            f"{step} needs each subject's tree and all its distances between layers, which this "
            f"batch of {batch.attrs['of']} lacks. Run a batch of reduce."
        )
    if batch.sizes.get(batch.attrs["dim"], 1) < 2:
        raise InputError(f"{step} needs at least two subjects.")
    if "layer" not in batch.dims or not np.array_equal(batch["layer"], batch["other_layer"]):
        raise InputError(
            "A batch needs the same layers along layer and other_layer: select or rename both."
        )
    if batch["linkage"].isnull().all(("merge", "linkage_column")).any():
        raise InputError("This batch is not finished. Resume it first.")
    return batch
