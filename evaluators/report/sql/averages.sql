select
    views.view_id, now.average, now.precision, now.recall, now.f1, now.f1_lower, now.f1_upper,
    now.f1 - before.f1 as change, now.f1_upper < before.f1_lower or now.f1_lower > before.f1_upper as is_clear_change
from report_views as views
inner join fct_metric_averages as now using ({{ slice_key }})
left join (
    select view_id, average, f1, f1_lower, f1_upper
    from (select * replace (period_end - 7 as period_end) from report_views)
    inner join fct_metric_averages using ({{ slice_key }})
) as before using (view_id, average)
order by views.view_id, list_position({{ average_order }}, now.average)
