{{ config(materialized='view') }}

select
    *,
    sum(positive) over from_the_top as tp,
    sum(negative) over from_the_top as fp
from {{ ref('classwatch', 'kernel_score_bins') }}
window from_the_top as (partition by matrix_id, curve order by bin desc rows unbounded preceding)
