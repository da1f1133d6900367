select
    days.model_name,
    days.day,
    days.rows_read,
    days.rows_duplicate,
    days.rows_rejected,
    case when days.fingerprint = logged.fingerprint then 'live' else 'frozen' end as status,
    {{ as_text('null') }} as note,
    false as is_immature
from {{ ref('classwatch', 'package_days') }} as days
left join {{ ref('classwatch', 'package_log_days') }} as logged
    on days.model_name = logged.model_name and days.day = logged.day
union all
select
    model_name,
    day,
    rows_read,
    rows_duplicate,
    rows_rejected,
    'live' as status,
    'Rejected: no usable time.' as note,
    false as is_immature
from {{ ref('classwatch', 'package_log_days') }}
where day is null
