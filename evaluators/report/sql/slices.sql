-- The slices of the last 90 days, each with the day to show it on: a retired version keeps its last one.
with slices as (
    select
        model_name,
        model_version,
        segment_name,
        segment_value,
        coalesce(
            max(period_end) filter (rows_evaluated > 0 and period_end <= headline_day), max(period_end)
        ) as period_end,
        sum(rows_evaluated + rows_unlabeled) as row_count,
        max(period_end) > any_value(coalesce(headline_day, last_day)) - 7 as is_live
    from fct_scorecard
    inner join dim_models using (model_name)
    where period = 'day' and period_end > coalesce(headline_day, last_day) - 90
    group by all
),

alerting as (
    select distinct model_name, model_version, segment_name, segment_value, true as is_alerting
    from fct_alerts
    where closed_on is null
),

-- The top of the interval, so that a thin slice is not the worst by chance. A scored file has one day and no weeks.
ceilings as (
    select model_name, model_version, segment_name, segment_value, period_end, arg_min(f1_upper, period) as ceiling
    from fct_metric_averages
    semi join slices using (model_name, model_version, segment_name, segment_value, period_end)
    inner join dim_models using (model_name)
    where average = if(primary_average = 'binary', 'binary', 'macro') and period in ('7d', 'day')
    group by all
)

select
    * exclude (row_count, is_alerting, is_live, ceiling),
    count(*) over (partition by model_name) as slice_count,
    row_number() over (
        partition by model_name
        order by
            model_version = '*' and segment_name = '*' desc,
            is_alerting nulls last,
            is_live desc,
            segment_name = '*' desc,
            model_version = '*' desc,
            round(ceiling, 12) nulls last,
            row_count desc,
            model_version, segment_name, segment_value
    ) as slice_rank
from slices
left join alerting using (model_name, model_version, segment_name, segment_value)
left join ceilings using (model_name, model_version, segment_name, segment_value, period_end)
