{{ config(materialized='view') }}

-- A cell as written belongs to its version's series and to the pooled one, at each level of a taxonomy.
select
    raw.model_name,
    raw.day,
    days.day_number,
    slices.series_id,
    slices.level,
    slices.is_multilabel,
    raw.true_label,
    raw.predicted_label,
    raw.row_count,
    raw.weight,
    raw.weight_squared,
    raw.loss
from {{ ref('classwatch', 'raw_cells') }} as raw
inner join {{ lookup('changed_days') }} as days
    on raw.model_name = days.model_name and raw.day = days.day and days.slot = '*'
inner join {{ lookup('slices') }} as slices
    on
        raw.model_name = slices.model_name
        and raw.model_version = slices.model_version
        and raw.segment_name = slices.segment_name
        and raw.segment_value = slices.segment_value
