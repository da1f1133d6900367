{{ config(materialized='view') }}

{% set scores = log_columns('score') %}

with predictions as (
    select
        classed.*,
        models.top_k,
        models.is_ranked,
        {{ picked(scores, 'classed.true_place') }} as own_score
    from {{ ref('classwatch', 'int_classed_rows') }} as classed
    inner join {{ lookup('scored_models') }} as models on classed.model_name = models.model_name
    where classed.true_class is not null and models.top_k is not null
)

select
    predictions.model_name,
    predictions.day,
    predictions.model_version,
    {% for slot in log_columns('segment') %}
        predictions.{{ slot }},
    {% endfor %}
    predictions.weight,
    predictions.true_label as label,
    predictions.top_k,
    case
        {% for slot in log_columns('ranked') %}
            when {{ slot }}.class_id = predictions.true_class then true
        {% endfor %}
        when predictions.is_ranked or predictions.own_score is null then false
        -- As in scikit-learn, a tie goes to the class that sorts later.
        else predictions.top_k > (
            0
            {% for slot in scores %}
                + case
                    when predictions.{{ slot }} > predictions.own_score then 1
                    when predictions.{{ slot }} = predictions.own_score and predictions.true_place < {{ loop.index }}
                        then 1
                    else 0
                end
            {% endfor %}
        )
    end as is_true
from predictions
{% for slot in log_columns('ranked') %}
    left join {{ lookup('spellings') }} as {{ slot }}
        on
            predictions.model_name = {{ slot }}.model_name
            and predictions.{{ slot }} = {{ slot }}.written
            and {{ slot }}.level = 0
{% endfor %}
where
    (not predictions.is_ranked and predictions.score_fault is null)
    {% if log_columns('ranked') %}
        or predictions.ranked_1 is not null
    {% endif %}
