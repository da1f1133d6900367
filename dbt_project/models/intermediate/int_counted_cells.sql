{% set keys = ['model_name', 'day', 'model_version', 'true_label', 'predicted_label'] + log_columns('segment') %}
{# A row that has a day fails to count only for its id or its amounts. #}
{% set has_statuses = holds('repeats') or holds('weights') or holds('loss') %}

select
    {{ keys | join(', ') }},
    {{ 'status' if has_statuses else as_text("'counted'") }} as status,
    {% for measure in log_columns('measure') %}
        sum({{ measure }}) as {{ measure }},
    {% endfor %}
    {{ cell_sums() }}
from {{ ref('classwatch', 'stg_predictions') }}
group by {{ keys | join(', ') }}{{ ', status' if has_statuses }}
