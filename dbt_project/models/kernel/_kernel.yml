# The kernel uses only ref, source and pure macros, so that Python can render it without dbt.
models:
  - name: kernel_matrices
    description: >-
      One row per confusion matrix to score: a series over a window that has rows, with its settings and row
      totals.
    data_tests:
      - unique_grain: {arguments: {columns: [matrix_id]}}

  - name: kernel_matrix_days
    description: "One row per matrix and day in its window, with the day or week block that the day is pooled through."

  - name: kernel_cells
    description: The cells of the days that some matrix needs.

  - name: kernel_daily_counts
    description: "One row per series, day and class, with its hits, misses and false positives."

  - name: kernel_class_counts
    description: "One row per matrix and class, pooled over the window."
    data_tests:
      - unique_grain: {arguments: {columns: [matrix_id, class_id]}}

  - name: kernel_class_metrics
    description: "One row per matrix and class, with its scores and its weight in each average."

  - name: kernel_class_weights
    description: "One row per matrix, average and class in it, after zero_division."

  - name: kernel_scores
    description: "One row per matrix and average of classes, with its precision, recall and F1."

  - name: kernel_slopes
    description: "One row per matrix and class, with the derivatives of each average's F1."

  - name: kernel_variances
    description: "One row per matrix, with the sampling variance and bias of each average's F1."

  - name: kernel_averages
    description: "One row per matrix and average, with a 95% interval on F1."
    data_tests:
      - unique_grain: {arguments: {columns: [matrix_id, average]}}

  - name: kernel_slice_averages
    description: "One row per level-0 matrix and average, with the taxonomy's levels combined."

  - name: kernel_summaries
    description: "One row per level-0 matrix, with its accuracy, agreement figures and weakest class."
