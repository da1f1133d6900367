# The command creates these tables from their columns, since it reads them before their first build.
models:
  - name: raw_cells
    description: >-
      The history that all else derives from: one row per model, day, version, segment value and pair of
      labels as written. Null is kept as empty text.
    columns:
      - {name: model_name, data_type: string}
      - {name: day, data_type: date}
      - {name: model_version, data_type: string}
      - {name: segment_name, data_type: string}
      - {name: segment_value, data_type: string}
      - {name: true_label, data_type: string}
      - {name: predicted_label, data_type: string}
      - {name: row_count, data_type: bigint}
      - {name: weight, data_type: double}
      - {name: weight_squared, data_type: double}
      - {name: loss, data_type: double}

  - name: measure_sums
    description: >-
      One row per model, day, version, pair of labels as written and measured column, such as the nulls
      in a watched column.
    columns:
      - {name: model_name, data_type: string}
      - {name: day, data_type: date}
      - {name: model_version, data_type: string}
      - {name: true_label, data_type: string}
      - {name: predicted_label, data_type: string}
      - {name: measure, data_type: string}
      - {name: row_count, data_type: bigint}
      - {name: total, data_type: double}

  - name: cells
    description: >-
      One row per series, day, true class and predicted class. A multi-label row is taken apart into
      hits, misses (no predicted class) and false positives (no true class).
    # A night skips the months that it does not need, and pools a series' days while they are in the cache.
    config: {meta: {stored_order: "floor(day_number / 32.0), series_id, day_number"}}
    columns:
      - {name: model_name, data_type: string}
      - {name: day, data_type: date}
      - {name: day_number, data_type: integer}
      - {name: series_id, data_type: integer}
      - {name: is_labeled, data_type: boolean}
      - {name: true_class, data_type: integer}
      - {name: predicted_class, data_type: integer}
      - {name: row_count, data_type: bigint}
      - {name: weight, data_type: double}
      - {name: weight_squared, data_type: double}
      - {name: loss, data_type: double}

  - name: row_totals
    description: >-
      One row per level-0 series and day, with the sums that need whole rows. Those from precision_sum
      on are for multi-label data.
    columns:
      - {name: model_name, data_type: string}
      - {name: day, data_type: date}
      - {name: day_number, data_type: integer}
      - {name: series_id, data_type: integer}
      - {name: counts_in_volume, data_type: boolean, description: True for the series that hold each row exactly once.}
      - {name: row_count, data_type: bigint}
      - {name: unlabeled_rows, data_type: bigint}
      - {name: weight, data_type: double}
      - {name: weight_squared, data_type: double}
      - {name: exact_weight, data_type: double}
      - {name: precision_sum, data_type: double}
      - {name: precision_weight, data_type: double}
      - {name: recall_sum, data_type: double}
      - {name: recall_weight, data_type: double}
      - {name: f1_sum, data_type: double}
      - {name: f1_weight, data_type: double}
      - {name: f1_moment_0, data_type: double}
      - {name: f1_moment_1, data_type: double}
      - {name: f1_moment_2, data_type: double}
      - {name: hits_squared, data_type: double}
      - {name: hits_by_errors, data_type: double}
      - {name: errors_squared, data_type: double}
