with blocked as (
    select model_name from fct_incidents where likely_cause = 'model_blocked' and closed_on is null
)

select * replace (if(model_name in (from blocked), 'blocked', state) as state)
from dim_models
order by
    list_position(['blocked', 'critical', 'warning', 'info', 'no_labels', 'ok'], if(model_name in (from blocked), 'blocked', state)),
    model_name
