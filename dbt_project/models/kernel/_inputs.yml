sources:
  - name: evaluator
    description: >-
      What the Python evaluator hands to the kernel: relabelled cells, the windows to score, and each
      window's classes and weights. classwatch creates these tables from the columns below.
    schema: "{{ target.schema }}"
    tables:
      - name: classes
        description: One row per label or taxonomy node. Ids are never reused.
        columns:
          - {name: class_id, data_type: integer}
          - {name: label, data_type: string}

      - name: series
        description: "One row per model, version, segment value and taxonomy level. Level 0 holds the labels themselves."
        columns:
          - {name: series_id, data_type: integer}
          - {name: flat_series_id, data_type: integer, description: The same series at level 0.}
          - {name: model_name, data_type: string}
          - {name: model_version, data_type: string}
          - {name: segment_name, data_type: string}
          - {name: segment_value, data_type: string}
          - {name: level, data_type: integer}
          - {name: is_multilabel, data_type: boolean}

      - name: cells
        description: >-
          One row per series, day, true class and predicted class. A multi-label row is taken apart into
          hits, misses (no predicted class) and false positives (no true class).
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

      - name: windows
        description: "One row per model, period and last day to score in this build. Empty between runs."
        columns:
          - {name: model_name, data_type: string}
          - {name: model_version, data_type: string, description: Null where the row serves every version.}
          - {name: period, data_type: string}
          - {name: period_end, data_type: date}
          - {name: period_days, data_type: integer}
          - {name: day_number, data_type: integer}
          - {name: depth, data_type: integer}
          - {name: class_list_id, data_type: integer}
          - {name: class_set, data_type: string}
          - {name: zero_division, data_type: double, description: Null leaves undefined values out.}
          - {name: business_basis, data_type: string, description: "weights, loss, or null for no business average."}
          - {name: primary_average, data_type: string}
          - {name: discovered_weight, data_type: double, description: "The pool weight of discovered classes, which score 0."}
          - {name: is_multilabel, data_type: boolean}

      - name: class_lists
        description: One row per class in a list. Windows with the same reference and weights share a list.
        columns:
          - {name: class_list_id, data_type: integer}
          - {name: class_id, data_type: integer}
          - {name: reference_share, data_type: double}
          - {name: reference_predicted_share, data_type: double}
          - {name: business_weight, data_type: double}
          - {name: dynamic_weight, data_type: double}
          - {name: explainability, data_type: double}

      - name: taxonomy_nodes
        description: "One row per model, level and node."
        columns:
          - {name: model_name, data_type: string}
          - {name: level, data_type: integer}
          - {name: class_id, data_type: integer}
          - {name: parent_class, data_type: integer}
          - {name: is_padding, data_type: boolean, description: A label that ends above this level and stands for itself.}

      - name: taxonomy_levels
        description: One row per model and taxonomy level.
        columns:
          - {name: model_name, data_type: string}
          - {name: level, data_type: integer}
          - {name: level_weight, data_type: double}

      - name: day_volumes
        description: "One row per model and day, counted before relabelling. Rows with no usable time have a null day."
        columns:
          - {name: model_name, data_type: string}
          - {name: day, data_type: date}
          - {name: rows_read, data_type: bigint}
          - {name: rows_duplicate, data_type: bigint}
          - {name: rows_rejected, data_type: bigint}
          - {name: status, data_type: string}
          - {name: note, data_type: string}
