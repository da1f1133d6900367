anchors:
  - &model_name {name: model_name, data_type: string, description: The model's name in the settings.}
  - &model_version {name: model_version, data_type: string, description: "A version, or '*' for all but the shadow versions."}
  - &segment_name {name: segment_name, data_type: string, description: "A segment column, or '*' for all rows."}
  - &segment_value {name: segment_value, data_type: string, description: "Its value: '(none)' for null, '*' for all rows."}
  - &period {name: period, data_type: string, description: "day, 7d or 28d. A window pools counts, never scores."}
  - &period_end {name: period_end, data_type: date, description: The last day of the window.}

sources:
  - name: python_marts
    description: >-
      Marts that need statistics which SQL lacks. classwatch creates them from the columns below and
      publishes them with the rest.
    schema: "{{ target.schema }}"
    tables:
      - name: fct_distribution_drift
        description: "One row per slice and side, for models with a reference."
        config: {meta: {windowed: true}}
        data_tests:
          - unique_grain: {arguments: {per_slice: true, columns: [side]}}
        columns:
          - *model_name
          - *model_version
          - *segment_name
          - *segment_value
          - *period
          - *period_end
          - {name: side, data_type: string}
          - {name: psi, data_type: double, description: "Population stability index, with shares floored at 0.0001."}
          - {name: js_distance, data_type: double, description: "Jensen-Shannon distance, base 2."}
          - {name: total_variation, data_type: double}
          - {name: p_value, data_type: double, description: "Chi-squared test of homogeneity, with sparse classes pooled."}

      - name: dim_classes
        description: One row per model and label.
        data_tests:
          - unique_grain: {arguments: {columns: [model_name, label]}}
        columns:
          - *model_name
          - {name: label, data_type: string}
          - {name: origin, data_type: string, description: "reference, initial (the first seven labelled days), live or discovered."}
          - {name: first_seen, data_type: date}
          - {name: registered_on, data_type: date, description: "The day it joined the dynamic macro's pool."}
          - {name: status, data_type: string, description: "active, ramping, candidate or predicted_only; for a discovered class that has left, known, dismissed or expired."}
          - {name: pool_weight, data_type: double, description: "Its weight in the dynamic macro on the model's last day."}
          - {name: labeled_rows, data_type: bigint}

      - name: dim_models
        description: "One row per model, with its state after the last run."
        data_tests:
          - unique_grain: {arguments: {columns: [model_name]}}
        columns:
          - *model_name
          - {name: task, data_type: string}
          - {name: primary_average, data_type: string}
          - {name: first_day, data_type: date}
          - {name: last_day, data_type: date}
          - {name: headline_day, data_type: date, description: "The latest well-labelled day, or failing that the latest with labels that can stand for the rest."}
          - {name: state, data_type: string, description: "The worst open incident's severity; with none, ok or no_labels."}
          - {name: advice, data_type: string, description: "Which average to watch, where they disagree, or why there is no headline."}
          - {name: shadow_versions, data_type: string, description: "The versions that '*' leaves out, as a JSON list."}
          - {name: positive_label, data_type: string, description: The class that a binary model's headline is about.}
          - {name: estimate_day, data_type: date, description: "The last complete day, where the headline falls short of it or rests on a sample and an estimate can be made."}
          - {name: is_audited, data_type: boolean, description: "Only a sample of its rows is ever labelled, so its headline is the estimate."}

      - name: fct_data_quality
        description: "One row per model, day and check."
        data_tests:
          - unique_grain: {arguments: {columns: [model_name, day, check_name]}}
        columns:
          - *model_name
          - {name: day, data_type: date}
          - {name: check_name, data_type: string}
          - {name: severity, data_type: string}
          - {name: passed, data_type: boolean}
          - {name: message, data_type: string}

      - name: fct_alerts
        description: "One row per episode of one rule, at the slice that explains it best."
        data_tests:
          - unique_grain: {arguments: {columns: [model_name, rule, label, figure, model_version, segment_name, segment_value, opened_on]}}
        columns:
          - {name: incident_id, data_type: string, description: Shared by the episodes that have one cause.}
          - *model_name
          - *model_version
          - *segment_name
          - *segment_value
          - {name: rule, data_type: string}
          - {name: label, data_type: string, description: Null for rules about an average or about health.}
          - {name: severity, data_type: string}
          - {name: opened_on, data_type: date}
          - {name: closed_on, data_type: date, description: Null while the episode is open.}
          - {name: closed_by, data_type: string, description: "recovery, acceptance, retirement of its version or segment, or labels that refuted its estimate."}
          - {name: baseline, data_type: double, description: "The level before, frozen when the episode opened."}
          - {name: observed, data_type: double, description: The level that opened it.}
          - {name: likely_cause, data_type: string}
          - {name: message, data_type: string, description: The diagnosis of the incident.}
          - {name: evidence, data_type: string, description: What this rule saw.}
          - {name: figure, data_type: string, description: "What the levels are of, such as macro_f1, f1, recall or true_share."}
          - {name: latest, data_type: double, description: "While it is open, the level over the last days, up to seven."}

      - name: fct_incidents
        description: "One row per incident, with its diagnosis."
        data_tests:
          - unique_grain: {arguments: {columns: [incident_id]}}
        columns:
          - {name: incident_id, data_type: string}
          - *model_name
          - *model_version
          - *segment_name
          - *segment_value
          - {name: severity, data_type: string}
          - {name: opened_on, data_type: date}
          - {name: closed_on, data_type: date}
          - {name: likely_cause, data_type: string}
          - {name: message, data_type: string}
          - {name: label, data_type: string, description: The class at the centre of it.}
          - {name: taxonomy_node, data_type: string, description: The deepest node that holds the classes behind it.}
          - {name: before_start, data_type: date, description: The days compared.}
          - {name: before_end, data_type: date, description: The days compared.}
          - {name: after_start, data_type: date, description: The days compared.}
          - {name: after_end, data_type: date, description: The days compared.}
          - {name: macro_f1_before, data_type: double}
          - {name: macro_f1_after, data_type: double}
          - {name: mix_effect, data_type: double, description: The two parts of the change in macro F1. Single-label models only.}
          - {name: model_effect, data_type: double, description: The two parts of the change in macro F1. Single-label models only.}
          - {name: macro_f1_latest, data_type: double, description: "While it is open, over the last days since those compared, up to seven."}
          - {name: worsened_on, data_type: date, description: The last day on which it got clearly worse. The diagnosis is then of that.}
          - {name: judged_through, data_type: date, description: The last day whose figures the message gives.}

      - name: fct_incident_classes
        description: One row per incident and class. Contributions add up to the change in macro F1.
        data_tests:
          - unique_grain: {arguments: {columns: [incident_id, label]}}
        columns:
          - {name: incident_id, data_type: string}
          - *model_name
          - {name: label, data_type: string}
          - {name: f1_before, data_type: double}
          - {name: f1_after, data_type: double}
          - {name: recall_before, data_type: double}
          - {name: recall_after, data_type: double}
          - {name: share_before, data_type: double}
          - {name: share_after, data_type: double}
          - {name: contribution, data_type: double}

      - name: fct_incident_confusions
        description: "One row per incident and pair of labels, for the ten confusions that grew most."
        data_tests:
          - unique_grain: {arguments: {columns: [incident_id, true_label, predicted_label]}}
        columns:
          - {name: incident_id, data_type: string}
          - *model_name
          - {name: true_label, data_type: string}
          - {name: predicted_label, data_type: string}
          - {name: rate_before, data_type: double, description: The share of the true class that was taken for the predicted one.}
          - {name: rate_after, data_type: double, description: The share of the true class that was taken for the predicted one.}
          - {name: extra_rows, data_type: double, description: Beyond what the earlier rate would give.}

      - name: fct_incident_inputs
        description: "One row per incident, day and measure of its central class, over the seven days to its opening."
        data_tests:
          - unique_grain: {arguments: {columns: [incident_id, day, measure]}}
        columns:
          - {name: incident_id, data_type: string}
          - *model_name
          - {name: label, data_type: string}
          - {name: day, data_type: date}
          - {name: measure, data_type: string, description: "rows, label_coverage, or null_rate:COLUMN."}
          - {name: value, data_type: double}

      - name: fct_review_queue
        description: "Up to 100 seeded misclassified rows per model, of its alerting or weakest class."
        data_tests:
          - unique_grain: {arguments: {columns: [model_name, position]}}
        columns:
          - *model_name
          - {name: position, data_type: integer}
          - {name: label, data_type: string, description: The class under review.}
          - {name: reason, data_type: string, description: alerting or weakest.}
          - {name: day, data_type: date}
          - {name: prediction_id, data_type: string}
          - {name: model_version, data_type: string}
          - {name: true_label, data_type: string}
          - {name: predicted_label, data_type: string}
          - {name: details, data_type: string, description: "The review_columns, as a JSON object."}

      - name: fct_class_examples
        description: "A few seeded rows of each class that the model missed, from the last days of the review queue."
        data_tests:
          - unique_grain: {arguments: {columns: [model_name, label, position]}}
        columns:
          - *model_name
          - {name: label, data_type: string, description: The class that was missed.}
          - {name: position, data_type: integer}
          - {name: day, data_type: date}
          - {name: prediction_id, data_type: string}
          - {name: model_version, data_type: string}
          - {name: true_label, data_type: string}
          - {name: predicted_label, data_type: string}
          - {name: details, data_type: string, description: "The review_columns, as a JSON object."}

      - name: fct_version_comparisons
        description: "The test of `classwatch compare`, for a model's three newest versions against its champion."
        data_tests:
          - unique_grain: {arguments: {columns: [model_name, model_version, label]}}
        columns:
          - *model_name
          - {name: model_version, data_type: string}
          - {name: champion, data_type: string, description: The oldest live version with at least half the busiest one's labelled rows in 28 days.}
          - {name: label, data_type: string, description: "'*' for the average, or a class that is better or worse."}
          - {name: average, data_type: string}
          - {name: first_day, data_type: date}
          - {name: last_day, data_type: date}
          - {name: shares_days, data_type: boolean, description: "If not, a change in the data can pass for one in the model."}
          - {name: is_paired, data_type: boolean}
          - {name: champion_f1, data_type: double}
          - {name: f1, data_type: double}
          - {name: difference, data_type: double}
          - {name: difference_lower, data_type: double}
          - {name: difference_upper, data_type: double}
          - {name: verdict, data_type: string, description: "better, worse or cannot tell."}

      - name: fct_discovered_classes
        description: "One row per model and cluster that discovery has registered, including those that have since left."
        data_tests:
          - unique_grain: {arguments: {columns: [model_name, label]}}
        columns:
          - *model_name
          - {name: label, data_type: string, description: "Its stand-in name, such as discovered-2026-03-08-1."}
          - {name: discovered_on, data_type: date}
          - {name: last_seen_on, data_type: date, description: The last weekly search that found it.}
          - {name: status, data_type: string, description: "In the pool: ramping or active. Out of it: merged, known, dismissed or expired."}
          - {name: closed_on, data_type: date, description: Null while it is in the pool under its stand-in name.}
          - {name: became, data_type: string, description: "The label that most of its members carry, once it is merged or known."}
          - {name: pool_weight, data_type: double, description: "Its weight in the dynamic macro on the model's last day."}
          - {name: sample_rows, data_type: bigint, description: Its members in the last sample that held it.}
          - {name: share, data_type: double, description: Their share of that sample.}
          - {name: labeled_rows, data_type: bigint, description: Its members that carry a true label.}
          - {name: nearest_class, data_type: string, description: The known class that it is least separated from.}
          - {name: separation, data_type: double, description: "The distance to that class's centre, in its standard deviations."}
          - {name: example_ids, data_type: string, description: "Up to 20 prediction ids to label, unlabelled and nearest its centre first, as a JSON list."}

      - name: fct_class_explainability
        description: "One row per model, version and class, over the 28 days to the version's last labelled day."
        data_tests:
          - unique_grain: {arguments: {columns: [model_name, model_version, label]}}
        columns:
          - *model_name
          - *model_version
          - {name: label, data_type: string}
          - *period_end
          - {name: weakness_rank, data_type: integer, description: 1 for the version's class with the lowest F1.}
          - {name: f1, data_type: double}
          - {name: explainability, data_type: double, description: "E, from 0 to 1: its weight in the explainable macro."}
          - {name: basis, data_type: string, description: "table, attributions, or assumed (it has no E, and takes the mean of the others)."}
          - {name: is_trusted, data_type: boolean, description: False where E is assumed or below min_explainability.}
          - {name: top_features, data_type: string, description: "Its top three features, as a JSON list. Null without attributions."}

      - name: fct_class_features
        description: >-
          One row per model, version, class and feature that is among the class's top five in this version or
          the one before. The window is that of fct_class_explainability.
        data_tests:
          - unique_grain: {arguments: {columns: [model_name, model_version, label, feature]}}
        columns:
          - *model_name
          - *model_version
          - {name: label, data_type: string}
          - {name: feature, data_type: string}
          - *period_end
          - {name: weakness_rank, data_type: integer, description: 1 for the version's class with the lowest F1.}
          - {name: feature_rank, data_type: integer, description: 1 for the class's strongest feature.}
          - {name: mean_attribution, data_type: double, description: The mean absolute attribution over the class's rows.}
          - {name: share, data_type: double, description: Its share of the class's summed mean absolute attributions.}
          - {name: previous_version, data_type: string, description: "The version that appeared before this one. Null for the first and for '*'."}
          - {name: previous_rank, data_type: integer}
          - {name: previous_share, data_type: double}
          - {name: share_change, data_type: double}

      - name: fct_kpi_correlations
        description: "One row per model, business figure and offline metric: how their day-to-day changes, less each weekday's usual one, go together over the last 180 days."
        data_tests:
          - unique_grain: {arguments: {columns: [model_name, kpi, metric]}}
        columns:
          - *model_name
          - {name: kpi, data_type: string, description: The figure's name in the kpis file.}
          - {name: metric, data_type: string, description: "accuracy, or an average's F1, such as macro_f1."}
          - {name: days, data_type: integer, description: The days on which both have a change from the day before.}
          - {name: first_day, data_type: date}
          - {name: last_day, data_type: date}
          - {name: correlation, data_type: double, description: "Null with too few days, or where either never changes."}
          - {name: correlation_lower, data_type: double, description: The ends of a 95% interval.}
          - {name: correlation_upper, data_type: double, description: The ends of a 95% interval.}
          - {name: p_value, data_type: double, description: Corrected for the number of pairs tested in the model.}
          - {name: is_linked, data_type: boolean, description: Whether that p-value is under 0.05.}
