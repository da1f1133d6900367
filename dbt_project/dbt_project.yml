name: classwatch
version: "1.0.0"
profile: classwatch
require-dbt-version: [">=1.11.0", "<2.0.0"]

flags:
  send_anonymous_usage_stats: false

# The classwatch command sets CLASSWATCH_COMMAND. Without it this is a package, whose lookups are SQL.
models:
  classwatch:
    +materialized: table
    +pre-hook: "{{ classwatch.before_model() }}"
    +post-hook: "{{ classwatch.after_model() }}"
    package:
      +enabled: &in_a_package "{{ (env_var('CLASSWATCH_COMMAND', '') == '') | as_bool }}"
      +materialized: view
    staging:
      +materialized: view
      stg_labels: &needs_the_command
        +enabled: "{{ (env_var('CLASSWATCH_COMMAND', '') != '') | as_bool }}"
    history:
      measure_sums: *needs_the_command
      set_outcomes: *needs_the_command
    intermediate:
      int_class_days: *needs_the_command
    scores: *needs_the_command
    kernel:
      +unlogged: true # on PostgreSQL; each build makes these anew
    marts:
      +contract:
        enforced: true
      fct_calibration: *needs_the_command
      fct_probability_metrics: *needs_the_command
      fct_thresholds: *needs_the_command
      fct_taxonomy_levels: *needs_the_command
      fct_taxonomy_metrics: *needs_the_command

data_tests:
  classwatch:
    package:
      +enabled: *in_a_package

sources:
  classwatch: *needs_the_command

exposures:
  classwatch: *needs_the_command

unit_tests:
  classwatch: *needs_the_command
