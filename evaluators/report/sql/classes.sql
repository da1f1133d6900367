-- Every class, or else the 60 weakest and the 10 that fell most clearly.
select
    view_id, class,
    {% for name in ['precision', 'recall', 'f1', 'f1_lower', 'f1_upper'] %}{{ shown(name) }} as {{ name }},{% endfor %}
    round(support, 2) as support, is_low_support::integer as is_low_support, {{ shown('now.f1 - f1_before') }} as change,
    (now.f1_upper < lower_before or now.f1_lower > upper_before)::integer as is_clear_change,
    row_number() over (partition by view_id order by round(now.f1, 12) nulls last, now.support desc, label) as place,
    count(*) over (partition by view_id) as total
from report_class_views
inner join fct_class_metrics as now using ({{ slice_key }})
inner join report_labels using (model_name, label)
left join (
    select view_id, label, f1 as f1_before, f1_lower as lower_before, f1_upper as upper_before
    from (select * replace (period_end - 7 as period_end) from report_views)
    inner join fct_class_metrics using ({{ slice_key }})
) using (view_id, label)
qualify
    has_all_classes
    or place <= 60
    or (change < 0 and row_number() over (partition by view_id order by now.f1_upper - lower_before nulls last, label) <= 10)
