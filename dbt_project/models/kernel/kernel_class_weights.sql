{{ config(materialized='view') }}

with weighted as (
    select
        metrics.*,
        averages.number as average_number,
        {{ by_average(class_averages(), 'averages.number', 'metrics.*_weight') }} as weight
    from {{ ref('kernel_class_metrics') }} as metrics
    cross join {{ numbers(average_number(class_averages()[-1]) | int + 1) }} as averages
)

select
    matrix_id,
    class_id,
    average_number,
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
