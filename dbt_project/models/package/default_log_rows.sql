{% set relation = var('classwatch_predictions', '') %}
{% set columns = prediction_columns(relation) %}
{% set days = var('classwatch_lookback_days', none) %}
{% set texts = {
    'model_name': 'model_name', 'prediction_id': 'prediction_id', 'model_version': 'model_version',
    'true_label': 'true_label', 'predicted_label': 'predicted_label',
} %}
{% do texts.update(segment_slots()) %}
{% set sql = {} %}
{% for name, column in columns.items() %}
    {% do sql.update({name: adapter.quote(column.column)}) %}
{% endfor %}
{% set time_type = columns.predicted_at.dtype | lower if columns else '' %}

with named as (
    select
        {% for slot, name in texts.items() %}
            trim({{ as_text(sql.get(name | lower, 'null')) }}) as {{ slot }},
        {% endfor %}
        {% if 'tz' in time_type or 'with time zone' in time_type %}
            {{ wall_clock(sql.predicted_at, var('classwatch_timezone', 'UTC')) }} as predicted_at,
        {% else %}
            cast({{ sql.predicted_at }} as timestamp) as predicted_at,
        {% endif %}
        {{ as_double(sql.get('sample_weight', 1)) }} as weight,
        {{ as_double('null') }} as loss
    from {{ relation }}
),

judged as (
    select
        {% for slot in ['predicted_at', 'true_label', 'predicted_label', 'weight', 'loss'] + log_columns('segment') %}
            {{ slot }},
        {% endfor %}
        coalesce(model_name, 'model') as model_name,
        nullif(prediction_id, '') as prediction_id,
        {{ slice_name("coalesce(model_version, '')") if 'model_version' in columns else "''" }} as model_version,
        cast(null as timestamp) as instant,
        {{ day_of_row('current_date + 2') }} as day,
        {{ rejection('current_date + 2') }} as rejection
    from named
)

select
    *,
    case when rejection is null then md5(model_name || '|' || day || '|' || model_version || '|' || prediction_id) end
        as row_key
from judged
{% if days %}
    where predicted_at >= current_date - {{ days | int }}
{% endif %}
