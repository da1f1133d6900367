{{ config(materialized='table') }}

-- A row is in its own version's slice, if it has one, and in that of all versions.
select distinct
    raw.model_name,
    raw.model_version,
    raw.segment_name,
    raw.segment_value,
    case when kinds.is_pooled then '*' else raw.model_version end as series_version,
    case when raw.segment_name = '*' then '*' else {{ slice_name('raw.segment_value') }} end as series_value,
    raw.segment_name = '*' and kinds.is_pooled as counts_in_volume
from {{ ref('classwatch', 'raw_cells') }} as raw
inner join {{ ref('classwatch', 'default_changed_days') }} as days
    on raw.model_name = days.model_name and raw.day = days.day and days.slot = '*'
cross join {{ one_each('is_pooled', ['true', 'false']) }} as kinds
where kinds.is_pooled or raw.model_version <> ''
