-- The 60 weakest classes, and the 10 that fell most.
select
    view_id, label, precision, recall, f1, f1_lower, f1_upper, f1 - f1_before as change, support, is_low_support,
    row_number() over (partition by view_id order by round(f1, 12) nulls last, support desc, label) as place,
    count(*) over (partition by view_id) as total
from report_views
inner join fct_class_metrics using ({{ slice_key }})
left join (
    select view_id, label, f1 as f1_before
    from (select * replace (period_end - 7 as period_end) from report_views)
    inner join fct_class_metrics using ({{ slice_key }})
) using (view_id, label)
qualify
    place <= 60
    or (change < 0 and row_number() over (partition by view_id order by change nulls last, label) <= 10)
order by view_id, place
