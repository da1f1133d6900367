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
        sum(rows_evaluated + rows_unlabeled) as row_count
    from fct_scorecard
    inner join dim_models using (model_name)
    where period = 'day' and period_end > coalesce(headline_day, last_day) - 90
    group by all
),

alerting as (
    select distinct model_name, model_version, segment_name, segment_value, true as is_alerting
    from fct_alerts
    where closed_on is null
)

select
    * exclude (row_count, is_alerting),
    count(*) over (partition by model_name) as slice_count,
    row_number() over (
        partition by model_name
        order by
            model_version = '*' and segment_name = '*' desc,
            is_alerting nulls last,
            segment_name = '*' desc,
            model_version = '*' desc,
            row_count desc,
            model_version, segment_name, segment_value
    ) as slice_rank
from slices
left join alerting using (model_name, model_version, segment_name, segment_value)
