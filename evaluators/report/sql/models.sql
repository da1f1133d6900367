with blocked as (
    select model_name, true as is_blocked from fct_incidents where likely_cause = 'model_blocked' and closed_on is null
),

models as (
    select * exclude (is_blocked) replace (if(is_blocked, 'blocked', state) as state)
    from dim_models
    left join blocked using (model_name)
)

select * replace (from_json(shadow_versions, '["varchar"]') as shadow_versions)
from models
order by list_position(['blocked', 'critical', 'warning', 'info', 'no_labels', 'ok'], state), model_name
