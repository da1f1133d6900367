{{ config(materialized='view') }}

with weighted as (
    select
        metrics.*,
        averages.average,
        {{ by_average('averages.average', 'metrics.*_weight') }} as weight
    from {{ ref('classwatch', 'kernel_class_metrics') }} as metrics
    cross join {{ each_average() }} as averages
)

select
    matrix_id,
    class_id,
    average,
    weight,
    tp,
    fp,
    fn,
    tp_squared,
    fp_squared,
    fn_squared,
    true_rows,
    effective_rows,
    coalesce(precision, zero_division) as precision,
    coalesce(recall, zero_division) as recall,
    coalesce(f1, zero_division) as f1
from weighted
where weight is not null
