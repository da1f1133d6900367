exposures:
  - name: report
    label: The report
    type: dashboard
    description: "output/report.html, and the weekly digest that is made from the same queries."
    owner: {name: classwatch}
    depends_on:
      - source('python_marts', 'dim_classes')
      - source('python_marts', 'dim_models')
      - source('python_marts', 'fct_alerts')
      - ref('fct_calibration')
      - ref('fct_probability_metrics')
      - ref('fct_thresholds')
      - ref('fct_class_distribution')
      - source('python_marts', 'fct_class_examples')
      - source('python_marts', 'fct_class_explainability')
      - source('python_marts', 'fct_class_features')
      - ref('fct_class_metrics')
      - ref('fct_confusion')
      - source('python_marts', 'fct_data_quality')
      - source('python_marts', 'fct_discovered_classes')
      - source('python_marts', 'fct_distribution_drift')
      - source('python_marts', 'fct_incidents')
      - source('python_marts', 'fct_kpi_correlations')
      - ref('fct_metric_averages')
      - source('python_marts', 'fct_review_queue')
      - ref('fct_scorecard')
      - ref('fct_taxonomy_levels')
      - ref('fct_taxonomy_metrics')
      - source('python_marts', 'fct_version_comparisons')
      - ref('fct_volume')
      - source('estimate_marts', 'fct_estimates')
      - source('estimate_marts', 'fct_class_estimates')
      - source('estimate_marts', 'fct_estimate_record')

  - name: superset_dashboard
    label: The Superset dashboard
    type: dashboard
    description: The dashboard in deploy/superset.
    owner: {name: classwatch}
    depends_on:
      - source('python_marts', 'dim_models')
      - ref('fct_class_distribution')
      - ref('fct_class_metrics')
      - ref('fct_confusion')
      - source('python_marts', 'fct_incidents')
      - source('estimate_marts', 'fct_estimates')
      - ref('fct_probability_metrics')
      - ref('fct_scorecard')
