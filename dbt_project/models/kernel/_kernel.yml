# The kernel uses only ref, lookup and pure macros, so that Python can render it without dbt.
anchors:
  - &matrix_id {name: matrix_id, description: One series over one window.}
  - &class_id {name: class_id, description: A label or a taxonomy node.}
  - &average {name: average, description: "macro, micro, weighted, business, dynamic, explainable, or level for a taxonomy's."}
  - &tp {name: tp, description: "The weight of the hits. fp and fn are the false positives' and the misses'."}
  - &tp_squared {name: tp_squared, description: "The sum of those rows' squared weights, as for fp and fn. Variances need it."}
  - &true_rows {name: true_rows, description: "Rows, whatever their weight, as are predicted_rows and unlabeled_rows."}
  - &unlabeled {name: unlabeled, description: The weight of the rows predicted as the class that have no label yet.}

models:
  - name: kernel_matrices
    description: >-
      One row per confusion matrix to score: a series over a window that has rows, with its settings and row
      totals.
    data_tests:
      - unique_grain: {arguments: {columns: [matrix_id]}}
    columns:
      - *matrix_id
      - {name: flat_matrix_id, description: The same slice at level 0.}
      - {name: weight, description: Of the labelled rows.}
      - {name: exact_weight, description: Of those that were wholly right.}
      - {name: is_pooled, description: It holds all versions and segments.}

  - name: kernel_matrix_days
    description: One row per matrix and day in its window.
    columns:
      - *matrix_id
      - {name: block_id, description: The day or the week that the day is pooled through.}

  - name: kernel_cells
    description: The cells of the days that some matrix needs.

  - name: kernel_daily_counts
    description: "One row per series, day and class, with its hits, misses and false positives."
    columns: [*class_id, *tp, *tp_squared, *unlabeled, *true_rows]

  - name: kernel_class_counts
    description: "One row per matrix and class, pooled over the window."
    data_tests:
      - unique_grain: {arguments: {columns: [matrix_id, class_id]}}
    columns: [*matrix_id, *class_id, *tp, *tp_squared, *unlabeled, *true_rows]

  - name: kernel_class_metrics
    description: "One row per matrix and class, with its scores and its weight in each average."
    columns:
      - *matrix_id
      - *class_id
      - {name: is_observed, description: "Some labelled row has it, on either side."}
      - {name: is_averaged, description: It is in the class_set.}
      - {name: jaccard, description: "tp / (tp + fp + fn), a plain share that F1 rises with."}
      - {name: effective_rows, description: How many rows of equal weight that share rests on.}
      - {name: macro_weight, description: "Its weight in that average, or null. Each average has such a column."}

  - name: kernel_class_weights
    description: "One row per matrix, average and class in it, after zero_division."
    columns: [*matrix_id, *average, *class_id]

  - name: kernel_scores
    description: "One row per matrix and average of classes, with its precision, recall and F1."
    columns:
      - *matrix_id
      - *average
      - {name: divisor, description: What its F1 is divided by.}
      - {name: nominal_rows, description: How many rows it is worth before its errors are known.}
      - {name: rarest_rows, description: The true rows of its smallest class.}

  - name: kernel_slopes
    description: "One row per matrix and class, with the derivatives of each average's F1."
    columns:
      - *matrix_id
      - *class_id
      - {name: macro_per_tp, description: "The change for one more hit. Each average has this, _per_fp and _per_fn."}
      - {name: macro_bias, description: The class's part of the average's small-sample bias.}
      - {name: macro_added_spread, description: The variance that a thin class adds beyond the delta method's.}

  - name: kernel_variances
    description: "One row per matrix, with the sampling variance and bias of each average's F1."
    columns: [*matrix_id]

  - name: kernel_averages
    description: "One row per matrix and average, with a 95% interval on F1."
    data_tests:
      - unique_grain: {arguments: {columns: [matrix_id, average]}}
    columns: [*matrix_id, *average]

  - name: kernel_slice_averages
    description: "One row per level-0 matrix and average, with the taxonomy's levels combined."

  - name: kernel_summaries
    description: "One row per level-0 matrix, with its accuracy, agreement figures and weakest class."
