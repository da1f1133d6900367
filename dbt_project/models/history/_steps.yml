models:
  - name: changed_cells
    description: "The cells as written of the days to relabel, once for each series that they belong to."

  - name: set_outcomes
    description: "One row per multi-label series, day and number of hits, false positives and misses in a row."
