-- The 30 classes that are newest or weigh least.
select
    *,
    count(*) over (partition by model_name) as total,
    count(*) filter (pool_weight = 1) over (partition by model_name) as full_weight,
    row_number() over (
        partition by model_name
        order by origin in ('reference', 'initial'), pool_weight = 1, registered_on desc, labeled_rows, label
    ) as place
from dim_classes
qualify place <= 30
order by place
