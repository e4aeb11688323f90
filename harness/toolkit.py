"""Helpers for plugins. The built-in components use them too."""

from harness._utils.paths import cache_folder
from harness.core.data.matrix import LazyMatrix, column_blocks
from harness.core.evaluation.estimators import seed_estimator
from harness.core.evaluation.pairs import pair_scores
from harness.core.evaluation.scorer import confusion_counts
from harness.core.measures.best import best_features
from harness.core.resampling.stratify import codes_by_appearance
from harness.data.cells import looks_like_classes
from harness.data.frames import from_columns, from_matrix, from_table
from harness.data.ids import match_ids, unique_keys
from harness.data.names import is_feature_heading, is_id_name, is_target_name
from harness.data.table import Table
from harness.data.wide import display_names
from harness.errors import quote_names, unknown_name

__all__ = [
    "LazyMatrix",
    "Table",
    "best_features",
    "cache_folder",
    "codes_by_appearance",
    "column_blocks",
    "confusion_counts",
    "display_names",
    "from_columns",
    "from_matrix",
    "from_table",
    "is_feature_heading",
    "is_id_name",
    "is_target_name",
    "looks_like_classes",
    "match_ids",
    "pair_scores",
    "quote_names",
    "seed_estimator",
    "unique_keys",
    "unknown_name",
]
