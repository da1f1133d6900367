sources:
  - name: logs
    description: >-
      The users' logs and labels for the days being counted. classwatch points these views at their
      files or tables for the length of one build, with the columns named and typed.
    schema: "{{ target.schema }}"
    tables:
      - name: log_rows
        description: >-
          One row per logged prediction. Labels are still as written. segment_N, measure_N, score_N,
          ranked_N and extra_N columns follow, as many as the settings need.
        columns:
          - {name: model_name, data_type: string}
          - {name: day, data_type: date, description: "The day in the project's time zone."}
          - {name: predicted_at, data_type: timestamp, description: Wall-clock time in that zone.}
          - &instant {name: instant, data_type: timestamp, description: "The time in UTC, only on days when the clocks go back."}
          - {name: prediction_id, data_type: string}
          - {name: model_version, data_type: string}
          - {name: true_label, data_type: string}
          - {name: predicted_label, data_type: string}
          - {name: weight, data_type: double}
          - {name: loss, data_type: double}
          - {name: score_role, data_type: string, description: "score, confidence or probabilities."}
          - {name: score_count, data_type: integer, description: How many of the columns score_N the model has.}
          - {name: score_fault, data_type: integer, description: "Why they cannot be used, or null."}
          - {name: rejection, data_type: string, description: "Why the row cannot count, or null."}
          - {name: row_key, data_type: bigint, description: "A hash of day, version and id, where some id repeats."}

      - name: log_labels
        description: One row per late label that applies to a prediction of these days.
        columns:
          - {name: model_name, data_type: string}
          - {name: day, data_type: date}
          - {name: prediction_id, data_type: string}
          - {name: true_label, data_type: string}
          - {name: labeled_at, data_type: timestamp}
          - *instant
          - {name: weight, data_type: double}
          - {name: part, data_type: string, description: The file or table that it came from.}
          - {name: line_number, data_type: bigint}

      - name: repeated_keys
        description: One row per row_key that occurs more than once.
        columns:
          - {name: row_key, data_type: bigint}

models:
  - name: stg_labels
    description: "One row per model, day and prediction id, with its latest late label."

  - name: stg_predictions
    description: >-
      One row per logged prediction, with its late label applied. status is counted, rejected, duplicate (a
      later row has its version and id) or conflicting (and that row predicts something else).
