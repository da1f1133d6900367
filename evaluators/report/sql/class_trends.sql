-- Four classes over 60 days: those with an open alert, then the weakest.
with followed as materialized (
    select report_views.*, label,
        row_number() over (partition by view_id order by is_alerting nulls last, f1, support desc, label) as turn
    from report_views
    inner join fct_class_metrics using ({{ slice_key }})
    left join (select distinct model_name, label, true as is_alerting from fct_alerts where closed_on is null)
        using (model_name, label)
    where f1 is not null
    qualify turn <= 4
),

days as (
    select * replace (period_end - cast(ago as integer) as period_end) from followed, range(60) as back (ago)
)

select view_id, label as name, {{ series }}
from days
inner join (from fct_class_metrics semi join (select distinct label from followed) using (label)) using ({{ slice_key }}, label)
group by view_id, label, turn
order by view_id, turn
