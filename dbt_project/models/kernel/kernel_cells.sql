{{ config(materialized='view') }}

with needed as (
    select distinct
        series_id,
        day_number
    from {{ ref('classwatch', 'kernel_matrix_days') }}
)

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
from {{ ref('classwatch', 'cells') }} as cells
inner join needed on cells.series_id = needed.series_id and cells.day_number = needed.day_number
