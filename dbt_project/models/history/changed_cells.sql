{{ config(materialized='view') }}

-- A cell as written belongs to its version's series and to the pooled one, at each level of a taxonomy.
select
    raw.model_name,
    raw.day,
    days.day_number,
    slices.series_id,
    slices.level,
    slices.is_multilabel,
    raw.true_label,
    raw.predicted_label,
    raw.row_count,
    raw.weight,
    raw.weight_squared,
    raw.loss
from {{ ref('classwatch', 'raw_cells') }} as raw
{{ in_their_series() }}
