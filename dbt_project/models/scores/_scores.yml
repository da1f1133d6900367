anchors:
  - &curve {name: curve, description: "A class against the rest, or -1 for right against wrong by confidence."}

models:
  - name: int_classed_rows
    description: "One row per counted prediction, with its two classes and the places of their scores, or 0 for none."

  - name: int_scored_rows
    description: One row per prediction and class that it has a score for.

  - name: int_ranked_rows
    description: "One row per labelled prediction, with whether the truth is among its first k labels."

  - name: kernel_score_cells
    description: The labelled score cells of the days that some matrix needs.

  - name: kernel_daily_scores
    description: "One row per series, day, curve and bin, with the sums of its positives and its negatives."
    columns: [*curve]

  - name: kernel_score_bins
    description: "One row per matrix, curve and bin."
    columns:
      - *curve
      - {name: is_tie, description: All of the bin's scores are equal.}
      - {name: ahead, description: The share of the bin's own pairs in which the positive has the higher score.}

  - name: kernel_curves
    description: "The bins, with the positives (tp) and negatives (fp) that a threshold at each edge would flag. `evaluate` gives its own, in which no order is lost."

  - name: kernel_thresholds
    description: "One row per matrix, curve and threshold, with the scores that it would give."

  - name: kernel_rankings
    description: "One row per matrix and class, with its ROC-AUC, that figure's variance, and its average precision."

  - name: kernel_calibration
    description: "One row per matrix, curve and tenth, with the positives observed and expected, and the losses."

  - name: kernel_class_probabilities
    description: "One row per matrix and curve, with all of its figures."

  - name: kernel_model_probabilities
    description: "One row per matrix, with the figures of the model as a whole."

  - name: kernel_probabilities
    description: "Both, with intervals. The curve -1 is the model."

  - name: int_score_days
    description: "One row per series and day, for all of history. Alerts read it."
    config: {meta: {windowed: true}}
