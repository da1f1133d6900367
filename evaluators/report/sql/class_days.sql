with days as (
    select * replace (period_end - cast(ago as integer) as period_end)
    from report_class_views, range(60) as back (ago)
    where has_class_detail and ago < trend_days
)

select
    view_id, class, ago, {{ shown('f1') }} as f1, round(f1_lower, 3) as f1_lower, round(f1_upper, 3) as f1_upper,
    class * 100 - ago as place
from days
inner join fct_class_metrics using ({{ slice_key }})
inner join report_labels using (model_name, label)
