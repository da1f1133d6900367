sources:
  - name: state
    description: >-
      What classwatch remembers between runs. It creates these tables from the columns below, and a
      change to them needs a migration.
    schema: "{{ target.schema }}"
    tables:
      - name: warehouse_format
        description: "One row, with the version of this layout."
        columns:
          - {name: version, data_type: integer}

      - name: runs
        description: "One row per run and model, with what it read, restated and took."
        columns:
          - {name: run_id, data_type: string}
          - {name: model_name, data_type: string}
          - {name: started_at, data_type: timestamp, description: UTC.}
          - {name: through, data_type: date}
          - {name: status, data_type: string, description: "running, done, quarantined or blocked. A killed run stays running."}
          - {name: message, data_type: string}
          - {name: rows_read, data_type: bigint}
          - {name: days_read, data_type: bigint}
          - {name: days_restated, data_type: bigint}
          - {name: seconds, data_type: double}

      - name: marks
        description: "One row per model, step and day, with a digest of the inputs that the step last worked from."
        columns:
          - {name: model_name, data_type: string}
          - {name: step, data_type: string}
          - {name: day, data_type: date}
          - {name: mark, data_type: string}
          - {name: run_id, data_type: string}
          - {name: is_done, data_type: boolean}

      - name: memos
        description: One row per model and named fact that has no day.
        columns:
          - {name: model_name, data_type: string}
          - {name: name, data_type: string}
          - {name: value, data_type: string}

      - name: parts
        description: >-
          One row per file or table and day in it, as last surveyed. A null day holds the rows with no
          usable time.
        columns:
          - {name: model_name, data_type: string}
          - {name: part, data_type: string}
          - {name: signature, data_type: string}
          - {name: fields, data_type: string, description: The optional columns that the part has.}
          - {name: day, data_type: date}
          - {name: row_count, data_type: bigint}
          - {name: rejected_count, data_type: bigint}
          - {name: first_at, data_type: timestamp}
          - {name: last_at, data_type: timestamp}
          - {name: next_at, data_type: timestamp, description: "The first time that lay in the future, when the part must be surveyed again."}
          - {name: checksum, data_type: string}
          - {name: is_copy, data_type: boolean, description: "Other files hold these rows too, so they are left out."}
          - {name: broken_lines, data_type: bigint, description: Lines that make no row.}
          - {name: problem, data_type: string, description: Why the file is set aside.}

      - name: history
        description: One row per model and day.
        columns:
          - {name: model_name, data_type: string}
          - {name: day, data_type: date}
          - {name: state, data_type: string, description: "live (in the source), retained (in the ledger alone) or frozen (counts alone)."}
          - {name: basis, data_type: string, description: "What its counts were made from: each part's rows and checksum, as JSON."}
          - {name: source_rows, data_type: bigint, description: What the source holds of it now.}
          - {name: source_checksum, data_type: string}
          - {name: fewest_rows, data_type: bigint, description: The least that the source has held since the day expired.}
          - {name: reading, data_type: string, description: The time zone and segments that its rows were read with.}
          - {name: stamp, data_type: string, description: "Changes whenever its raw cells do. Null if it was never sound."}
          - {name: rows_read, data_type: bigint}
          - {name: rows_duplicate, data_type: bigint}
          - {name: rows_rejected, data_type: bigint}
          - {name: fault, data_type: string, description: Why it is quarantined.}
          - {name: blame, data_type: string, description: "Where the fault lies: loss, rows, predictions or truth."}
          - {name: held_rows, data_type: bigint, description: The rows of the delivery that is held back.}
          - {name: held_duplicates, data_type: bigint}

      - name: rejected_rows
        description: "One row per rejected row, with its mapped columns and the reason. Never published."
        columns:
          - {name: model_name, data_type: string}
          - {name: part, data_type: string}
          - {name: day, data_type: date}
          - {name: reason, data_type: string}
          - {name: predicted_at, data_type: string}
          - {name: prediction_id, data_type: string}
          - {name: model_version, data_type: string}
          - {name: true_label, data_type: string}
          - {name: predicted_label, data_type: string}
          - {name: sample_weight, data_type: string}
          - {name: segments, data_type: string}

      - name: late_labels
        description: "The ledger of labels seen: one row per row of a labels source."
        columns:
          - {name: model_name, data_type: string}
          - {name: part, data_type: string}
          - {name: line_number, data_type: bigint}
          - {name: prediction_id, data_type: string}
          - {name: true_label, data_type: string}
          - {name: labeled_at, data_type: timestamp}
          - {name: predicted_on, data_type: date}
          - {name: seen_on, data_type: date}
          - {name: instant, data_type: timestamp, description: "labeled_at in UTC, only on days when the clocks go back."}
          - {name: weight, data_type: double, description: It stands in for the log's.}
          - {name: is_withdrawn, data_type: boolean, description: "Its file or table was written again, without its id."}
          - {name: shelved_with, data_type: date, description: "Its day, once that is frozen. It waits for the log to come back."}
          - {name: sampling_probability, data_type: double, description: The chance that its row had of being drawn.}

      - name: notifications
        description: One row per incident and channel that has been told.
        columns:
          - {name: model_name, data_type: string}
          - {name: channel, data_type: string}
          - {name: opened_on, data_type: date}
          - {name: last_open_on, data_type: date}
          - {name: subjects, data_type: string}
          - {name: health_rule, data_type: string, description: Null for an incident in the scores or shares.}
          - {name: severity, data_type: string, description: As it was told.}
          - {name: judged_through, data_type: date, description: The last day whose figures the message gave.}

      - name: published
        description: One row per model and day in a server's public marts. marts.duckdb keeps its own copy.
        columns:
          - {name: model_name, data_type: string}
          - {name: day, data_type: date, description: Null for the marts that are not kept by window.}
          - {name: token, data_type: string, description: A fingerprint of what was published.}
