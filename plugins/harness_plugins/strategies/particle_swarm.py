"""Particle swarm optimisation over subsets (Kennedy and Eberhart 1995; Xue et al. 2013)."""

from collections.abc import Generator
from contextlib import suppress
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge

import harness
from harness import Count, Positive, Proposals, Share, Subset, SubsetSpace
from harness.toolkit import best_features
from harness.typing import Floats

NonNegative = Annotated[float, Ge(0)]


def _evaluations(space: SubsetSpace, *, population: int, generations: int, **_: Any) -> int:
    return population * (generations + 1)


@harness.traits(space="subsets", expected_evaluations=_evaluations)
def particle_swarm(
    space: SubsetSpace,
    rng: np.random.Generator,
    *,
    population: Annotated[int, Ge(2)] = 30,
    generations: Count = 100,
    inertia: NonNegative = 0.7298,
    cognitive: NonNegative = 1.49618,
    social: NonNegative = 1.49618,
    max_velocity: Positive = 0.6,
    threshold: Share = 0.6,
    size_penalty: NonNegative = 0.01,
    max_features: Count | None = None,
) -> Proposals[Subset]:
    """Particles fly towards their own best and the swarm's best, by score less a size penalty."""

    def decode(positions: Floats) -> list[Subset]:
        """Take the features above the threshold: at least one, and the highest under a cap."""
        masks = positions > threshold
        counts = np.count_nonzero(masks, axis=1)
        allowed = counts.clip(1, max_features)
        for row in np.flatnonzero(allowed != counts):
            masks[row] = False
            masks[row, best_features(positions[row], allowed[row])] = True
        return space.of_masks(masks)

    def evaluate(positions: Floats) -> Generator[list[Subset], Floats, Floats]:
        subsets = decode(positions)
        scores = yield subsets
        return scores - size_penalty * np.array(list(map(len, subsets))) / space.size

    positions = rng.random((population, space.size))
    velocities = np.zeros_like(positions)
    best_positions, best_fitness = positions.copy(), (yield from evaluate(positions))
    with suppress(GeneratorExit):  # a stop rule ends the flight, and the answer is still ours
        for generation in range(1, generations + 1):
            leader = best_positions[best_fitness.argmax()]
            velocities = (
                inertia * velocities
                + cognitive * rng.random(positions.shape) * (best_positions - positions)
                + social * rng.random(positions.shape) * (leader - positions)
            ).clip(-max_velocity, max_velocity)
            positions += velocities
            fitness = yield from evaluate(positions)
            improved = fitness > best_fitness
            best_positions[improved], best_fitness[improved] = (
                positions[improved],
                fitness[improved],
            )
            (best,) = decode(best_positions[[best_fitness.argmax()]])
            space.log(generation=generation, fitness=best_fitness.max(), size=len(best))
    return decode(best_positions[[best_fitness.argmax()]])[0]
