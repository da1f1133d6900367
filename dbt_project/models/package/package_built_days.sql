{{ replaces('changed_days') }}

-- It is built last, so a build that fails half way leaves its days to the next.
{% for mart in ['fct_class_distribution', 'fct_class_metrics', 'fct_metric_averages', 'fct_scorecard', 'fct_volume'] %}
    {% do ref('classwatch', mart) %}
{% endfor %}

select
    model_name,
    day,
    fingerprint,
    rows_read,
    rows_duplicate,
    rows_rejected
from {{ ref('classwatch', 'package_days') }}
where is_changed
