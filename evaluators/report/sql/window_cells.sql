with days as (
    select * replace ('day' as period, period_end - cast(ago as integer) as period_end)
    from report_views, range(28) as back (ago)
    where ago < day_count
)

select
    view_id, true_label, predicted_label,
    sum(row_count) as row_count,
    sum(weight) as weight,
    sum(weight) / nullif(sum(sum(weight)) over (partition by view_id, true_label), 0) as share
from days
inner join fct_confusion using ({{ slice_key }})
group by view_id, true_label, predicted_label
