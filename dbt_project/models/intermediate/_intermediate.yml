models:
  - name: int_counted_cells
    description: >-
      The one pass over the rows: one row per model, day, status, version, segment values and pair of labels
      as written. classwatch validates these cells before they replace stored ones.

  - name: int_class_days
    description: "One row per level-0 series, day and class, for all of history. Checks and alerts read it."
    config: {meta: {windowed: true}}
    data_tests:
      - unique_grain: {arguments: {columns: [series_id, day_number, class_id]}}

  - name: int_slice_summaries
    description: "One row per slice, for all of history."
    config: {meta: {windowed: true}}
    data_tests:
      - unique_grain: {arguments: {per_slice: true, columns: []}}
