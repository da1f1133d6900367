{% test unique_grain(model, columns, per_slice=false) %}
    {% set slice = ['model_name', 'model_version', 'segment_name', 'segment_value', 'period', 'period_end'] %}
    {% set grain = (slice if per_slice else []) + columns %}
    select {{ grain | join(', ') }}
    from {{ model }}
    group by {{ grain | join(', ') }}
    having count(*) > 1
{% endtest %}
