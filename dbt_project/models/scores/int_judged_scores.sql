{{ config(materialized='view') }}

{% set scores = log_columns('score') %}

-- A set of labels is known by its own row in the spellings, which has no class.
with labels as (
    select
        spellings.model_name,
        spellings.written,
        spellings.class_id,
        slots.place
    from {{ lookup('spellings') }} as spellings
    inner join {{ lookup('scored_models') }} as models on spellings.model_name = models.model_name
    left join {{ lookup('score_slots') }} as slots
        on spellings.model_name = slots.model_name and spellings.class_id = slots.class_id
    where spellings.level = 0 and models.is_multilabel = (spellings.class_id is null)
),

predictions as (
    select
        logged.*,
        models.kind,
        models.is_multilabel,
        models.top_k,
        models.tolerance,
        truth.written is not null as is_labeled,
        truth.class_id as true_class,
        truth.place as true_place,
        prediction.class_id as predicted_class,
        coalesce({{ (scores + [as_double('null')]) | join(', ') }}) as any_score,
        {% for extreme in ['least', 'greatest'] %}
            {{ extreme ~ '(' ~ scores | join(', ') ~ ')' if scores[1:] else (scores + [as_double('null')])[0] }}
                as {{ extreme }}_score,
        {% endfor %}
        0 {% for score in scores %}+ coalesce(logged.{{ score }}, 0) {% endfor %}as total
    from {{ ref('classwatch', 'stg_predictions') }} as logged
    inner join {{ lookup('scored_models') }} as models on logged.model_name = models.model_name
    left join labels as truth on logged.model_name = truth.model_name and logged.true_label = truth.written
    left join labels as prediction
        on logged.model_name = prediction.model_name and logged.predicted_label = prediction.written
    where logged.status = 'counted'
)

-- NaN sorts above every number. A model's own arithmetic may pass 0 or 1 by a little.
select
    *,
    case
        when kind is null then null
        when any_score is null then 'missing'
        when least_score < -1e150 or greatest_score > 1e150 then 'not a number'
        when kind = 'score' then null
        when least_score < -1e-6 then 'negative'
        when greatest_score > 1 + 1e-6 then 'above 1'
        when abs(total - 1) > tolerance then 'not adding up'
    end as fault
from predictions
