{{ config(materialized='view') }}

with needed as (
    select distinct
        series_id,
        day_number
    from {{ ref('classwatch', 'kernel_matrix_days') }}
)

select cells.*
from {{ ref('classwatch', 'score_cells') }} as cells
inner join needed on cells.series_id = needed.series_id and cells.day_number = needed.day_number
where cells.is_true is not null
