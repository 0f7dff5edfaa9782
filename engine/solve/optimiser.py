"""Batched Levenberg-Marquardt. It knows nothing of hands: a problem is tasks and limits over some configuration.

B is the size of the batch, whose members are solved side by side and independently, and D the degrees of freedom.
Gradients and Hessians are those of half the cost, so a cost of `e @ e` has the gradient `J.T @ e`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from ..arrays import Array

C = TypeVar("C", bound="Configuration")
C_contra = TypeVar("C_contra", bound="Configuration", contravariant=True)

LOCKED = 1e9  # added to the Hessian's diagonal to hold a freedom still; far above what any task gives a joint


class Configuration(Protocol):
    """A batch of states of whatever is being solved."""

    def integrate(self: C, step: Array) -> C:
        """Return the batch moved by a (B, D) step."""

    def where(self: C, chosen: Array, other: C) -> C:
        """Return this batch's members where (B,) `chosen` is true, and those of `other` elsewhere."""


class JacobianRows(NamedTuple):
    """The derivatives of a cost that is a sum of losses, one for each of N residuals."""

    jacobian: Array  # (B, N, D) of the residuals
    slopes: Array  # (B, N) half the derivative of each loss; for a plain square, the residual itself
    weights: Array  # (B, N) of each row in the Hessian; for a plain square, 1


class Quadratic(NamedTuple):
    """The second-order model of a cost."""

    gradient: Array  # (B, D)
    hessian: Array  # (B, D, D), or (D, D) for the whole batch


class Evaluation(NamedTuple):
    """A task at one configuration. Derivatives are computed on demand, since those of a rejected step are not used."""

    cost: Array  # (B,)
    errors: Array  # (B, N) before any weight or loss, in the unit that the task states
    derivatives: Callable[[], JacobianRows | Quadratic]


class Task(Protocol[C_contra]):
    """One term of the cost."""

    def evaluate(self, configuration: C_contra) -> Evaluation:
        """Return the cost and the errors at a configuration, and a function that gives the derivatives there."""


class Limit(Protocol[C]):
    """A hard bound on the configuration."""

    def active(self, configuration: C, gradient: Array) -> Array:
        """Return (B, D) flags: the freedoms that are at a bound, and that a step downhill would push past it."""

    def project(self, configuration: C) -> C:
        """Return the nearest configuration within the bounds."""


@dataclass(frozen=True, eq=False)
class OptimiserSettings:
    """How steps are damped and bounded. Damping is the cost that is charged for a squared unit of step."""

    step_scale: Array  # (D,) units of step in a metre or radian of each freedom, which makes the freedoms comparable
    initial_damping: float
    longest_step: float = np.inf  # units of step, in any one freedom
    damping_decrease: float = 0.5  # factor after an accepted step
    damping_increase: float = 6.0  # factor after a rejected one; steep, since solves have few steps to spare
    damping_boost: float = 0.0  # added after a rejected step, so that damping which has decayed recovers at once


@dataclass(frozen=True, eq=False)
class Solution(Generic[C]):
    """The best configuration that each member of a batch reached."""

    configuration: C
    cost: Array  # (B,) summed over the tasks
    errors: tuple[Array, ...]  # (B, N) for each task, in the order of the tasks


def linearise(evaluations: Sequence[Evaluation]) -> Quadratic:
    """Return the (B, D) gradient and the (B, D, D) Gauss-Newton Hessian of the sum of some tasks."""
    derivatives = [evaluation.derivatives() for evaluation in evaluations]
    terms = [each for each in derivatives if isinstance(each, Quadratic)]
    if rows := [each for each in derivatives if isinstance(each, JacobianRows)]:
        jacobian, slopes, weights = (np.concatenate(parts, axis=1) for parts in zip(*rows))  # one product is faster
        hessian = np.swapaxes(jacobian * weights[..., None], 1, 2) @ jacobian
        terms.insert(0, Quadratic((slopes[:, None] @ jacobian)[:, 0], hessian))
    gradient, hessian = terms[0]
    for term in terms[1:]:
        gradient, hessian = gradient + term.gradient, hessian + term.hessian
    return Quadratic(gradient, hessian)


def minimise(
    start: C, tasks: Sequence[Task[C]], limits: Sequence[Limit[C]], settings: OptimiserSettings, steps: int
) -> Solution[C]:
    """Return the solution after trying `steps` steps. With none, it is the start and its cost.

    Each member of the batch has its own damping, and takes a step only if that lowers its cost.
    """
    best, evaluations = _evaluate(start, tasks)
    if not steps:
        return best
    model, damping = linearise(evaluations), np.full(len(best.cost), settings.initial_damping)
    for remaining in reversed(range(steps)):
        moved = best.configuration.integrate(_step(best.configuration, model, damping, limits, settings))
        for limit in limits:
            moved = limit.project(moved)
        trial, evaluations = _evaluate(moved, tasks)
        accepted = trial.cost < best.cost
        if accepted.all():
            best, model = trial, linearise(evaluations) if remaining else model
        elif accepted.any():
            best = _merged(accepted, trial, best)
            if remaining:
                gradient, hessian = linearise(evaluations)
                model = Quadratic(
                    np.where(accepted[:, None], gradient, model.gradient),
                    np.where(accepted[:, None, None], hessian, model.hessian),
                )
        raised = damping * settings.damping_increase + settings.damping_boost
        damping = np.where(accepted, damping * settings.damping_decrease, raised)
    return best


def _evaluate(configuration: C, tasks: Sequence[Task[C]]) -> tuple[Solution[C], list[Evaluation]]:
    evaluations = [task.evaluate(configuration) for task in tasks]
    costs, errors, _ = zip(*evaluations)
    return Solution(configuration, sum(costs[1:], costs[0]), errors), evaluations


def _step(
    configuration: C, model: Quadratic, damping: Array, limits: Sequence[Limit[C]], settings: OptimiserSettings
) -> Array:
    """Return the (B, D) damped Gauss-Newton step, with the freedoms that press on a limit held still."""
    diagonal = damping[:, None] * settings.step_scale**2
    for limit in limits:
        diagonal += LOCKED * limit.active(configuration, model.gradient)
    damped = model.hessian + diagonal[..., None] * np.eye(diagonal.shape[1])
    step = -np.linalg.solve(damped, model.gradient[..., None])[..., 0]
    return step / np.maximum(np.abs(step * settings.step_scale).max(axis=1, keepdims=True) / settings.longest_step, 1)


def _merged(accepted: Array, trial: Solution[C], best: Solution[C]) -> Solution[C]:
    return Solution(
        trial.configuration.where(accepted, best.configuration),
        np.where(accepted, trial.cost, best.cost),
        tuple(np.where(accepted[:, None], new, old) for new, old in zip(trial.errors, best.errors)),
    )
