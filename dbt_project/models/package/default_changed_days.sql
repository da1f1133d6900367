{{ config(materialized='table') }}

-- A day that has left the source keeps its counts, and so does the earliest one while it is leaving.
with logged as (
    select
        *,
        day = min(day) over (partition by model_name) as is_earliest
    from {{ ref('classwatch', 'package_log_days') }}
    where day is not null
),

slots as (
    select
        '*' as slot,
        '*' as slot_name
    {% for slot, name in segment_slots().items() %}
        union all
        select
            '{{ slot }}' as slot,
            {{ quoted(name) }} as slot_name
    {% endfor %}
)

select
    logged.model_name,
    logged.day,
    cast(logged.day - date '2000-01-01' as integer) as day_number,
    slots.slot,
    slots.slot_name
from logged
cross join slots
left join {{ built_days() }} on logged.model_name = built.model_name and logged.day = built.day
where
    (logged.fingerprint is distinct from built.fingerprint or {{ is_full_refresh() }})
    and not (logged.is_earliest and logged.rows_read < coalesce(built.rows_read, 0))
