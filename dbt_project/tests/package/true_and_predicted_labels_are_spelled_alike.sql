-- Ids against names, true against 1 or Cat against cat would be scored as mistakes. Mend them in your own model.
with labels as (
    select
        model_name,
        label,
        bool_or(is_truth) as is_true,
        bool_or(not is_truth) as is_predicted
    from {{ ref('classwatch', 'package_labels') }}
    group by model_name, label
)

select model_name
from labels
group by model_name
having
    bool_or(is_true)
    and count(case when is_predicted then 1 end) > 1
    and not bool_or(is_true and is_predicted)
union all
select model_name
from labels
where length(label) > 2
group by model_name, lower(label)
having count(*) > 1 and not bool_and(is_true and is_predicted)
