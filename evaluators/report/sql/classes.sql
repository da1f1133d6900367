-- The 60 weakest classes, and the 10 that fell most clearly.
select
    view_id, label, precision, recall, f1, f1_lower, f1_upper, support, is_low_support,
    f1 - f1_before as change, f1_upper < lower_before or f1_lower > upper_before as is_clear_change,
    row_number() over (partition by view_id order by round(f1, 12) nulls last, support desc, label) as place,
    count(*) over (partition by view_id) as total
from report_views
inner join fct_class_metrics using ({{ slice_key }})
left join (
    select view_id, label, f1 as f1_before, f1_lower as lower_before, f1_upper as upper_before
    from (select * replace (period_end - 7 as period_end) from report_views)
    inner join fct_class_metrics using ({{ slice_key }})
) using (view_id, label)
qualify
    place <= 60
    or (change < 0 and row_number() over (partition by view_id order by f1_upper - lower_before nulls last, label) <= 10)
order by view_id, place
