-- A year of the whole model, and 90 days of its other slices.
with days as (
    select * replace (period_end - cast(ago as integer) as period_end)
    from report_views, range(366) as back (ago)
    where ago < if(slice_rank = 1, 366, 90)
)

select view_id, average as name, {{ series }}
from days
inner join fct_metric_averages using ({{ slice_key }})
inner join dim_models using (model_name)
where average in ('macro', primary_average) or (average in ('micro', 'weighted') and primary_average <> 'binary')
group by view_id, average
order by view_id, list_position({{ average_order }}, average)
