"""NSGA-II over subsets, for a high score and few features (Deb et al. 2002)."""

from contextlib import suppress
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge

import harness
from harness import Count, Proposals, Share, Subset, SubsetSpace
from harness.typing import Bools, Floats, Ints
from harness_plugins.strategies.masks import Breeder


def _evaluations(space: SubsetSpace, *, population: int, generations: int, **_: Any) -> int:
    return population * (generations + 1)


@harness.traits(space="subsets", expected_evaluations=_evaluations)
def nsga2(
    space: SubsetSpace,
    rng: np.random.Generator,
    *,
    population: Annotated[int, Ge(2)] = 40,
    generations: Count = 100,
    mutation: Share | None = None,
    max_features: Count | None = None,
) -> Proposals[Subset]:
    """Evolve a Pareto front of score against size, by non-dominated sorting and crowding."""
    largest = min(max_features or space.size, space.size)
    breeder = Breeder(space.size, 1 / largest if mutation is None else mutation, max_features, rng)
    sizes = rng.integers(1, largest + 1, size=(population, 1))
    masks = rng.permuted(np.arange(space.size) < sizes, axis=1)
    masks, scores = _survivors(masks, (yield space.of_masks(masks)), population)
    with suppress(GeneratorExit):  # a stop rule ends the evolution, and the front is still ours
        for generation in range(1, generations + 1):
            # The population is sorted, so the lower index wins a binary tournament.
            parents, mates = masks[rng.integers(len(masks), size=(2, 2, population)).min(axis=0)]
            offspring = breeder.offspring(parents, mates)
            offspring_scores = yield space.of_masks(offspring)
            masks, scores = _survivors(
                np.vstack([masks, offspring]), np.r_[scores, offspring_scores], population
            )
            space.log(generation=generation, fitness=scores.max(), size=masks.sum(axis=1).mean())
    return space.of_masks(masks)


def _survivors(masks: Bools, scores: Floats, population: int) -> tuple[Bools, Floats]:
    """Keep the best distinct subsets, sorted by front and then with the least crowded first."""
    distinct = list({mask.tobytes(): row for row, mask in enumerate(masks)}.values())
    masks, scores = masks[distinct], scores[distinct]
    objectives = np.column_stack([scores, -masks.sum(axis=1)])
    fronts, distances = sort_non_dominated(objectives), np.zeros(len(masks))
    for front in range(np.sort(fronts)[:population].max() + 1):  # later ones have no survivor
        distances[fronts == front] = crowding_distances(objectives[fronts == front])
    kept = np.lexsort((-distances, fronts))[:population]
    return masks[kept], scores[kept]


def sort_non_dominated(objectives: Floats) -> Ints:
    """Number each row's front from 0. Each column is an objective to maximise."""
    no_worse = np.logical_and.reduce([values[:, None] >= values for values in objectives.T])
    dominates = no_worse & ~no_worse.T
    fronts, remaining = np.zeros(len(objectives), np.int64), np.ones(len(objectives), np.bool_)
    while remaining.any():
        remaining = dominates[remaining].any(axis=0)
        fronts += remaining
    return fronts


def crowding_distances(objectives: Floats) -> Floats:
    """Sum, over the objectives, the gap between a row's neighbours. The extremes get infinity."""
    distances = np.zeros(len(objectives))
    for values in objectives.T:
        order = np.argsort(values, kind="stable")
        rising = values[order]
        distances[order[1:-1]] += (rising[2:] - rising[:-2]) / (rising[-1] - rising[0] or 1)
        distances[order[0]] = distances[order[-1]] = np.inf
    return distances
