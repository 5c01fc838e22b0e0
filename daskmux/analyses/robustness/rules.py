"""The rule of an attack at one point of a sweep, and which choices go together."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from daskmux.analyses.robustness import (
    ABSENT,
    ATTACK,
    CASCADE,
    CONNECTIVITY,
    COUPLING,
    CUMULATIVE,
    NEEDS,
    REMOVE,
)
from daskmux.analyses.robustness.orders import ADAPTIVE, NAMED_ORDERS, REPLAYED
from daskmux.errors import InputError

CHOICES = {
    "cascade": ("isolation", "mutual", "giant", "union"),
    "connectivity": ("strong", "weak"),
    "remove": ("nodes", "edges"),
    "absent": ("fails", "exempt"),
    "needs": ("any", "all"),
}
FROM_TABLE, FROM_INTERLAYER = "table", "interlayer"


@dataclass(frozen=True)
class AttackRule:
    """The parameters of `robustness` that say who fails. Older stores lack some of them."""

    cascade: str = CASCADE.default
    connectivity: str = CONNECTIVITY.default
    attack: str = ATTACK.default
    remove: str = REMOVE.default
    coupling: float = COUPLING.default
    absent: str = ABSENT.default
    needs: str = NEEDS.default
    cumulative: bool = CUMULATIVE.default
    dependencies: str | None = None
    """FROM_TABLE, FROM_INTERLAYER, or None if a node depends on its own replicas."""

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> AttackRule:
        """The rule among a job's parameters."""
        return cls(**{at.name: values[at.name] for at in fields(cls) if at.name in values})

    def __post_init__(self) -> None:
        removes = NAMED_ORDERS[self.attack].removes if self.attack in NAMED_ORDERS else ("nodes",)
        if self.remove == "edges" and "edges" not in removes:
            raise InputError(
                "This attack ranks nodes. With remove='edges', choose attack='random', 'weight' "
                "or 'low_weight' (--attack random)."
            )
        if self.remove not in removes:
            raise InputError(f"attack='{self.attack}' needs remove='edges' (--remove edges).")
        if self.remove == "edges" and self.cascade == "giant" and self.cumulative:
            raise InputError("cumulative is for attacks on nodes. Drop it, or remove='edges'.")
        if self.cascade == "mutual" and self.coupling != 1:
            raise InputError(
                f"The mutual cascade is defined for coupling 1 only; got {self.coupling:g}. "
                "For partial coupling, use the isolation or giant cascade."
            )
        if self.cascade == "mutual" and self.exempts_absent:
            raise InputError(
                "The mutual cascade needs every node in every layer. With dependencies or "
                "absent='exempt', use cascade='giant' (--cascade giant)."
            )
        if self.cascade == "union" and self.dependencies:
            raise InputError("No failure spreads under cascade='union', so drop dependencies.")
        if self.dependencies and self.coupling != COUPLING.default:
            raise InputError("dependencies replace coupling. Give one of the two.")
        if not self.dependencies and self.needs != NEEDS.default:
            raise InputError("needs is about dependencies, and none are given.")

    @property
    def exempts_absent(self) -> bool:
        """Whether a node exists only in the layers where it has an edge."""
        return self.absent == "exempt" or self.cascade == "union" or bool(self.dependencies)

    @property
    def accumulates(self) -> bool:
        """Whether a node that has failed stays so. Under the other cascades it always does."""
        is_stepwise = self.attack == ADAPTIVE or self.attack.partition("_")[0] == REPLAYED
        return self.cascade != "giant" or self.cumulative or is_stepwise

    @property
    def coupled_share(self) -> float:
        """The share of nodes whose failure in one layer is a failure in all."""
        return 0 if self.dependencies or self.cascade == "union" else self.coupling
