{{ config(materialized='view') }}

{% set scores = log_columns('score') %}
{% set carried = ['model_name', 'day', 'model_version', 'prediction_id', 'weight'] + log_columns('segment') %}

with unpivoted as (
    select
        {{ carried | join(', ') }},
        kind,
        is_multilabel,
        is_labeled,
        true_label,
        predicted_label,
        true_class,
        predicted_class,
        fault,
        {{ each_score(scores) }}
    from {{ ref('classwatch', 'int_judged_scores') }} as judged
),

-- A row with a fault comes through once, to be counted. A confidence has a class only in a binary model.
scored as (
    select
        unpivoted.*,
        coalesce(slots.written, unpivoted.predicted_label, '') as label,
        coalesce(slots.class_id, unpivoted.predicted_class) as class_id,
        slots.class_id is not null and unpivoted.kind = 'confidence' as is_converted,
        case
            when unpivoted.score between -1e-6 and 0 or unpivoted.score is null then 0
            when unpivoted.score between 1 and 1 + 1e-6 then 1
            else unpivoted.score
        end as clipped
    from unpivoted
    inner join {{ lookup('score_slots') }} as slots
        on unpivoted.model_name = slots.model_name and unpivoted.place = slots.place
    where unpivoted.fault is null or unpivoted.place = 1
)

select
    scored.{{ carried | join(', scored.') }},
    case
        when scored.fault is not null then 'fault'
        when scored.is_converted then 'score'
        else scored.kind
    end as kind,
    coalesce(scored.fault, scored.label) as label,
    scored.class_id,
    case
        when scored.fault is not null then 0
        when scored.is_converted and scored.class_id <> scored.predicted_class then 1 - scored.clipped
        else scored.clipped
    end as score,
    coalesce(scored.class_id = scored.predicted_class, false) as is_predicted,
    case
        when not scored.is_labeled then null
        {% if holds('multilabel') %}
            when scored.is_multilabel then members.class_id is not null
        {% endif %}
        else coalesce(scored.class_id = scored.true_class, false)
    end as is_true
from scored
{% if holds('multilabel') %}
    left join {{ lookup('spellings') }} as members
        on
            scored.model_name = members.model_name
            and scored.true_label = members.written
            and scored.class_id = members.class_id
            and members.level = 0
{% endif %}
where scored.fault is not null or not (scored.kind = 'confidence' and scored.predicted_class is null)
