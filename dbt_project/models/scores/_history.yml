# The command creates these tables from their columns, since it reads them before their first build.
models:
  - name: raw_score_cells
    description: >-
      The history of a model's scores: one row per day, version, segment value, class as written, outcome and
      bin. Whether a row is of a class is settled as it is counted.
    columns:
      - {name: model_name, data_type: string}
      - {name: day, data_type: date}
      - {name: model_version, data_type: string}
      - {name: segment_name, data_type: string}
      - {name: segment_value, data_type: string}
      - {name: kind, data_type: string, description: "score, probabilities, confidence, top_k, or fault for unusable scores."}
      - {name: label, data_type: string, description: "The class, or what the fault is."}
      - {name: is_predicted, data_type: boolean, description: The class is the row's predicted label.}
      - {name: is_true, data_type: boolean, description: "The row is of the class, or in its top k. Null until it is labelled."}
      - {name: bin, data_type: double, description: "The lower edge of the scores' bin, or k."}
      - {name: tenth, data_type: integer, description: "Their bin for calibration, or 0 where they are no probabilities."}
      - {name: weight, data_type: double}
      - {name: weight_squared, data_type: double}
      - {name: offset_sum, data_type: double, description: "Of each score less the edge, by weight."}
      - {name: offset_squares, data_type: double}
      - {name: log_loss, data_type: double, description: "A sum, by weight."}
      - {name: row_count, data_type: bigint}

  - name: score_cells
    description: "One row per series, day, class, outcome and bin."
    config: {meta: {stored_order: "floor(day_number / 32.0), series_id, day_number"}}
    columns:
      - {name: model_name, data_type: string}
      - {name: day, data_type: date}
      - {name: day_number, data_type: integer}
      - {name: series_id, data_type: integer}
      - {name: kind, data_type: string}
      - {name: class_id, data_type: integer}
      - {name: is_predicted, data_type: boolean, description: The class is the row's predicted label.}
      - {name: is_true, data_type: boolean, description: "The row is of the class, or in its top k. Null until it is labelled."}
      - {name: bin, data_type: double, description: "The lower edge of the scores' bin, or k."}
      - {name: tenth, data_type: integer, description: "Their bin for calibration, or 0 where they are no probabilities."}
      - {name: weight, data_type: double}
      - {name: weight_squared, data_type: double}
      - {name: offset_sum, data_type: double, description: "Of each score less the edge, by weight."}
      - {name: offset_squares, data_type: double}
      - {name: log_loss, data_type: double, description: "A sum, by weight."}
      - {name: row_count, data_type: bigint}
