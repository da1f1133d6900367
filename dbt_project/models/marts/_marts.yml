# meta.windowed: a run replaces only the windows that it restates.
# meta.detail: rows for single segment values are published for the last detail_days.
anchors:
  - &model_name {name: model_name, data_type: string, description: The model's name in the settings.}
  - &model_version {name: model_version, data_type: string, description: "A version, or '*' for all but the shadow versions."}
  - &segment_name {name: segment_name, data_type: string, description: "A segment column, or '*' for all rows."}
  - &segment_value {name: segment_value, data_type: string, description: "Its value: '(none)' for null, '*' for all rows."}
  - &period {name: period, data_type: string, description: "day, 7d or 28d. A window pools counts, never scores."}
  - &period_end {name: period_end, data_type: date, description: The last day of the window.}
  - &double "{{ 'double' if target.type == 'spark' else 'double precision' }}"

models:
  - name: fct_metric_averages
    description: One row per slice and average.
    config: {meta: {windowed: true}}
    data_tests:
      - unique_grain: {arguments: {per_slice: true, columns: [average]}}
    columns:
      - *model_name
      - *model_version
      - *segment_name
      - *segment_value
      - *period
      - *period_end
      - {name: average, data_type: string, description: "macro, micro, weighted, samples, business, hierarchical, ancestor_set, dynamic, explainable, or binary for the positive class."}
      - {name: precision, data_type: *double}
      - {name: recall, data_type: *double}
      - {name: f1, data_type: *double}
      - {name: f1_lower, data_type: *double, description: A bound of the 95% interval on F1.}
      - {name: f1_upper, data_type: *double, description: A bound of the 95% interval on F1.}
      - {name: class_count, data_type: bigint, description: How many classes were averaged.}
      - {name: class_set, data_type: string, description: Which classes those were.}
      - {name: is_low_support, data_type: boolean, description: "Some class has under 10 true rows, so the interval may be too narrow."}

  - name: fct_class_metrics
    description: One row per slice and label. An undefined score is null.
    config: {meta: {windowed: true, detail: true}}
    data_tests:
      - unique_grain: {arguments: {per_slice: true, columns: [label]}}
    columns:
      - *model_name
      - *model_version
      - *segment_name
      - *segment_value
      - *period
      - *period_end
      - {name: label, data_type: string}
      - {name: tp, data_type: *double, description: "A count, or a sum of sample weights."}
      - {name: fp, data_type: *double, description: "A count, or a sum of sample weights."}
      - {name: fn, data_type: *double, description: "A count, or a sum of sample weights."}
      - {name: tn, data_type: *double, description: "A count, or a sum of sample weights."}
      - {name: support, data_type: *double, description: tp + fn.}
      - {name: precision, data_type: *double}
      - {name: recall, data_type: *double}
      - {name: specificity, data_type: *double}
      - {name: f1, data_type: *double}
      - {name: f1_lower, data_type: *double, description: A bound of the 95% interval on F1.}
      - {name: f1_upper, data_type: *double, description: A bound of the 95% interval on F1.}
      - {name: f1_minus_micro, data_type: *double, description: "How far the class is above or below the slice's micro F1."}
      - {name: support_rows, data_type: bigint, description: "True rows, whatever their weight."}
      - {name: is_low_support, data_type: boolean, description: Under 10 true rows.}
      - {name: is_averaged, data_type: boolean, description: The class is in the class_set.}
      - {name: business_weight, data_type: *double, description: "The class's weight in that average."}
      - {name: dynamic_weight, data_type: *double, description: "The class's weight in that average."}

  - name: fct_scorecard
    description: One wide row per slice that has rows. Scores are null until some are labelled.
    data_tests:
      - unique_grain: {arguments: {per_slice: true, columns: []}}
    columns:
      - *model_name
      - *model_version
      - *segment_name
      - *segment_value
      - *period
      - *period_end
      - {name: rows_evaluated, data_type: bigint}
      - {name: rows_unlabeled, data_type: bigint}
      - {name: label_coverage, data_type: *double, description: The share of rows that have a true label.}
      - {name: accuracy, data_type: *double, description: Exact-set match for multi-label data.}
      - {name: balanced_accuracy, data_type: *double, description: Single-label data only.}
      - {name: mcc, data_type: *double, description: Single-label data only.}
      - {name: cohen_kappa, data_type: *double, description: Single-label data only.}
      - {name: macro_f1, data_type: *double}
      - {name: micro_f1, data_type: *double}
      - {name: weighted_f1, data_type: *double}
      - {name: samples_f1, data_type: *double}
      - {name: business_f1, data_type: *double}
      - {name: hierarchical_f1, data_type: *double}
      - {name: dynamic_f1, data_type: *double}
      - {name: explainable_f1, data_type: *double}
      - {name: binary_f1, data_type: *double, description: That of the positive class.}
      - {name: primary_average, data_type: string, description: The average that the headline and the drop alert watch.}
      - {name: primary_f1, data_type: *double}
      - {name: macro_f1_change, data_type: *double, description: Against the same slice seven days before.}
      - {name: micro_f1_change, data_type: *double, description: Against the same slice seven days before.}
      - {name: weighted_f1_change, data_type: *double, description: Against the same slice seven days before.}
      - {name: primary_f1_change, data_type: *double, description: Against the same slice seven days before.}
      - {name: weakest_class, data_type: string, description: "The lowest F1; of equals, the one with the most support."}
      - {name: weakest_f1, data_type: *double}
      - {name: weakest_support, data_type: *double}
      - {name: is_low_support, data_type: boolean}
      - {name: is_provisional, data_type: boolean, description: The window has a day that is provisional in fct_volume.}

  - name: fct_confusion
    description: "One row per day slice, true label and predicted label. Single-label models only."
    config: {meta: {windowed: true, detail: true}}
    data_tests:
      - unique_grain: {arguments: {per_slice: true, columns: [true_label, predicted_label]}}
    columns:
      - *model_name
      - *model_version
      - *segment_name
      - *segment_value
      - *period
      - *period_end
      - {name: true_label, data_type: string}
      - {name: predicted_label, data_type: string, description: Null where the model gave no prediction.}
      - {name: row_count, data_type: bigint}
      - {name: weight, data_type: *double, description: The sum of sample weights.}

  - name: fct_taxonomy_metrics
    description: "One row per slice, taxonomy level and node."
    config: {meta: {windowed: true, detail: true}}
    data_tests:
      - unique_grain: {arguments: {per_slice: true, columns: [level, node]}}
    columns:
      - *model_name
      - *model_version
      - *segment_name
      - *segment_value
      - *period
      - *period_end
      - {name: level, data_type: integer, description: 1 is the top.}
      - {name: node, data_type: string, description: A label that ends above this level stands for itself here.}
      - {name: parent, data_type: string, description: "The node's parent, one level up."}
      - {name: support, data_type: *double}
      - {name: precision, data_type: *double}
      - {name: recall, data_type: *double}
      - {name: f1, data_type: *double}
      - {name: f1_lower, data_type: *double, description: A bound of the 95% interval on F1.}
      - {name: f1_upper, data_type: *double, description: A bound of the 95% interval on F1.}
      - {name: children_macro_f1, data_type: *double, description: "The mean F1 of the node's observed children."}
      - {name: is_low_support, data_type: boolean}

  - name: fct_taxonomy_levels
    description: One row per slice and taxonomy level. The hierarchical macro is their weighted sum.
    config: {meta: {windowed: true}}
    data_tests:
      - unique_grain: {arguments: {per_slice: true, columns: [level]}}
    columns:
      - *model_name
      - *model_version
      - *segment_name
      - *segment_value
      - *period
      - *period_end
      - {name: level, data_type: integer}
      - {name: level_weight, data_type: *double}
      - {name: f1, data_type: *double, description: The mean over parents of the mean F1 of their children.}
      - {name: f1_lower, data_type: *double, description: A bound of the 95% interval on F1.}
      - {name: f1_upper, data_type: *double, description: A bound of the 95% interval on F1.}
      - {name: flat_macro_f1, data_type: *double, description: "The plain mean over the level's nodes."}
      - {name: node_count, data_type: bigint}

  - name: fct_class_distribution
    description: "One row per slice, side and label."
    config: {meta: {windowed: true, detail: true}}
    data_tests:
      - unique_grain: {arguments: {per_slice: true, columns: [side, label]}}
    columns:
      - *model_name
      - *model_version
      - *segment_name
      - *segment_value
      - *period
      - *period_end
      - {name: side, data_type: string, description: "true, or predicted (which includes unlabelled rows)."}
      - {name: label, data_type: string}
      - {name: row_count, data_type: bigint}
      - {name: live_share, data_type: *double}
      - {name: reference_share, data_type: *double, description: Null when the model has no reference.}
      - {name: effective_rows, data_type: *double, description: "The sample size behind the side's shares, allowing for weights."}

  - name: fct_volume
    description: One row per model and day. The four kinds of row add up to rows_read.
    data_tests:
      - unique_grain: {arguments: {columns: [model_name, day]}}
    columns:
      - *model_name
      - {name: day, data_type: date, description: Null for rows with no usable time.}
      - {name: rows_read, data_type: bigint}
      - {name: rows_evaluated, data_type: bigint}
      - {name: rows_unlabeled, data_type: bigint}
      - {name: rows_duplicate, data_type: bigint}
      - {name: rows_rejected, data_type: bigint, description: "On a quarantined day, every row that is not a duplicate."}
      - {name: label_coverage, data_type: *double, description: Scores are provisional while this is low.}
      - {name: status, data_type: string, description: "live, retained, frozen or quarantined."}
      - {name: note, data_type: string, description: "Why the day is quarantined, or which settings cannot apply to it."}
      - {name: is_provisional, data_type: boolean, description: "The day is younger than the after_days of `unlabeled`."}
