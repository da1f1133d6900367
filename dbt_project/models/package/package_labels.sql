{{ config(materialized='table') }}

select distinct
    raw.model_name,
    sides.is_truth,
    case when sides.is_truth then raw.true_label else raw.predicted_label end as written,
    {{ without_zero_fraction('(case when sides.is_truth then raw.true_label else raw.predicted_label end)') }} as label
from {{ ref('classwatch', 'raw_cells') }} as raw
inner join {{ ref('classwatch', 'default_changed_days') }} as days
    on raw.model_name = days.model_name and raw.day = days.day and days.slot = '*'
cross join {{ both_sides() }} as sides
where raw.segment_name = '*' and case when sides.is_truth then raw.true_label else raw.predicted_label end <> ''
