{{ replaces('changed_days') }}

with counted as (
    select * from {{ ref('classwatch', 'int_counted_cells') }}
    where status = 'counted'
),

unpivoted as (
    {{ by_segment('counted') }}
)

select
    model_name,
    day,
    model_version,
    segment_name,
    segment_value,
    coalesce(true_label, '') as true_label,
    coalesce(predicted_label, '') as predicted_label,
    {{ pooled_cell_sums() }}
from unpivoted
group by model_name, day, model_version, segment_name, segment_value, true_label, predicted_label
