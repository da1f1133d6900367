select
    days.model_name,
    {{ as_text('null') }} as model_version,
    case periods.period_days when 1 then 'day' else concat(periods.period_days, 'd') end as period,
    days.day as period_end,
    periods.period_days,
    cast(days.day - date '2000-01-01' as integer) as day_number,
    0 as depth,
    0 as class_list_id,
    {{ as_text("'observed'") }} as class_set,
    {{ as_double(0) }} as zero_division,
    {{ as_text('null') }} as business_basis,
    {{ as_text("'macro'") }} as primary_average,
    {{ as_double(0) }} as discovered_weight,
    false as is_multilabel,
    cast(null as integer) as positive_class,
    false as labels_weigh
from {{ ref('classwatch', 'default_restated_days') }} as days
cross join {{ one_each('period_days', [1, 7, 28]) }} as periods
