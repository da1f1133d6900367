sources:
  - name: discovery_state
    description: >-
      What class discovery remembers, so that a week is searched once and its findings outlive its rows.
      classwatch creates these tables from the columns below.
    schema: "{{ target.schema }}"
    tables:
      - name: discovery_searches
        description: One row per model and search of the seven days to searched_on.
        columns:
          - {name: model_name, data_type: string}
          - {name: searched_on, data_type: date}
          - {name: rows_mark, data_type: string, description: A digest of the rows and settings that it worked from.}
          - {name: labels_mark, data_type: string, description: Changes when a late label lands on one of its days.}
          - {name: problem, data_type: string, description: What was wrong with the vectors.}

      - name: discovery_sightings
        description: "One row per model, search and cluster that passed the tests."
        columns:
          - {name: model_name, data_type: string}
          - {name: searched_on, data_type: date}
          - {name: cluster_number, data_type: integer, description: 1 for the search's largest.}
          - {name: sample_rows, data_type: bigint}
          - {name: share, data_type: double}
          - {name: nearest_class, data_type: string}
          - {name: separation, data_type: double}
          - {name: centre, data_type: string, description: A JSON list.}
          - {name: reach, data_type: string, description: "Its radius in each feature's unit, as a JSON list."}

      - name: discovery_members
        description: "One row per sighting and member, for the 200 nearest its centre."
        columns:
          - {name: model_name, data_type: string}
          - {name: searched_on, data_type: date}
          - {name: cluster_number, data_type: integer}
          - {name: place, data_type: integer, description: 1 for the nearest.}
          - {name: day, data_type: date}
          - {name: prediction_id, data_type: string}
          - {name: true_label, data_type: string, description: As written.}
          - {name: labeled_on, data_type: date, description: Null where the label came with the row or has no time.}
