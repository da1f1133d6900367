{% set keys = ['model_name', 'day', 'status', 'model_version', 'true_label', 'predicted_label'] %}
{% set keys = keys + log_columns('segment') %}

select
    {{ keys | join(', ') }},
    {% for measure in log_columns('measure') %}
        sum({{ measure }}) as {{ measure }},
    {% endfor %}
    {{ cell_sums() }}
from {{ ref('stg_predictions') }}
group by {{ keys | join(', ') }}
