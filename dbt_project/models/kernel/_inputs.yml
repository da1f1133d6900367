sources:
  - name: evaluator
    description: >-
      The lookups that the Python evaluator fills: the days to build, what each label stands for, the windows
      to score, and their classes and weights. classwatch creates these tables from the columns below.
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

      - name: changed_days
        description: "One row per model, day whose cells this build replaces, and column of the log to keep for it."
        columns:
          - {name: model_name, data_type: string}
          - {name: day, data_type: date}
          - {name: day_number, data_type: integer}
          - {name: slot, data_type: string, description: "'*' for all rows, segment_N or measure_N. Null where the day only goes."}
          - {name: slot_name, data_type: string, description: The segment's or the measure's own name.}

      - name: restated_days
        description: One row per model and day whose windows this build replaces.
        columns:
          - {name: model_name, data_type: string}
          - {name: day, data_type: date}

      - name: spellings
        description: >-
          One row per model, label as written and taxonomy level. A set of labels has a row for each member,
          and one with no class for the set itself, which may be empty.
        columns:
          - {name: model_name, data_type: string}
          - {name: written, data_type: string}
          - {name: level, data_type: integer}
          - {name: class_id, data_type: integer}

      - name: slices
        description: "One row per model, version and segment value as written, and series that its rows belong to."
        columns:
          - {name: model_name, data_type: string}
          - {name: model_version, data_type: string}
          - {name: segment_name, data_type: string}
          - {name: segment_value, data_type: string}
          - {name: level, data_type: integer}
          - {name: series_id, data_type: integer}
          - {name: is_multilabel, data_type: boolean}
          - {name: counts_in_volume, data_type: boolean, description: True for the series that hold each row exactly once.}

      - name: scored_models
        description: One row per model of this build that has scores or ranked labels.
        columns:
          - {name: model_name, data_type: string}
          - {name: is_multilabel, data_type: boolean}
          - {name: top_k, data_type: integer}
          - {name: is_ranked, data_type: boolean, description: The log lists its top labels.}

      - name: score_slots
        description: "One row per model and column score_N, with the class that it is of. Only in a binary model has a confidence one."
        columns:
          - {name: model_name, data_type: string}
          - {name: place, data_type: integer}
          - {name: kind, data_type: string, description: score or probabilities.}
          - {name: written, data_type: string}
          - {name: class_id, data_type: integer}

      - name: scored_classes
        description: One row per model and class as the stored score cells have it.
        columns:
          - {name: model_name, data_type: string}
          - {name: written, data_type: string}
          - {name: class_id, data_type: integer}

      - name: windows
        description: "One row per model, period and last day to score in this build."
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
          - {name: positive_class, data_type: integer, description: Of a binary model.}
          - {name: labels_weigh, data_type: boolean, description: "The weights come with the labels, and are not the traffic's."}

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
          - {name: is_immature, data_type: boolean, description: "Its missing labels do not mean anything yet, as they will by `unlabeled`."}
