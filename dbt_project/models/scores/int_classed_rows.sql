{{ config(materialized='view') }}

-- A set of labels is known by its own row in the spellings, which has no class.
with labels as (
    select
        spellings.model_name,
        spellings.written,
        spellings.class_id,
        coalesce(own.place, 0) as place,
        first_slots.class_id is not null as is_binary
    from {{ lookup('spellings') }} as spellings
    inner join {{ lookup('scored_models') }} as models on spellings.model_name = models.model_name
    left join {{ lookup('score_slots') }} as own
        on spellings.model_name = own.model_name and spellings.class_id = own.class_id
    left join {{ lookup('score_slots') }} as first_slots
        on spellings.model_name = first_slots.model_name and first_slots.place = 1
    where spellings.level = 0 and models.is_multilabel = (spellings.class_id is null)
)

select
    logged.*,
    truth.class_id as true_class,
    truth.place as true_place,
    prediction.class_id as predicted_class,
    prediction.place as predicted_place,
    prediction.is_binary
from {{ ref('classwatch', 'stg_predictions') }} as logged
left join labels as truth on logged.model_name = truth.model_name and logged.true_label = truth.written
left join labels as prediction
    on logged.model_name = prediction.model_name and logged.predicted_label = prediction.written
where logged.status = 'counted'
