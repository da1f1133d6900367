with days as (
    select
        matrices.matrix_id,
        matrices.series_id,
        matrices.day_number - offsets.number as day_number,
        matrices.day_number - offsets.number + offsets.number % 7 as block_end,
        least(matrices.period_days, 7) as block_days
    from {{ ref('classwatch', 'kernel_matrices') }} as matrices
    inner join {{ numbers(28) }} as offsets on matrices.period_days > offsets.number
)

select
    matrix_id,
    series_id,
    day_number,
    {{ matrix_id('series_id', 'block_end', 'block_days') }} as block_id,
    block_days = 7 as is_week
from days
