-- From the view's own day on, or for an audit all along. The days after it are a negative number of days ago.
with days as (
    select view_id, average, cast(shown_end - own.period_end as integer) as ago, f1, f1_lower, f1_upper
    from (select * rename (period_end as shown_end) from report_views)
    inner join dim_models using (model_name)
    inner join fct_estimates as own using (model_name, model_version, segment_name, segment_value, period)
    where average = primary_average and doubt is null and own.period_end <= estimate_day
        and own.period_end >= shown_end - if(is_audited, if(slice_rank = 1, 365, 89), 0)
)

select view_id, average as name, {{ series }}
from days
group by view_id, average
having count(*) > 1
order by view_id
