{{ config(materialized='view') }}

{% set carried = ['model_name', 'day', 'model_version', 'prediction_id', 'weight'] + log_columns('segment') %}
{% set classed = ref('classwatch', 'int_classed_rows') %}

with members as (
    select
        spellings.model_name,
        spellings.written,
        slots.place
    from {{ lookup('spellings') }} as spellings
    inner join {{ lookup('score_slots') }} as slots
        on spellings.model_name = slots.model_name and spellings.class_id = slots.class_id
    where spellings.level = 0
),

unpivoted as (
    {% for count in score_counts() %}
        {{ 'union all' if not loop.first }}
        select
            {{ carried | join(', ') }},
            true_label,
            true_place,
            predicted_place,
            score_fault,
            {{ each_score(log_columns('score')[:count | int]) }}
        from {{ classed }}
        where score_count = {{ count }} and score_role <> 'confidence'
    {% endfor %}
)

-- A row with a fault comes through once, to be counted.
select
    unpivoted.{{ carried | join(', unpivoted.') }},
    unpivoted.score_fault,
    unpivoted.place,
    {{ as_text('null') }} as predicted_label,
    coalesce(unpivoted.predicted_place = unpivoted.place, false) as is_predicted,
    unpivoted.true_place = unpivoted.place
    {% if holds('multilabel') %}
        or members.place is not null
    {% endif %}
        as is_true,
    case when unpivoted.score_fault is null then coalesce(unpivoted.score, 0) else 0 end as score
from unpivoted
{% if holds('multilabel') %}
    left join members
        on
            unpivoted.model_name = members.model_name
            and unpivoted.true_label = members.written
            and unpivoted.place = members.place
{% endif %}
where unpivoted.score_fault is null or unpivoted.place = 1

{% if holds('confidence') and log_columns('score') %}
    -- A confidence is of the predicted class, at the place 0. In a binary model it tells the positive one's score.
    union all
    select
        {{ carried | join(', ') }},
        score_fault,
        case when is_binary then 1 else 0 end as place,
        predicted_label,
        predicted_place = 1 or not is_binary as is_predicted,
        case when is_binary then true_place = 1 else true_class = predicted_class end as is_true,
        case
            when score_fault is not null then 0
            when is_binary and predicted_place = 0 then 1 - score_1
            else score_1
        end as score
    from {{ classed }}
    where score_role = 'confidence' and predicted_class is not null
{% endif %}
