-- The pooled slice leaves out the shadow versions, and a quarantined day's rows are all rejected.
with days as (
    select
        volume.*,
        least(coalesce(pooled.rows_evaluated, 0), volume.rows_evaluated) as labeled,
        least(coalesce(pooled.rows_unlabeled, 0), volume.rows_unlabeled) as unlabeled
    from fct_volume as volume
    inner join dim_models using (model_name)
    left join (
        select model_name, period_end as day, rows_evaluated, rows_unlabeled
        from fct_scorecard
        where period = 'day' and model_version = '*' and segment_name = '*'
    ) as pooled using (model_name, day)
    where day > last_day - 90
)

select
    model_name, day, labeled as rows_evaluated, if(is_provisional, 0, unlabeled) as rows_unlabeled,
    if(is_provisional, unlabeled, 0) as rows_provisional,
    days.rows_evaluated + days.rows_unlabeled - labeled - unlabeled as rows_in_shadow, rows_duplicate, rows_rejected
from days
order by day
