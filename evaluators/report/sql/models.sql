-- A model that was blocked from its first night has a failed check and nothing else.
with blocked as (
    select model_name, arg_max(message, day) as blocked_by
    from fct_data_quality
    where check_name = 'required_columns' and severity = 'critical' and not passed
    group by model_name
)

select * replace (if(blocked_by is null, state, 'blocked') as state)
from dim_models
full join blocked using (model_name)
order by
    list_position(['blocked', 'critical', 'warning', 'info', 'no_labels', 'ok'], if(blocked_by is null, state, 'blocked')),
    model_name
