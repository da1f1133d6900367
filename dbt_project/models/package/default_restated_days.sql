{{ config(materialized='table') }}

-- A changed day is in the windows of 28 days. Those after the last unchanged day may never have been scored.
with days as (
    select
        *,
        max(day) over (partition by model_name) as last_day,
        max(case when not is_changed then day end) over (partition by model_name) as last_kept_day
    from {{ ref('classwatch', 'package_days') }}
)

select distinct
    days.model_name,
    days.day + offsets.number as day
from days
cross join {{ numbers(28) }} as offsets
where days.day + offsets.number <= days.last_day and (days.is_changed or days.day + offsets.number > days.last_kept_day)
