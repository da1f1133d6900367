{{ config(materialized='view') }}

select
    series.model_name,
    series.model_version,
    series.segment_name,
    series.segment_value,
    {{ as_text("'day'") }} as period,
    cells.day as period_end,
    truth.label as true_label,
    prediction.label as predicted_label,
    cells.row_count,
    cells.weight
from {{ ref('classwatch', 'cells') }} as cells
inner join {{ lookup('series') }} as series on cells.series_id = series.series_id
left join {{ lookup('classes') }} as truth on cells.true_class = truth.class_id
left join {{ lookup('classes') }} as prediction on cells.predicted_class = prediction.class_id
where series.level = 0 and cells.is_labeled and not series.is_multilabel
