anchors:
  - &model_name {name: model_name, data_type: string}
  - &model_version {name: model_version, data_type: string}
  - &segment_name {name: segment_name, data_type: string}
  - &segment_value {name: segment_value, data_type: string}
  - &period {name: period, data_type: string}
  - &period_end {name: period_end, data_type: date}
  - &precision {name: precision, data_type: double}
  - &recall {name: recall, data_type: double}
  - &f1 {name: f1, data_type: double}
  - &f1_lower {name: f1_lower, data_type: double, description: "Of a 95% interval for what F1 will be once every row has its label. Null until the record is long enough."}
  - &f1_upper {name: f1_upper, data_type: double}
  - &label_coverage {name: label_coverage, data_type: double, description: The share of the slice's rows that have a label.}
  - &basis {name: basis, data_type: string, description: "labels (it is exact), sample (each day has one) or history (some day has none)."}
  - &doubt {name: doubt, data_type: string, description: "Why the figures are not to be relied on, or null."}

sources:
  - name: estimate_marts
    description: >-
      What the scores would be if every row had its label. classwatch works out the expected cells, and runs the
      kernel's models on them.
    schema: "{{ target.schema }}"
    tables:
      - name: fct_estimates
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
          - {name: average, data_type: string}
          - *precision
          - *recall
          - *f1
          - *f1_lower
          - *f1_upper
          - *label_coverage
          - *basis
          - {name: tested_days, data_type: integer, description: The days of the record that the interval comes from.}
          - *doubt

      - name: fct_class_estimates
        description: One row per slice and label.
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
          - *precision
          - *recall
          - *f1
          - *f1_lower
          - *f1_upper
          - *label_coverage
          - {name: tp, data_type: double, description: "Labelled and expected, as are fp and fn."}
          - {name: fp, data_type: double}
          - {name: fn, data_type: double}
          - *basis
          - *doubt

      - name: fct_estimate_record
        description: >-
          One row per model, labelled day and average: the estimate with the last labels withheld, beside what
          they showed. It is the record behind the model's latest estimate from history.
        data_tests:
          - unique_grain: {arguments: {columns: [model_name, day, average]}}
        columns:
          - *model_name
          - {name: day, data_type: date}
          - {name: average, data_type: string}
          - {name: days_ahead, data_type: integer, description: "The labels of this day, and of so many in all, were withheld."}
          - *f1
          - *f1_lower
          - *f1_upper
          - {name: labeled_f1, data_type: double, description: "With the day's labels: exact, if every row has one."}
          - *label_coverage
          - {name: is_held, data_type: boolean, description: The interval holds labeled_f1. Null where there was none yet.}
