name: classwatch
version: "1.0.0"
profile: classwatch
require-dbt-version: [">=1.11.0", "<1.12.0"]

flags:
  send_anonymous_usage_stats: false

# A run hands dbt only the days that changed. Incremental models append them, after classwatch has
# deleted what they replace. They hold history that no source can give back, so dbt may not drop them.
models:
  classwatch:
    +materialized: table
    +full_refresh: false
    +incremental_strategy: append
    +on_schema_change: fail
    +pre-hook: "{{ before_model() }}"
    +post-hook: "{{ after_model() }}"
    staging:
      +materialized: view
    kernel:
      +unlogged: true # on PostgreSQL; each build makes these anew
    marts:
      +contract:
        enforced: true
