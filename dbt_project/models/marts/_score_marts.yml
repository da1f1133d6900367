anchors:
  - &model_name {name: model_name, data_type: string, description: The model's name in the settings.}
  - &model_version {name: model_version, data_type: string, description: "A version, or '*' for all but the shadow versions."}
  - &segment_name {name: segment_name, data_type: string, description: "A segment column, or '*' for all rows."}
  - &segment_value {name: segment_value, data_type: string, description: "Its value: '(none)' for null, '*' for all rows."}
  - &period {name: period, data_type: string, description: "day, 7d or 28d. A window pools counts, never scores."}
  - &period_end {name: period_end, data_type: date, description: The last day of the window.}
  - &double "{{ 'double' if target.type == 'spark' else 'double precision' }}"

models:
  - name: fct_probability_metrics
    description: "One row per slice and class that has scores, and one for the model."
    config: {meta: {windowed: true}}
    data_tests:
      - unique_grain: {arguments: {per_slice: true, columns: [label]}}
    columns:
      - *model_name
      - *model_version
      - *segment_name
      - *segment_value
      - *period
      - *period_end
      - {name: label, data_type: string, description: "A class against the rest, or '*' for the model."}
      - {name: roc_auc, data_type: *double, description: "The model's is the positive class's, or else the macro average."}
      - {name: roc_auc_lower, data_type: *double, description: "A bound of its 95% interval."}
      - {name: roc_auc_upper, data_type: *double}
      - {name: weighted_roc_auc, data_type: *double, description: "The model's, with classes by their support."}
      - {name: average_precision, data_type: *double}
      - {name: average_precision_lower, data_type: *double}
      - {name: average_precision_upper, data_type: *double}
      - {name: weighted_average_precision, data_type: *double}
      - {name: log_loss, data_type: *double, description: "Null where the scores are no probabilities, as are brier and ece."}
      - {name: brier, data_type: *double}
      - {name: ece, data_type: *double, description: "Expected calibration error, over ten bins."}
      - {name: top_k, data_type: integer}
      - {name: top_k_accuracy, data_type: *double}
      - {name: macro_top_k_accuracy, data_type: *double, description: "The model's, with every true class alike."}
      - {name: support, data_type: *double, description: "The weight of the true rows."}
      - {name: row_count, data_type: bigint, description: The labelled rows that have a usable score.}
      - {name: is_low_support, data_type: boolean, description: The ranking rests on under 10 true rows.}

  - name: fct_thresholds
    description: "One row per pooled slice, label and threshold, for flagging the rows that score at least so much."
    config: {meta: {windowed: true}}
    data_tests:
      - unique_grain: {arguments: {per_slice: true, columns: [label, threshold]}}
    columns:
      - *model_name
      - *model_version
      - *segment_name
      - *segment_value
      - *period
      - *period_end
      - {name: label, data_type: string, description: "A class, or '*' for the confidence, where a flagged row is one that is answered."}
      - {name: threshold, data_type: *double}
      - {name: precision, data_type: *double, description: "For '*', the accuracy of the rows that are answered."}
      - {name: recall, data_type: *double}
      - {name: f1, data_type: *double}
      - {name: false_positive_rate, data_type: *double}
      - {name: flagged_share, data_type: *double, description: "For '*', the coverage."}
      - {name: tp, data_type: *double}
      - {name: fp, data_type: *double}
      - {name: fn, data_type: *double}
      - {name: tn, data_type: *double}

  - name: fct_calibration
    description: "One row per pooled slice, label and tenth of the probabilities."
    config: {meta: {windowed: true}}
    data_tests:
      - unique_grain: {arguments: {per_slice: true, columns: [label, bin]}}
    columns:
      - *model_name
      - *model_version
      - *segment_name
      - *segment_value
      - *period
      - *period_end
      - {name: label, data_type: string, description: "A class, or '*' for the confidence."}
      - {name: bin, data_type: integer, description: "1 for probabilities up to 0.1, and 10 for those above 0.9."}
      - {name: mean_probability, data_type: *double}
      - {name: observed_share, data_type: *double}
      - {name: row_count, data_type: bigint}
