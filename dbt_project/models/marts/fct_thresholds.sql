{{ replaces('restated_days') }}

select
    {{ slice_key('matrices') }},
    coalesce(classes.label, '*') as label,
    thresholds.threshold,
    thresholds.precision,
    thresholds.recall,
    thresholds.f1,
    thresholds.false_positive_rate,
    thresholds.flagged_share,
    thresholds.tp,
    thresholds.fp,
    thresholds.fn,
    thresholds.tn
from {{ ref('classwatch', 'kernel_thresholds') }} as thresholds
inner join {{ ref('classwatch', 'kernel_matrices') }} as matrices on thresholds.matrix_id = matrices.matrix_id
left join {{ lookup('classes') }} as classes on thresholds.curve = classes.class_id
where matrices.is_pooled
