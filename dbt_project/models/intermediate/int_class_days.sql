{{ replaces('restated_days') }}

select
    matrices.model_name,
    matrices.period_end,
    counts.series_id,
    counts.day_number,
    counts.class_id,
    counts.tp,
    counts.fp,
    counts.fn,
    counts.unlabeled,
    counts.tp_squared,
    counts.fp_squared,
    counts.fn_squared,
    counts.unlabeled_squared,
    counts.true_rows,
    counts.predicted_rows,
    counts.unlabeled_rows
from {{ ref('classwatch', 'kernel_daily_counts') }} as counts
inner join {{ ref('classwatch', 'kernel_matrices') }} as matrices
    on counts.series_id = matrices.series_id and counts.day_number = matrices.day_number
where matrices.period = 'day' and matrices.level = 0
