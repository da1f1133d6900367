{{ config(materialized='view') }}

select
    cells.series_id,
    cells.day_number,
    cells.is_labeled,
    cells.true_class,
    cells.predicted_class,
    cells.row_count,
    cells.weight,
    cells.weight_squared,
    cells.loss
from {{ source('evaluator', 'cells') }} as cells
where exists (
    select 1 from {{ ref('kernel_matrix_days') }} as needed
    where needed.series_id = cells.series_id and needed.day_number = cells.day_number
)
