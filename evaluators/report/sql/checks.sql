-- Each check over its model's last 28 checked days. A day that waits for labels is no news after the headline day.
with recent as (
    select
        checks.*,
        coalesce(headline_day, last_day, day) as shown_day,
        not passed and (
            day = shown_day
            or (day > shown_day and check_name not in ('label_coverage', 'class_distribution'))
            or check_name = 'quarantine'
        ) as is_failing
    from fct_data_quality as checks
    left join dim_models using (model_name)
    where is_failing or day > shown_day - 28
)

select
    model_name,
    check_name,
    coalesce(arg_max(severity, day) filter (not passed), min(severity)) as severity,
    coalesce(bool_or(is_failing), false) as is_failing,
    count(*) as days_checked,
    count(*) filter (not passed) as days_failed,
    max(day) filter (not passed) as failed_on,
    arg_max(message, day) filter (not passed) as message
from recent
group by model_name, check_name
order by 4 desc, failed_on desc nulls last, check_name
